"""Exact totals of rows by period and by the reason for setting them aside, which the reconciliation is made from."""

from collections.abc import Callable
from dataclasses import dataclass
from math import isclose

import numpy as np

from reportgen.book.plan import Plan
from reportgen.book.prepare.treatment import measures
from reportgen.book.screen.reasons import REASONS
from reportgen.book.sums import Array, Key, Measure, Rows, Sums, SumTable, in_polars, no_rows
from reportgen.book.timeline import UNKNOWN
from reportgen.book_results.reconciliation import OUT_OF_SCOPE, Reason

Line = tuple[int, Reason | None]
"""A period's index, and the reason for setting rows aside, which is None for the rows that are used."""
_IS_UNUSABLE = np.array([reason is not None and reason not in OUT_OF_SCOPE for reason in REASONS])


def _is_unusable(rows: Rows) -> Array:
    return _IS_UNUSABLE.take(rows["reason"]) if rows["reason"].any() else no_rows(rows)


def row_totals_table(plan: Plan) -> SumTable:
    """Declare the totals of a scope's rows, used or not."""
    totals = {
        "rows": Measure(),
        "exposure": Measure("exposure"),
        "unusable": Measure(where=_is_unusable, keeps_examples=True),
    }
    if plan.columns.premium:
        totals["premium"] = Measure("premium")
    if plan.has_counts:
        totals["count"] = Measure("count", "has_claims")
    if plan.has_amounts:
        for name, figure in (("amount", "cost"), ("unpriced", "unpriced")):
            # A claims file's claims have been measured one by one, before they reached the rows.
            totals[name] = Measure(figure if plan.spec.data.claims else in_polars(measures(plan)[figure]), "has_claims")
    periods = Key("period_index", size=plan.timeline.size + 1 - UNKNOWN, first=UNKNOWN)
    return SumTable([periods, Key("reason", len(REASONS))], totals)


@dataclass(frozen=True)
class RowSums:
    """The totals of some rows."""

    rows: int = 0
    exposure: float = 0.0
    count: float = 0.0
    amount: float = 0.0
    premium: float = 0.0
    unpriced: float = 0.0
    """The number of claims whose amount is missing or unreadable."""

    def __add__(self, other: "RowSums") -> "RowSums":
        return RowSums(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __getitem__(self, name: str) -> float:
        return getattr(self, name)


@dataclass(frozen=True)
class RowTotals:
    """A filled table of row totals, line by line."""

    sums: dict[Line, RowSums]
    examples: dict[Line, list[int]]
    """The source rows of a few of each line's rows, if they are unusable."""

    @classmethod
    def read(cls, table: Sums) -> "RowTotals":
        """Return the lines of a table that `row_totals_table` declares."""
        sums, examples = {}, {}
        for cell in table.frame.drop("unusable").iter_rows(named=True):
            period_index, reason_code = cell.pop("period_index"), cell.pop("reason")
            sums[period_index, REASONS[reason_code]] = RowSums(**cell)
            examples[period_index, REASONS[reason_code]] = table.examples("unusable", period_index, reason_code)
        return cls(sums, examples)

    def without_grand_total(self) -> "RowTotals":
        """Count as blank a lone row with no period whose exposure is that of all the others: it is their total."""
        undated: Line = (UNKNOWN, "no_period")
        lone, rest = self.sums.get(undated, RowSums()), self.total(lambda *line: line != undated)
        if not (lone.rows == 1 < rest.rows and isclose(lone.exposure, rest.exposure, rel_tol=1e-3)):
            return self
        sums = {line: line_sums for line, line_sums in self.sums.items() if line != undated}
        sums[UNKNOWN, "blank"] = sums.get((UNKNOWN, "blank"), RowSums()) + RowSums(rows=1)
        return RowTotals(sums, self.examples)

    def total(self, is_wanted: Callable[[int, Reason | None], bool]) -> RowSums:
        """Return the total over the periods and reasons that are wanted."""
        return sum((line_sums for line, line_sums in self.sums.items() if is_wanted(*line)), RowSums())

    def used(self, period_index: int) -> RowSums:
        """Return the totals of one period's usable rows."""
        return self.sums.get((period_index, None), RowSums())

    @property
    def used_periods(self) -> list[int]:
        """The indexes of the periods that have a usable row, in order."""
        return sorted(period_index for period_index, reason in self.sums if reason is None)
