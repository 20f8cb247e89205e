"""Claims that come in a file of their own: transactions into claims, and claims on to policy rows."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from reportgen.book.exact import exact_sum
from reportgen.book.extract.dates import month_of
from reportgen.book.extract.fields import Field
from reportgen.book.extract.keys import KeyIndex, preferring
from reportgen.book.extract.reader import Extract
from reportgen.book.plan import Plan
from reportgen.book.prepare.impossible import marked_amounts
from reportgen.book.prepare.netting import NOTHING
from reportgen.book.prepare.reversals import without_reversals
from reportgen.book.prepare.treatment import measures
from reportgen.errors import InputError, suggest
from reportgen.spec.data import Claims

MOST_ROWS_FOR_A_CLAIM, FEW_PAIRS = 300, 2_000_000
MULTIPLYING = (
    "Add the columns that tell a policy's rows apart to 'match_on' under data.claims, or name a 'loss_date' there. "
    "If each cover ends on the day that the next begins, set 'cover_end_is: day_after' under data."
)


@dataclass(frozen=True)
class ClaimsFile:
    index: KeyIndex
    transactions: int
    other_perils: pl.DataFrame
    without_peril: pl.DataFrame
    is_detailed: bool
    """With nothing but keys to go by, two claims on one policy look like a repeat."""
    policy_keys: list[str]
    """The keys that say which policy, as against when."""
    reversals: int
    """Rows that cancelled another, and went with it."""
    shared_ids: int
    """Claim ids that are on more than one policy."""

    @property
    def count(self) -> int:
        return self.index.table.height + self.other_perils.height + self.without_peril.height

    def screened(self) -> "ClaimsFile":
        """With impossible amounts marked."""
        table = self.index.table
        return replace(self, index=replace(self.index, table=marked_amounts(table))) if "amount" in table else self


def claim_fields(claims: Claims, plan: Plan) -> dict[str, Field]:
    keys = plan.key_fields("k", claims.match_on)
    fields = {alias: Field(claims.named.get(key.column, key.column), key.kind) for alias, key in keys.items()}
    optional = {
        "loss_date": claims.loss_date and Field(claims.loss_date, "date"),
        "amount": claims.amount and Field(claims.amount, "number"),
        "claim": claims.claim_id and Field(claims.claim_id, "key"),
        "peril": claims.peril and Field(claims.peril.column, "category"),
    }
    return fields | {alias: field for alias, field in optional.items() if field}


def read_claims(extract: Extract, claims: Claims, padded_in_policies: frozenset[str]) -> ClaimsFile:
    read = extract.collect()
    keys = [alias for alias in extract.fields if alias.startswith("k")]
    policy_keys = [alias for alias in keys if extract.fields[alias].kind == "key"]
    read = read.with_columns(kept=_of_perils(read, claims, extract.name))
    rows = without_reversals(read, keys)
    is_detailed = any(alias in rows for alias in ("loss_date", "claim")) or (
        "amount" in rows and rows["amount"].n_unique() > rows.height / 4
    )
    copies = pl.len().over(list(extract.fields))
    # Where transactions are only counted as claims, a repeated one does no harm.
    can_repeat = "amount" in rows or "claim" not in rows
    rows = rows.with_columns(doubled=(copies > 1 if is_detailed else copies % 2 == 0) & can_repeat)
    kept = pl.col("kept")
    chosen, others, unknown = (
        _as_claims(rows.filter(mask).drop("kept"), keys) for mask in (kept, ~kept, kept.is_null())
    )
    index, reversals = KeyIndex.of(chosen, keys, padded_in_policies), (read.height - rows.height) // 2
    shared = _shared_ids(chosen, policy_keys)
    return ClaimsFile(index, read.height, others, unknown, is_detailed, policy_keys, reversals, shared)


def _shared_ids(claims: pl.DataFrame, policy_keys: list[str]) -> int:
    if "claim" not in claims:
        return 0
    ids = claims.select("claim", *policy_keys).drop_nulls().unique()["claim"]
    return ids.filter(ids.is_duplicated()).n_unique()


def _of_perils(rows: pl.DataFrame, claims: Claims, name: str) -> pl.Series:
    """Whether each row is of a peril to keep; null where it has none."""
    if claims.peril is None:
        return pl.repeat(True, rows.height, eager=True)
    perils = rows["peril"].str.strip_chars().str.normalize("NFKC").replace("", None)
    present = sorted(perils.drop_nulls().unique())
    kept = pl.Series(claims.peril.keep).str.normalize("NFKC")
    for peril in kept:
        if peril.lower() not in map(str.lower, present):
            raise InputError(f"{name}: no claim has the peril '{peril}'. {suggest(peril, present)}")
    return perils.str.to_lowercase().is_in(kept.str.to_lowercase().implode())


def _as_claims(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    if "claim" not in rows:
        return rows
    sums = [pl.col(name).min() for name in ("place", "loss_date") if name in rows] + [pl.col("doubled").all()]
    if "amount" in rows:
        sums.append(pl.when(pl.col("amount").count() > 0).then(exact_sum(pl.col("amount"))).round(6).alias("amount"))
    unnamed = pl.when(pl.col("claim").is_null()).then("place").alias("unnamed")
    return rows.group_by(*keys, "claim", unnamed).agg(sums).drop("unnamed")


def with_claims(rows: pl.DataFrame, index: KeyIndex, plan: Plan) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows with their claims, and each match's `entry`, `sign` and `slot`.

    A reversal takes a claim negatively, so that original, reversal and replacement hold it once between them.
    """
    first, lengths = index.candidates(rows)
    if lengths.sum() > max(FEW_PAIRS, MOST_ROWS_FOR_A_CLAIM * index.table.height):
        raise InputError(f"Matching the claims would make over {lengths.sum():,} rows of them. {MULTIPLYING}")
    pairs = index.pairs(rows, first, lengths)
    pairs = pairs.hstack(rows.select(pl.col("^(exposure|month|slot|start|end|p[0-9]+)$"))[pairs["row"]])
    pairs = pairs.hstack(index.table.select(pl.col("^(amount|loss_date|place)$"))[pairs["entry"]])
    pairs = preferring(pairs, pl.col("exact"), "entry")
    if "loss_date" in pairs:
        pairs = _holding_the_date(pairs, plan)
    pairs = _signed(pairs).with_columns(count=pl.lit(1.0))
    measured = {"count": pl.col("count")} | measures(plan)
    sums = pairs.with_columns(**{name: value * pl.col("sign") for name, value in measured.items()})
    sums = sums.group_by("row").agg(exact_sum(pl.col(name)).alias(name) for name in measured)
    columns = np.zeros((len(measured), rows.height))
    columns[:, sums["row"].to_numpy()] = sums.select(list(measured)).to_numpy().T
    return rows.hstack(pl.DataFrame(dict(zip(measured, columns, strict=True)))), pairs.select("entry", "sign", "slot")


