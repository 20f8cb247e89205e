"""What became of a claims file's claims. Tallies of its shares add up, and hold the keys of none but the lost."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

from reportgen.book.extract.dates import month_of
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import ClaimsFile, named_perils, of_scope
from reportgen.book.prepare.reporting import misdated
from reportgen.book.prepare.scopes import present_in_every_scope
from reportgen.book.refusal import EXAMPLES
from reportgen.book.sums import Measure, Rows, Sums, SumTable
from reportgen.book.survey.row_totals import RowSums
from reportgen.book.timeline import BEFORE, UNKNOWN
from reportgen.book_results.reconciliation import Reason
from reportgen.spec.scopes import Scope

_CLAIM_TOTALS = SumTable([], {"count": Measure(), "amount": Measure("amount")})
_BOOKED_LATER = SumTable([], {"amount": Measure("later")})
_DOUBTS = ["repeated", "paired", "multiplied"]
_USUAL_DEFAULTS = [date(1980, 1, 1), date(1990, 1, 1), date(1999, 12, 31), date(2000, 1, 1), date(2001, 1, 1)]
"""Systems' defaults that could be true dates. Two of them are what 01/01/00 and 31/12/99 read as."""
IS_UNDATED = pl.col("loss_date").is_null() | (
    pl.col("loss_date").is_in(_USUAL_DEFAULTS) & (pl.col("period_index") == UNKNOWN)
)
"""Whether a claim that reached no row has no true date."""


@dataclass(frozen=True)
class ClaimsTally:
    """The fate of some claims, once every policy row that they could match has been seen."""

    counts: Counter[str]
    """The counts that the reconciliation gives, such as `claims`."""
    matched: Counter[Scope]
    """The number of claims that reached a row, in the whole book and in each scope."""
    out_of_scope: dict[Reason, Sums]
    lost: pl.DataFrame
    """The claims that reached no row, or that `is_uncoded`, each with its own `period_index`."""
    doubted: pl.DataFrame
    """By period: the number of `claims`, and of those `repeated`, `paired` and `multiplied`, with `examples`."""
    amounts: pl.Series
    """As `ClaimsFile.amounts`."""
    dated: pl.DataFrame | None
    """Where they have report dates, the matched claims' dates, amounts, features and `period_index`."""
    booked: pl.DataFrame | None
    by_peril: pl.DataFrame | None
    """Where the spec names perils, the number of `claims` of each `peril` and `period_index`."""

    @classmethod
    def of(cls, claims: ClaimsFile, matches: Sequence[pl.DataFrame], plan: Plan) -> "ClaimsTally":
        """Tally the claims. `matches` hold the `entry`, the `sign` and the `period_index` of each match."""
        table = _with_matches(claims.table.entries, matches)
        matched, uncoded = table.filter(pl.col("sign") > 0), claims.without_peril.with_columns(is_uncoded=True)
        lost = table.filter(pl.col("sign") <= 0).with_columns(is_uncoded=False)
        lost = _in_loss_periods(pl.concat([lost, uncoded], how="diagonal"), plan)
        apart: dict[Reason, pl.DataFrame] = {"other_perils": claims.other_perils}
        apart["reported_later"] = claims.reported_later
        counts = claims.survey.counts + Counter(misdated(table))
        counts.update(
            matched=matched.height,
            claims=sum(map(len, (table, uncoded, *apart.values()))),
            matched_rows=int(matched["sign"].sum()),
            impossible=int(table["amount"].is_infinite().sum()) if "amount" in table else 0,
        )
        apart["claims_outside"] = lost.filter("outside")
        sums = {reason: _summed(part, _CLAIM_TOTALS) for reason, part in apart.items()}
        if claims.booked is not None:
            sums["booked_later"] = _summed(claims.booked, _BOOKED_LATER)
        by_scope = Counter({scoped.scope: of_scope(matched, scoped).height for scoped in (plan, *plan.scoped.values())})
        table = table.with_columns(multiplied=pl.col("sign") > 1)
        doubted = table.group_by("period_index").agg(
            pl.col(_DOUBTS).sum(),
            *(pl.col("source_row").filter(name).bottom_k(EXAMPLES).alias(f"{name} examples") for name in _DOUBTS),
            claims=pl.len(),
        )
        kept = present_in_every_scope(
            matched, plan, "source_row", "period_index", "loss_date", "report_date", "amount", "count"
        )
        dated = (
            _with_features(matched, matches, plan).select(*kept, *plan.features) if "report_date" in matched else None
        )
        booked = claims.booked if claims.booked is not None and "booked" in claims.booked else None
        by_peril = None
        if named_perils(plan):
            coded = [
                part.select("peril", "period_index") for part in (matched, _in_loss_periods(claims.other_perils, plan))
            ]
            by_peril = pl.concat(coded).group_by("peril", "period_index").agg(claims=pl.len())
        return cls(
            counts, by_scope, sums, lost.filter(~pl.col("outside")), doubted, claims.amounts, dated, booked, by_peril
        )

    @classmethod
    def joined(cls, shares: Sequence["ClaimsTally"]) -> "ClaimsTally":
        """Return the tally of the whole file."""

        def whole(name: str) -> pl.DataFrame | None:
            return None if getattr(shares[0], name) is None else pl.concat(getattr(share, name) for share in shares)

        out_of_scope = {reason: Sums(sums.table) for reason, sums in shares[0].out_of_scope.items()}
        for share in shares:
            for reason, sums in out_of_scope.items():
                sums.merge(share.out_of_scope[reason])
        return cls(
            sum((share.counts for share in shares), Counter()),
            sum((share.matched for share in shares), Counter()),
            out_of_scope,
            pl.concat(share.lost for share in shares),
            pl.concat(share.doubted for share in shares),
            pl.concat(share.amounts for share in shares).unique(),
            whole("dated"),
            whole("booked"),
            whole("by_peril"),
        )


