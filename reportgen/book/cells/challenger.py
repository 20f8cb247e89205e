"""The tables that set a model beside its challenger, on the rows that both have scored."""

from dataclasses import dataclass

from reportgen.book.cells.grids import Steps, grid_over
from reportgen.book.cells.layout import ModelLayout
from reportgen.book.cells.reading import cells_in_period
from reportgen.book.screen.measures import has_challenger, log_challenger_rate, log_rate
from reportgen.book.sums import Rows, Sums, SumTable
from reportgen.stats.cells import Floats, PairCells, RateCells
from reportgen.stats.sample import Contest

_RATIO_STEPS, _FURTHEST_LOG_RATIO = 1000, 2.5


def _log_ratio(rows: Rows) -> Floats:
    return rows[log_challenger_rate] - rows[log_rate]


@dataclass(frozen=True)
class ChallengerTables:
    """Each is keyed by period first."""

    by_challenger_rate: Sums
    by_ratio: Sums
    """By fine steps of challenger ÷ model, and then by coarse steps of the model."""
    by_paired_rate: Sums | None
    """By the model's own prediction. It is not needed if the challenger has scored every row."""

    @classmethod
    def declare(cls, layout: ModelLayout) -> "ChallengerTables":
        """Declare the tables of a model that has a challenger."""
        measures, sizes, period = layout.measures, layout.measures.sizes, layout.book.period_key
        ratios = Steps.over(sizes["challenger_ratio"], _RATIO_STEPS, _FURTHEST_LOG_RATIO)
        by_ratio = SumTable(
            [period, ratios.key("ratio_step", _log_ratio), layout.coarse_rate_key],
            measures.of_rates() | {"challenger_expected": measures["challenger_expected"]},
            has_challenger,
        )
        by_challenger_rate = SumTable(
            [period, grid_over(sizes["challenger_rate"], log_challenger_rate)],
            measures.of_rates(expected="challenger_expected"),
            has_challenger,
        )
        by_paired_rate = SumTable([period, grid_over(sizes["rate"], log_rate)], measures.of_rates(), has_challenger)
        return cls(Sums(by_challenger_rate), Sums(by_ratio), Sums(by_paired_rate) if layout.is_partly_paired else None)

    def read(self, layout: ModelLayout, period_index: int, all_rates: RateCells) -> Contest | None:
        """Return one period's cells, or None if the challenger scored none of its rows."""
        book, ratio_steps = layout.book, self.by_ratio.within(period_index)["ratio_step"]
        if not len(ratio_steps):
            return None
        return Contest(
            cells_in_period(RateCells, self.by_paired_rate, book, period_index) if self.by_paired_rate else all_rates,
            cells_in_period(RateCells, self.by_challenger_rate, book, period_index),
            cells_in_period(PairCells, self.by_ratio, book, period_index),
            ratio_steps.astype(float),
        )
