"""Bins for a number, fixed from the reference."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.cells import FEWEST_ROWS, Floats, Ints, showable_starts

FEW_VALUES = 12
QUANTILES = 10
STRAY_SHARE = 0.005
"""Values beyond the reference's range stay in the outer bins until they reach this share of the weight."""


@dataclass(frozen=True)
class NumberBins:
    """One bin for each of `points` if `exact`; otherwise a bin from each point up to the next.

    Three more follow: below the reference's range, above it (or any new value, if `exact`), and missing.
    """

    points: tuple[float, ...]
    top: float
    exact: bool = False

    @classmethod
    def of(cls, values: Floats, weight: Floats, rows: Floats) -> "NumberBins":
        """From the reference's distinct values, in ascending order."""
        if len(values) <= FEW_VALUES and (rows >= FEWEST_ROWS).sum() * 2 >= len(values):
            return cls(tuple(values.tolist()), float(values.max(initial=0)), exact=True)
        return cls(tuple(values[showable_starts(weight, rows, QUANTILES)].tolist()), float(values[-1]))

    @property
    def count(self) -> int:
        return len(self.points) + 3

    def assign(self, values: Floats) -> Ints:
        below, above, missing = range(len(self.points), self.count)
        # With so few points, counting comparisons is several times faster than a binary search.
        passed = np.zeros(len(values), np.uint8)
        for point in self.points:
            passed += (values >= point).view(np.uint8)
        bins = np.array([below, *range(len(self.points))]).take(passed)
        if self.exact:
            bins[np.array([*self.points, np.nan]).take(bins) != values] = above
        else:
            bins[values > self.top] = above
        bins[np.isnan(values)] = missing
        return bins

    def folding(self, weights: Floats, reference_rows: float) -> Ints:
        """The bin that each bin is shown in, given weights by period and bin."""
        target = np.arange(self.count)
        below, above = len(self.points), len(self.points) + 1
        if not self.exact:
            # One new row in n falls beyond a reference of n rows by chance alone.
            stray = np.clip(FEWEST_ROWS / max(reference_rows, 1), STRAY_SHARE, 0.1)
            small = (weights <= stray * weights.sum(axis=1, keepdims=True)).all(axis=0)
            target[below] = 0 if small[below] else below
            target[above] = below - 1 if small[above] else above
        return target