def sums_of(claims: pl.DataFrame) -> RowSums:
    """Return the number and the amount of some claims."""
    return RowSums(**_summed(claims, _CLAIM_TOTALS).cell())


def _summed(claims: pl.DataFrame, table: SumTable) -> Sums:
    sums = Sums(table)
    sums.add(Rows(claims if "amount" in claims else claims.with_columns(amount=0.0)))
    return sums


def _with_matches(table: pl.DataFrame, by_batch: Sequence[pl.DataFrame]) -> pl.DataFrame:
    signs, matches = np.zeros((2, table.height), np.int64)
    period_indexes = np.full(table.height, UNKNOWN)
    for part in by_batch:
        entries = part["entry"].to_numpy()
        np.add.at(signs, entries, part["sign"].to_numpy().astype(np.int64))
        np.add.at(matches, entries, 1)
        np.maximum.at(period_indexes, entries, part["period_index"].to_numpy().astype(np.int64))
    return table.with_row_index("entry").with_columns(sign=signs, matches=matches, period_index=period_indexes)


def _with_features(matched: pl.DataFrame, matches: Sequence[pl.DataFrame], plan: Plan) -> pl.DataFrame:
    """Return the claims with the features of their policy rows, which are null for a row outside the pack."""
    blank = pl.DataFrame(schema={"entry": pl.UInt32, "sign": pl.Int8} | dict.fromkeys(plan.features, pl.Null))
    features = pl.concat([blank, *matches], how="diagonal_relaxed").filter(pl.col("sign") > 0)
    # A claim on both an original row and its replacement must take the same one in any order of the file.
    texts = (pl.col(alias).cast(pl.String) for alias in plan.features)
    repeated = features.filter(pl.col("entry").is_duplicated()).sort("entry", *texts).unique("entry", keep="first")
    features = pl.concat([features.filter(pl.col("entry").is_unique()), repeated]).select("entry", *plan.features)
    return matched.join(features, "entry", how="left", maintain_order="left")


def _in_loss_periods(claims: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """Return the claims with their own `period_index`, and whether each is `outside` the pack's periods."""
    timeline = plan.timeline
    month = next((pl.col(alias) for alias, key in plan.claim_keys.items() if key.kind == "period"), None)
    late = pl.lit(False)
    if "loss_date" in claims:
        month, late = month_of(pl.col("loss_date")), pl.col("loss_date") > plan.spec.as_at
    period_index = pl.lit(UNKNOWN) if month is None or timeline.sample_values else timeline.period_index_of(month)
    if "loss_date" in claims:
        period_index = (
            pl.when((period_index == BEFORE) & pl.col("loss_date").is_in(_USUAL_DEFAULTS))
            .then(UNKNOWN)
            .otherwise(period_index)
        )
    outside = late | period_index.is_in([BEFORE, timeline.size])
    return claims.with_columns(period_index=period_index.cast(pl.Int64), outside=outside.fill_null(False))
