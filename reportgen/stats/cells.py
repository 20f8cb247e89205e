"""Cells: additive sums over like rows, which stand in for the rows themselves.

A row has a weight w, an actual a and an expected e = w·m, where m is the predicted rate. Fields with two letters are
sums of products: `aw` is Σa·w. Sums use `ndarray.sum` throughout, never BLAS, whose threads change the last bits.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
AnyCells = TypeVar("AnyCells", bound="Cells")

GRID_STEP = 1e-4
"""Predictions within this distance in logs share a cell."""
FEWEST_ROWS = 5
"""Nothing that is shown describes fewer policies than this, so that none can be picked out."""
DECILES = 10
HALF_A_CLAIM = 0.5
"""The count that stands in for no claims, so that a ratio and its logarithm stay finite."""
TIE_PLACES = 6
"""Figures are ranked to this many places, so that their last bits cannot choose between equals."""
_SHOWN_GROUPINGS = (DECILES, 20, 50)


def grid_key(log_rate: Floats) -> Ints:
    """Return the number of the grid point that is nearest to each ln m."""
    return np.rint(log_rate / GRID_STEP).astype(np.int64)


@np.errstate(divide="ignore", invalid="ignore")
def divide(numerator: Any, denominator: Any, otherwise: Any = 0.0) -> Floats:
    """Return numerator / denominator, and `otherwise` where the denominator is zero.

    >>> divide(np.array([1, 1]), np.array([4, 0])).tolist()
    [0.25, 0.0]
    """
    return np.where(denominator != 0, np.true_divide(numerator, denominator), otherwise)


def _equal_weight_starts(weight: Floats, groups: int) -> Ints:
    """Return the first cell of each of up to `groups` runs of about equal weight.

    Each cut follows the cell that reaches the next quantile.
    """
    if not len(weight):
        return np.zeros(0, np.int64)
    cumulative = np.cumsum(weight)
    # The slack keeps a cell that ends exactly on a quantile from going either way on rounding.
    cuts = np.searchsorted(cumulative, cumulative[-1] * (np.arange(1, groups) / groups - 1e-9)) + 1
    return np.unique(np.concatenate([[0], cuts[cuts < len(weight)]]))


def showable_starts(weight: Floats, rows: Floats, groups: int) -> Ints:
    """Return the first cell of each run of about equal weight, with no run too small to show.

    A pack shows the same cells in tenths, twentieths and fiftieths. A cut must keep clear of the coarser ones too,
    or one exhibit less another would leave a policy or two.
    """
    rows_before = np.concatenate([[0], np.cumsum(rows)])
    cuts = [0, len(rows)]
    coarser_groupings = [count for count in _SHOWN_GROUPINGS if count < groups]
    for count in (*coarser_groupings, groups):
        for start in _equal_weight_starts(weight, count)[1:].tolist():
            next_index = bisect(cuts, start)
            rows_since_previous = rows_before[start] - rows_before[cuts[next_index - 1]]
            rows_until_next = rows_before[cuts[next_index]] - rows_before[start]
            if min(rows_since_previous, rows_until_next) >= FEWEST_ROWS:
                cuts.insert(next_index, start)
    return np.intersect1d(cuts, _equal_weight_starts(weight, groups))


@dataclass(frozen=True)
class Cells:
    """Sums over rows: an array for each figure, with an entry for each cell."""

    rows: Floats
    """The number of rows. Each counts as its share of its policy, so five or more are at least five policies."""
    weight: Floats
    actual: Floats
    expected: Floats

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: Any) -> Self:
        return self.map(lambda values: values[index])

    @property
    def figures(self) -> list[Floats]:
        """The array of each field, in the order of the fields."""
        return [getattr(self, name) for name in self.__match_args__]

    def map(self, change: Callable[[Floats], Any]) -> Self:
        """Return the cells with `change` applied to the array of every figure."""
        return type(self)(*map(change, self.figures))

    def merged(self, starts: Ints) -> Self:
        """Sum each run of neighbouring cells into one, given the first cell of each run."""
        return self.map(lambda values: np.add.reduceat(values, starts))

    def grouped(self, group: Ints, count: int) -> Self:
        """Sum the cells into `count` groups, given the group of each."""
        return self.map(lambda values: np.bincount(group, values, count).astype(float))

    def total(self) -> Self:
        """Sum all the cells into one."""
        return self.map(lambda values: values.sum(keepdims=True))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Concatenate the cells of several parts."""
        return cls(*map(np.concatenate, zip(*(part.figures for part in parts), strict=True)))

    def opposite(self) -> Self:
        """Return the cells of the other outcome, such as lapses for renewals, where there are only two."""
        outcome_fields = (name for name in ("actual", "expected", "challenger_expected") if hasattr(self, name))
        return replace(self, **{name: np.maximum(self.weight - getattr(self, name), 0) for name in outcome_fields})

    @cached_property
    def rate(self) -> Floats:
        """The mean prediction in each cell, Σe / Σw."""
        return divide(self.expected, self.weight)