def _signed(pairs: pl.DataFrame) -> pl.DataFrame:
    exposure, sign = pl.col("exposure").fill_nan(None).fill_null(0), pl.col("sign")
    pairs = pairs.with_columns(sign=exposure.sign())
    if not (pairs["sign"] < 0).any():
        return pairs
    # After a part refund the signs do not add up to one. Netting will join the rows, so the longest takes the claim.
    refunded = (sign < 0).any() & (sign.sum() != 1) & (exact_sum(exposure) > NOTHING) & (pl.col("slot").n_unique() == 1)
    is_longest = pl.col("entry").is_first_distinct().cast(pl.Float64)
    pairs = pairs.sort(pl.col("^(exposure|p[0-9]+)$"), descending=True, nulls_last=True)
    return pairs.with_columns(sign=pl.when(refunded.over("entry")).then(is_longest).otherwise(sign))


def _holding_the_date(pairs: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    date, timeline = pl.col("loss_date"), plan.timeline
    pairs = pairs.filter(date <= plan.spec.as_at)
    if "start" in pairs:
        pairs = pairs.filter(date.is_between("start", "end"))
    if "month" not in pairs:
        return pairs
    in_period = (timeline.index_of(month_of(date)) == timeline.index_of(pl.col("month"))).fill_null(False)
    # With cover dates, the period may be one of underwriting, so it only chooses among rows that cover the date.
    return preferring(pairs, in_period, "entry") if "start" in pairs else pairs.filter(in_period)
