"""Puts the claims of a claims file on to policy rows."""

import polars as pl

from reportgen.book.exact import exact_sum
from reportgen.book.extract.dates import month_of
from reportgen.book.extract.side_table import SideTable, TooManyPairs, preferring
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import of_scope
from reportgen.book.prepare.netting import NOTHING
from reportgen.book.prepare.scopes import present_in_every_scope
from reportgen.book.prepare.treatment import measures
from reportgen.book.sums import Key, Measure, Rows, Sums, SumTable
from reportgen.common.errors import InputError
from reportgen.spec.periods import MONTHS_IN, Periods

MOST_ROWS_FOR_A_CLAIM, FEW_PAIRS = 300, 2_000_000
MULTIPLYING = (
    "Add the columns that tell a policy's rows apart to 'match_on' under data.claims, or name a 'loss_date' there. "
    "If each cover ends on the day that the next begins, set 'cover_end_is: day_after' under data."
)


def with_claims(rows: pl.DataFrame, claims: SideTable, plan: Plan) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the rows with their claims, and each match's `entry`, `sign` and `period_index`.

    A dated claim's match has its row's features too. A reversal takes a claim negatively, so that the original, the
    reversal and the replacement hold it once between them.
    """
    try:
        pairs = claims.pairs(rows, most=max(FEW_PAIRS, MOST_ROWS_FOR_A_CLAIM * claims.entries.height))
    except TooManyPairs as error:
        raise InputError(
            f"Matching the claims would make about {error.args[0]:,} rows of them. {MULTIPLYING}"
        ) from None
    predictions = [alias for alias in plan.predictions.values() if alias in rows]
    of_rows = [name for name in ("exposure", "month", "period_index", "start", "end") if name in rows]
    of_claims = present_in_every_scope(claims.entries, plan, "amount", "count", "loss_date", "source_row")
    pairs = pairs.hstack(rows.select(*of_rows, *predictions)[pairs["row"]])
    pairs = pairs.hstack(claims.entries.select(of_claims)[pairs["entry"]])
    pairs = preferring(pairs, pl.col("exact"), "entry")
    if "loss_date" in pairs:
        pairs = _holding_the_date(pairs, plan)
    pairs = _signed(pairs, predictions).with_columns(count=pl.lit(1.0))
    zeros = pl.zeros(rows.height, eager=True)
    columns = [column for scoped in (plan, *plan.scoped.values()) for column in _by_row(pairs, scoped, zeros)]
    matches = pairs.select("entry", "sign", "period_index")
    if "report_date" in claims.entries:
        features = (rows[alias].gather(pairs["row"]) for alias in plan.features if alias in rows)
        # Each batch has a dictionary of its own, so levels are moved to the one that all share.
        matches = matches.with_columns(
            values.cast(pl.String).cast(pl.Categorical) if values.dtype == pl.Categorical else values
            for values in features
        )
    return rows.hstack(columns), matches


def _by_row(pairs: pl.DataFrame, plan: Plan, zeros: pl.Series) -> list[pl.Series]:
    """Return the count and the measures of one scope's claims on each policy row."""
    measured = {"count": pl.col("count")} | measures(plan)
    signed = of_scope(pairs, plan).select("row", **{name: value * pl.col("sign") for name, value in measured.items()})
    sums = Sums(SumTable([Key("row", len(zeros))], {name: Measure(name) for name in measured}))
    sums.add(Rows(signed))
    # Most measures are zero on every row, and can all share one column.
    return [
        pl.Series(plan.in_scope(name), sums.dense(name) if sums.columns[name].any() else zeros) for name in measured
    ]


def _signed(pairs: pl.DataFrame, predictions: list[str]) -> pl.DataFrame:
    exposure, sign = pl.col("exposure").fill_nan(None).fill_null(0), pl.col("sign")
    pairs = pairs.with_columns(sign=exposure.sign())
    if not (pairs["sign"] < 0).any():
        return pairs
    # After a part refund the signs do not add up to one. Netting will join the rows, so the longest takes the claim.
    refunded = (
        (sign < 0).any()
        & (sign.sum() != 1)
        & (exact_sum(exposure) > NOTHING)
        & (pl.col("period_index").n_unique() == 1)
    )
    is_longest = pl.col("entry").is_first_distinct().cast(pl.Float64)
    pairs = pairs.sort("exposure", *predictions, descending=True, nulls_last=True)
    return pairs.with_columns(sign=pl.when(refunded.over("entry")).then(is_longest).otherwise(sign))


def _holding_the_date(pairs: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    date, timeline = pl.col("loss_date"), plan.timeline
    pairs = pairs.filter(date <= plan.spec.as_at)
    if "start" in pairs:
        pairs = pairs.filter(date.is_between("start", "end"))
    if "month" not in pairs:
        return pairs
    in_period = (timeline.period_number_of(month_of(date)) == timeline.period_number_of(pl.col("month"))).fill_null(
        False
    )
    periods = plan.spec.periods
    if "start" not in pairs and isinstance(periods, Periods) and periods.basis == "underwriting":
        months_in = month_of(date) - timeline.first_month(timeline.period_number_of(pl.col("month")))
        return pairs.filter(months_in.is_between(0, MONTHS_IN[timeline.grain] + periods.term_months - 1))
    # With cover dates, the period may be one of underwriting, so it only chooses among rows that cover the date.
    return preferring(pairs, in_period, "entry") if "start" in pairs else pairs.filter(in_period)
