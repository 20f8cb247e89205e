"""The holdout of a back-test, period by period, so that a break in it can be told from overfitting."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import polars as pl

from reportgen.book.cells.layout import Layout, ModelLayout, position_key
from reportgen.book.screen.measures import has_challenger, loss_of
from reportgen.book.sums import Sums, SumTable
from reportgen.book.timeline import HOLDOUT
from reportgen.spec.periods import MONTHS_IN, Grain, Period
from reportgen.stats.cells import RateCells, grid_key
from reportgen.stats.sample import Sample

MOST_PERIODS = 8
"""Months are gathered into quarters, and quarters into years, to show no more than this."""


@dataclass(frozen=True)
class HoldoutTables:
    """Each is keyed by sample, month and step of the prediction."""

    model: Sums
    challenger: Sums | None

    @classmethod
    def declare(cls, layout: ModelLayout) -> "HoldoutTables":
        """Declare the tables of a validation whose rows have months."""
        measures, count = layout.measures, {"count": layout.measures["count"]}
        keys = [layout.book.period_key, position_key("month", "month", layout.book.months)]
        model = Sums(SumTable([*keys, layout.fine_rate_key], measures.of_rates() | count))
        if not layout.model.challenger:
            return cls(model, None)
        of_challenger = measures.of_rates(expected="challenger_expected") | count
        return cls(model, Sums(SumTable([*keys, layout.fine_challenger_key], of_challenger, has_challenger)))

    def read(self, layout: ModelLayout) -> dict[str, tuple[Sample, RateCells | None]]:
        """Return the cells of the model and of any challenger in each period, if the holdout is out of time."""
        # A `sample` column may mark a later holdout too. Month 0 holds the rows that have none.
        months = self.model.frame.select("period_index", "month").unique()["month"]
        if months.is_duplicated().any() or 0 in months:
            return {}
        variance, shown = loss_of(layout.model).variance, self.model.within(HOLDOUT)["month"]
        grain = _grain({layout.book.months[code] - layout.book.plan.timeline.year_starts + 1 for code in set(shown)})
        ours = _labelled(self.model, layout.book, grain)
        theirs = _labelled(self.challenger, layout.book, grain) if self.challenger else ours.clear()
        periods = {}
        for (label,), cells in ours.group_by("period", maintain_order=True):
            rates, challenger = _rate_cells(cells), theirs.filter(period=label)
            sample = Sample(rates, rates.as_bands(variance).total(), float(cells["count"].sum()), 0, {}, [])
            periods[str(label)] = sample, _rate_cells(challenger) if challenger.height else None
        return periods


def _labelled(sums: Sums, layout: Layout, grain: Grain) -> pl.DataFrame:
    """Return the holdout's cells, each with the label of its `period`."""
    cells, year_starts = pl.DataFrame(sums.within(HOLDOUT)), layout.plan.timeline.year_starts
    labels = {code: str(Period.holding(layout.months[code], grain, year_starts)) for code in set(cells["month"])}
    return cells.with_columns(period=pl.col("month").replace_strict(labels, default=None, return_dtype=pl.String))


def _grain(months: set[int]) -> Grain:
    """Return the finest grain that the extract's own periods allow, and that gives few enough periods."""
    grains: Sequence[tuple[Grain, Grain]] = (("month", "quarter"), ("quarter", "year"))
    for grain, coarser in grains:
        is_finer = len({month % MONTHS_IN[coarser] for month in months}) > 1
        if is_finer and len({month // MONTHS_IN[grain] for month in months}) <= MOST_PERIODS:
            return grain
    return "year"


def _rate_cells(cells: pl.DataFrame) -> RateCells:
    steps = cells.sort("step", "month")
    starts = np.unique(steps["step"].to_numpy(), return_index=True)[1]
    names = [field.name for field in fields(RateCells) if field.name != "key"]
    sums = {name: np.add.reduceat(steps[name].to_numpy(), starts) for name in names}
    return RateCells(**sums, key=grid_key(np.log(sums["expected"] / sums["weight"])))
