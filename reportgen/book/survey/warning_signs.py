"""Counts and sums, by period, over the rows that bear the mark of some mistake. The safeguards read them."""

import numpy as np
import polars as pl

from reportgen.book.extract.dates import month_of
from reportgen.book.plan import Plan
from reportgen.book.prepare.earning import UNITS_IN_YEAR
from reportgen.book.screen.reasons import REASONS
from reportgen.book.sums import Array, Formula, Key, Measure, Rows, SumTable, in_polars, no_rows

_NEARLY_ONE, _ROUNDING = 0.9, 0.03
"""A claim rate shows itself on a part year, where its product with the exposure is whole but for rounding."""
_LONGEST_COVER_IN_MONTHS = 36.01


def _by_period(plan: Plan) -> list[Key]:
    return [Key("period_index", plan.timeline.size)]


def _quoted(condition: Formula) -> Measure:
    """Return a count of the rows that meet the condition, which keeps a few of them to quote."""
    return Measure(where=condition, keeps_examples=True)


def above_one(alias: str) -> str:
    """Return the name of the count of rows on which a column of probabilities is above 1."""
    return f"{alias} above one"


def book_signs_table(plan: Plan) -> SumTable:
    """Declare the measures of the book's usable rows, which have every column of `Plan.policy_fields`."""
    columns, timeline = plan.spec.data.columns, plan.timeline
    begins_early: Formula = no_rows
    runs_on = has_exact_date = begins_early
    if columns.cover_start and (columns.period or plan.file_months):
        listed = timeline.period_number_of(pl.col("month"))
        begins_early = in_polars(timeline.period_number_of(month_of(pl.col("start"))) < listed)
        runs_on = in_polars(timeline.period_number_of(month_of(pl.col("end"))) > listed)
    if "due" in plan.policy_fields:
        # The first of the month may stand for the whole month.
        has_exact_date = in_polars(pl.col("due").dt.day() > 1)
    unit = UNITS_IN_YEAR[plan.spec.data.exposure_unit]
    short_year, long_year = 364.999 / unit, 366.001 / unit
    signs = {
        "too_long_for_months": Measure(where=lambda rows: rows["exposure"] >= _LONGEST_COVER_IN_MONTHS / unit),
        "a_year_in_days": Measure(
            where=lambda rows: (rows["exposure"] >= short_year) & (rows["exposure"] <= long_year)
        ),
        "over_a_year_in_days": Measure(where=lambda rows: rows["exposure"] > long_year),
        "cover_begins_early": _quoted(begins_early),
        "cover_runs_on": Measure(where=runs_on),
        "exact_dates": Measure(where=has_exact_date),
    }
    for alias, target in plan.targets.items():
        if target.is_probability:
            signs[above_one(alias)] = Measure(where=in_polars(pl.col(alias) > 1))
    return SumTable(_by_period(plan), signs)


def blank_claims_table(plan: Plan) -> SumTable:
    """Declare the counts of blanks and of zeros in a scope's column of claims, if it has one of its own."""
    name = "count" if plan.has_counts else "amount"
    is_column = (
        plan.scope.claim_columns if plan.is_scoped else not (plan.spec.data.claims or name in plan.summed_from_scopes)
    )
    is_blank = in_polars(pl.col(name).is_null())

    def is_covered(rows: Rows) -> Array:
        return rows["scope_fault"] != REASONS.index("not_covered")

    counts = {
        "blanks": Measure(where=lambda rows: rows[is_blank] & rows[is_covered]),
        "zeros": Measure(where=lambda rows: (rows[name] == 0) & rows[is_covered]),
    }
    return SumTable([], counts, where=None if is_column else no_rows)


def counts_like_rates_table(plan: Plan) -> SumTable:
    """Declare the counts of rows that could show a claim count to be a rate, and of those that do."""
    is_column = plan.has_counts and (plan.scope.claim_columns if plan.is_scoped else not plan.spec.data.claims)
    counts = {"can_tell": Measure(where=_could_show_a_rate), "like_rates": _quoted(_is_like_a_rate)}
    return SumTable(_by_period(plan), counts, where="has_claims" if is_column else no_rows)


def _could_show_a_rate(rows: Rows) -> Array:
    count = rows["count"]
    return (count > 0) & ((rows["exposure"] < _NEARLY_ONE) | (np.abs(count - count.round()) > 1e-6))


def _is_like_a_rate(rows: Rows) -> Array:
    claims = rows["count"] * rows["exposure"]
    return rows[_could_show_a_rate] & (claims > _NEARLY_ONE) & (np.abs(claims - claims.round()) < _ROUNDING)


def repeated_claim_rows_table(plan: Plan) -> SumTable:
    """Declare the counts of `Prepared.claim_rows`, and of those that repeat another with the same policy id."""
    counts = {"rows": Measure(), "repeats": _quoted("is_repeat")}
    return SumTable(_by_period(plan), counts, where=lambda rows: rows["period_index"] >= 0)


def peril_overlap_tables(plan: Plan) -> dict[tuple[str, str], SumTable]:
    """Declare the counts that show whether one peril's column holds the others too, by figure and by its alias."""
    tables: dict[tuple[str, str], SumTable] = {}
    for name, aliases in plan.summed_from_scopes.items():
        # Every claim of one peril may come with one of another, as injury does with damage, but not at its cost.
        if name == "amount" or len(aliases) > 2:
            of_all_perils = in_polars(pl.sum_horizontal(aliases))
            tables |= {(name, alias): _overlap_table(alias, of_all_perils) for alias in aliases}
    return tables


def _overlap_table(alias: str, of_all_perils: Formula) -> SumTable:
    def of_peril(rows: Rows) -> Array:
        return np.where(np.isnan(rows[alias]), 0, rows[alias])

    def of_others(rows: Rows) -> Array:
        return rows[of_all_perils] - rows[of_peril]

    def is_short(rows: Rows) -> Array:
        return (rows[of_others] > 0) & (rows[of_peril] < rows[of_others] * (1 - _ROUNDING))

    counts = {
        "beside_others": Measure(where=lambda rows: rows[of_others] > 0),
        "short_of_others": Measure(where=is_short),
    }
    return SumTable([], counts, where="has_claims")