@dataclass(frozen=True)
class MomentCells(Cells):
    """Cells with the second moments that standard errors need."""

    ww: Floats
    aw: Floats
    aa: Floats

    def squares(self, on_actual: Any, on_weight: Any) -> Floats:
        """Return Σ(α·a + β·w)² over the rows of each cell, where α is `on_actual` and β is `on_weight`."""
        return np.maximum(on_actual**2 * self.aa + 2 * on_actual * on_weight * self.aw + on_weight**2 * self.ww, 0)

    def opposite(self) -> Self:
        """Return the cells of the other outcome, with the moments of w − a in place of those of a."""
        return replace(super().opposite(), aw=self.ww - self.aw, aa=self.squares(-1, 1))

    def as_bands(self, variance: Callable[[Floats], Floats]) -> "BandCells":
        """Convert to `BandCells`, which can be merged across predictions.

        The rows of a cell share one rate m, so Σe² = m²·Σw² and Σa·e = m·Σa·w.
        """
        return BandCells(
            rows=self.rows,
            weight=self.weight,
            actual=self.actual,
            expected=self.expected,
            ee=self.ww * self.rate**2,
            ae=self.aw * self.rate,
            aa=self.aa,
            spread=self.weight * variance(self.rate),
            challenger_expected=self.expected,
        )

    def mean_and_error(self, on_actual: Any, on_weight: Any) -> tuple[float, float]:
        """Return the weighted mean C of d = α·y + β, and its standard error √Σw²(d − C)² / W."""
        total_weight = self.weight.sum()
        mean = (on_actual * self.actual + on_weight * self.weight).sum() / total_weight
        return float(mean), float(np.sqrt(self.squares(on_actual, on_weight - mean).sum()) / total_weight)


@dataclass(frozen=True)
class RateCells(MomentCells):
    """Cells in ascending order of prediction. `key` is the grid point of the lowest prediction in each."""

    key: Ints

    def merged(self, starts: Ints) -> Self:
        """Sum each run of neighbouring cells into one, which keeps the key of its first cell."""
        return replace(super().merged(starts), key=self.key[starts])

    def opposite(self) -> Self:
        """Return the cells of the other outcome, reversed so that its predictions ascend."""
        cells = super().opposite()[::-1]
        return replace(cells, key=grid_key(np.log(cells.rate)))

    def coarsened(self, groups: int) -> Self:
        """Merge neighbours into at most `groups` cells of about equal weight."""
        return self if len(self) <= groups else self.merged(_equal_weight_starts(self.weight, groups))

    def showable(self, groups: int) -> Self:
        """Merge neighbours as `coarsened` does, but with enough policies in each cell to show it."""
        return self.merged(showable_starts(self.weight, self.rows, groups))

    def scaled(self, factor: float) -> Self:
        """Return the cells with every prediction multiplied by `factor`."""
        return replace(self, expected=self.expected * factor, key=self.key + round(np.log(factor) / GRID_STEP))

    def stretched(self, factor: float) -> Self:
        """Return the cells with every weight multiplied by `factor`, so more is expected at the same predictions."""
        powers = {"weight": 1, "expected": 1, "aw": 1, "ww": 2}
        return replace(self, **{name: getattr(self, name) * factor**power for name, power in powers.items()})

    @classmethod
    def pooled(cls, parts: Sequence[Self]) -> Self:
        """Pool several periods' cells, summing those at the same grid point."""
        cells = cls.joined(parts)
        lowest = cells.key.min() if len(cells) else 0
        # The grid has few points, so marking those that are filled is much quicker than sorting the cells.
        is_filled = np.bincount(points := cells.key - lowest) > 0
        keys = np.flatnonzero(is_filled) + lowest
        return replace(cells.grouped((np.cumsum(is_filled) - 1).take(points), len(keys)), key=keys)


@dataclass(frozen=True)
class PairCells(MomentCells):
    """Cells by the ratio of the challenger's prediction to the champion's, and coarsely by the champion's."""

    challenger_expected: Floats
    """The sum of weight times the challenger's prediction."""

    def scaled(self, factor: float) -> Self:
        """Return the cells with both models' predictions multiplied by `factor`."""
        return replace(self, expected=self.expected * factor, challenger_expected=self.challenger_expected * factor)


@dataclass(frozen=True)
class BandCells(Cells):
    """Cells whose rows differ in prediction, such as a feature's bands. Products are of whole policies."""

    ee: Floats
    ae: Floats
    aa: Floats
    spread: Floats
    """The variance of the actual under the model, before the dispersion: Σw·m^p, or Σw·m(1 − m)."""
    challenger_expected: Floats

    def scaled(self, factor: float, power: float) -> Self:
        """Return the cells with every prediction multiplied by `factor`, for a variance of the given power."""
        return type(self)(
            rows=self.rows,
            weight=self.weight,
            actual=self.actual,
            expected=self.expected * factor,
            ee=self.ee * factor**2,
            ae=self.ae * factor,
            aa=self.aa,
            spread=self.spread * factor**power,
            challenger_expected=self.challenger_expected * factor,
        )

    def opposite(self) -> Self:
        """Return the cells of the other outcome.

        A residual only changes its sign, so the products are those of like policies with the same residuals.
        """
        cells = super().opposite()
        actual, expected, per_row = cells.actual, cells.expected, divide(1, self.rows)
        squares = self.residual_variance + actual**2 * per_row
        return replace(cells, ee=expected**2 * per_row, ae=actual * expected * per_row, aa=squares)

    @cached_property
    def ratio(self) -> Floats:
        """The A/E of each cell, Σa / Σe."""
        return divide(self.actual, self.expected)

    @cached_property
    def residual_variance(self) -> Floats:
        """The sum of squared residuals in each cell, Σ(a − r·e)², where r is the cell's own A/E."""
        return np.maximum(self.aa - 2 * self.ratio * self.ae + self.ratio**2 * self.ee, 0)


@dataclass(frozen=True)
class Observations:
    """The figures of each row, for the two methods that cells cannot serve: pinball loss and Newey-West errors."""

    weight: Floats
    actual: Floats
    rate: Floats
    time: Floats
