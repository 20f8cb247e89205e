"""Claims that come in a file of their own: transactions into claims, and claims on to policy rows."""

from collections.abc import Sequence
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
from reportgen.book.prepare.reporting import as_known, transactions_of
from reportgen.book.prepare.reversals import without_reversals
from reportgen.book.prepare.scopes import viewed, with_own
from reportgen.book.prepare.treatment import measures
from reportgen.errors import InputError, suggest
from reportgen.spec.data import Claims
from reportgen.spec.scopes import folded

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
    reported_later: pl.DataFrame
    """Claims that did not yet exist at the valuation date."""
    booked: pl.DataFrame | None
    """The transactions, where the file says when they became known."""

    @property
    def count(self) -> int:
        return sum(map(len, (self.index.table, self.other_perils, self.without_peril, self.reported_later)))

    def screened(self) -> "ClaimsFile":
        """With impossible amounts marked."""
        table = self.index.table
        if "amount" not in table:
            return self
        table, is_marked = marked_amounts(table), pl.col("amount").is_infinite()
        own = (
            pl.when(is_marked & (pl.col(name.replace("amount", "count")) > 0))
            .then("amount")
            .otherwise(name)
            .alias(name)
            for name in with_own(table, "amount")
            if name != "amount"
        )
        return replace(self, index=replace(self.index, table=table.with_columns(own)))


def claim_fields(claims: Claims, plan: Plan) -> dict[str, Field]:
    keys = plan.key_fields("k", claims.match_on)
    fields = {alias: Field(claims.named.get(key.column, key.column), key.kind) for alias, key in keys.items()}
    optional = {
        "loss_date": claims.loss_date and Field(claims.loss_date, "date"),
        "report_date": claims.report_date and Field(claims.report_date, "date"),
        "booked": claims.transaction_date and Field(claims.transaction_date, "date"),
        "amount": claims.amount and Field(claims.amount, "number"),
        "claim": claims.claim_id and Field(claims.claim_id, "key"),
        "peril": claims.peril and Field(claims.peril.column, "category"),
    }
    return fields | {alias: field for alias, field in optional.items() if field}


def read_claims(extract: Extract, claims: Claims, plan: Plan, padded_in_policies: frozenset[str]) -> ClaimsFile:
    read = extract.collect()
    keys = [alias for alias in extract.fields if alias.startswith("k")]
    policy_keys = [alias for alias in keys if extract.fields[alias].kind == "key"]
    read = _with_perils(read, claims, plan, extract.name)
    rows = without_reversals(read, keys)
    is_detailed = any(alias in rows for alias in ("loss_date", "claim")) or (
        "amount" in rows and rows["amount"].n_unique() > rows.height / 4
    )
    copies = pl.len().over(list(extract.fields))
    # Where transactions are only counted as claims, a repeated one does no harm.
    can_repeat = "amount" in rows or "claim" not in rows
    rows = rows.with_columns(doubled=(copies > 1 if is_detailed else copies % 2 == 0) & can_repeat)
    as_at, kept = plan.spec.as_at, pl.col("kept")
    rows = as_known(rows, keys, as_at, extract.role)
    chosen, others, unknown = (
        _as_claims(rows.filter(mask).drop("kept"), keys) for mask in (kept, ~kept, kept.is_null())
    )
    is_later = (pl.col("report_date") > as_at).fill_null(False) if "report_date" in rows else pl.lit(False)
    later = pl.concat(part.filter(is_later) for part in (chosen, unknown))
    chosen, unknown = (part.filter(~is_later) for part in (chosen, unknown))
    index, reversals = KeyIndex.of(chosen, keys, padded_in_policies), (read.height - rows.height) // 2
    shared = _shared_ids(chosen, policy_keys)
    booked = transactions_of(rows, keys)
    return ClaimsFile(index, read.height, others, unknown, is_detailed, policy_keys, reversals, shared, later, booked)


