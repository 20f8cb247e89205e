"""Sums by period that show whether a column of predictions is in the units that the spec says."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np
import polars as pl

from reportgen.book.screen.measures import cost_of_a_claim, expected, has_claims, log_rate
from reportgen.book.sums import Array, Key, Measure, Rows, Sums, SumTable, every_table, product_of
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats

SAMPLED_ROWS = 20_000
"""The regression takes about this many rows of a batch. It only ever stops a build, and reaches no figure."""


def _log_weight(rows: Rows) -> Floats:
    return np.log(np.fmax(rows["weight"], rows["term"]) if "term" in rows else rows["weight"])


_REGRESSION = {
    "n": Measure(),
    "x": Measure(_log_weight),
    "y": Measure(log_rate),
    "xx": Measure(product_of(_log_weight, _log_weight)),
    "xy": Measure(product_of(_log_weight, log_rate)),
    "yy": Measure(product_of(log_rate, log_rate)),
}
"""The sums of a regression of y = ln rate on x = ln weight."""


@dataclass(frozen=True)
class PredictionTotals:
    """The totals of the rows that one column has scored."""

    totals: Sums
    claims: Sums
    regression: Sums

    @classmethod
    def empty(cls, model: Model, period_count: int) -> "PredictionTotals":
        """Declare the tables for one of the model's columns."""
        actual, by_period = model.measure.actual, [Key("period_index", period_count)]

        def has_actual(rows: Rows) -> Array:
            return rows[actual] > 0

        def has_amount(rows: Rows) -> Array:
            return rows["amount"] > 0

        totals = {
            "rows": Measure(),
            "weight": Measure("weight", is_positive=True),
            "expected": Measure(expected, is_positive=True),
        }
        claims = {
            "actual": Measure(actual),
            "count": Measure("count"),
            "amount": Measure("amount"),
            "claim_rows": Measure(where=has_actual),
            "gross": Measure(actual, has_actual),
            "log_gross": Measure(lambda rows: np.log(rows[actual]), has_actual),
            "priced_rows": Measure(where=has_amount),
            "log_cost": Measure(lambda rows: np.log(rows[cost_of_a_claim]), has_amount),
        }
        tables = SumTable(by_period, totals), SumTable(by_period, claims, has_claims), SumTable(by_period, _REGRESSION)
        return cls(*map(Sums, tables))

    def add(self, rows: Rows) -> None:
        """Take in a model's rows. Any `term` is a row's whole cover in years, before it was cut short or split."""
        self.totals.add(rows)
        self.claims.add(rows)
        self.regression.add(rows.chosen(np.arange(0, rows.height, rows.height // SAMPLED_ROWS + 1)))

    @cached_property
    def by_period(self) -> dict[str, Floats]:
        """Each measure of all three tables, in every period."""
        return {name: sums.dense(name) for sums in every_table(self) for name in sums.table.measures}

    def in_period(self, period_index: int) -> dict[str, float]:
        """Return each measure in one period."""
        return {name: float(values[period_index]) for name, values in self.by_period.items()}


def regression_sums(weights: pl.Series, rates: pl.Series) -> dict[str, float]:
    """Return the sums that `slope_on_weight` needs, for some rows that are all of one period."""
    sums = Sums(SumTable([], _REGRESSION))
    sums.add(Rows(pl.DataFrame({"weight": weights, "rate": rates})))
    return sums.cell()


def slope_on_weight(sums: Mapping[str, float]) -> tuple[float, float] | None:
    """Return the slope of ln rate on ln weight, with its standard error. If the weights hardly vary, return None."""
    rows = sums["n"]
    if rows < 10:
        return None
    xx, xy, yy = (sums[first + second] - sums[first] * sums[second] / rows for first, second in ("xx", "xy", "yy"))
    if xx < 1e-6 * rows:
        return None
    error = sqrt(max(yy - xy**2 / xx, 0) / (rows - 2) / xx)
    return (xy / xx, error) if error < 0.2 else None