def _shared_ids(claims: pl.DataFrame, policy_keys: list[str]) -> int:
    if "claim" not in claims:
        return 0
    ids = claims.select("claim", *policy_keys).drop_nulls().unique()["claim"]
    return ids.filter(ids.is_duplicated()).n_unique()


def _with_perils(rows: pl.DataFrame, claims: Claims, plan: Plan, name: str) -> pl.DataFrame:
    """With whether each row is `kept`, which is null where it lacks a peril, and its count and amount in each scope."""
    keep = claims.peril.keep if claims.peril else ()
    wanted = [*keep, *(peril for model in plan.spec.models for peril in model.peril)]
    if not wanted:
        return rows.with_columns(kept=pl.lit(True))
    perils = _perils(rows, wanted, name)
    columns: dict[str, pl.Series | pl.Expr] = {
        "kept": perils.is_in(list(map(folded, keep or perils.drop_nulls().unique())))
    }
    for scope, own in plan.scoped.items():
        if scope.perils:
            is_own = (perils.is_in(list(scope.perils)) != scope.is_rest).fill_null(False)
            columns[f"count{own.suffix}"] = is_own.cast(pl.Float64)
            if "amount" in rows:
                columns[f"amount{own.suffix}"] = pl.when(is_own).then("amount")
    return rows.with_columns(**columns)


def _perils(rows: pl.DataFrame, wanted: Sequence[str], name: str) -> pl.Series:
    perils = rows["peril"].str.strip_chars().str.normalize("NFKC").replace("", None)
    present = sorted(perils.drop_nulls().unique())
    for peril in wanted:
        if folded(peril) not in map(folded, present):
            raise InputError(f"{name}: no claim has the peril '{peril}'. {suggest(peril, present)}")
    return perils.replace({peril: folded(peril) for peril in present})


def of_scope(claims: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """Those of a claims file's claims that are of the scope's perils."""
    return viewed(claims, plan).filter(pl.col("count") > 0) if plan.scope.perils else claims


def _as_claims(rows: pl.DataFrame, keys: list[str]) -> pl.DataFrame:
    if "claim" not in rows:
        return rows
    sums = [pl.col(name).min() for name in with_own(rows, "place", "loss_date", "report_date")]
    sums.append(pl.col("doubled").all())
    # A claim that has several perils is one claim of each, and one claim of the book.
    sums += [pl.col(name).max() for name in with_own(rows, "count")]
    for name in with_own(rows, "amount"):
        sums.append(pl.when(pl.col(name).count() > 0).then(exact_sum(pl.col(name))).round(6).alias(name))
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
    pairs = pairs.hstack(index.table.select(pl.col("^(amount.*|count.*|loss_date|place)$"))[pairs["entry"]])
    pairs = preferring(pairs, pl.col("exact"), "entry")
    if "loss_date" in pairs:
        pairs = _holding_the_date(pairs, plan)
    pairs = _signed(pairs).with_columns(count=pl.lit(1.0))
    columns = [column for own in (plan, *plan.scoped.values()) for column in _by_row(pairs, own, rows.height)]
    return rows.hstack(columns), pairs.select("entry", "sign", "slot")


def _by_row(pairs: pl.DataFrame, plan: Plan, height: int) -> list[pl.Series]:
    """The count and the measures of one scope's claims on each policy row."""
    measured = {"count": pl.col("count")} | measures(plan)
    sums = of_scope(pairs, plan).with_columns(**{name: value * pl.col("sign") for name, value in measured.items()})
    sums = sums.group_by("row").agg(exact_sum(pl.col(name)).alias(name) for name in measured)
    columns = np.zeros((len(measured), height))
    columns[:, sums["row"].to_numpy()] = sums.select(list(measured)).to_numpy().T
    return [pl.Series(name + plan.suffix, column) for name, column in zip(measured, columns, strict=True)]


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
