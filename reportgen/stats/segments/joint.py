"""Cells by the bands of several features at once, in which a segment of the book can be summed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.cells import BandCells, Floats

Flags = NDArray[np.bool_]
Condition = tuple[int, tuple[int, ...]]
"""An axis, and the groups on it that a policy may be in."""
SegmentConditions = tuple[Condition, ...]
"""The policies that meet every one of some conditions, which are in order of axis."""


@dataclass(frozen=True)
class BandContents:
    """The contents of a band, in terms that a rating engine can take: a range of numbers, or levels."""

    low: Mapping[str, float] = field(default_factory=dict)
    """The lower bound, under the key `from` or `above`. An open end has neither."""
    high: Mapping[str, float] = field(default_factory=dict)
    """The upper bound, under the key `to` or `below`."""
    levels: tuple[str, ...] = ()
    spellings: tuple[str | None, ...] = ()
    """Each way in which the extract may write those levels. None is a missing value."""
    low_edge: Mapping[str, float] = field(default_factory=dict)
    """The lower bound, with the room that the band leaves for a value that is rounded or indexed."""
    high_edge: Mapping[str, float] = field(default_factory=dict)
    """The upper bound, with the same room."""
    stands_apart: bool = False
    """Whether values between this band and its neighbours are in a band of their own."""


@dataclass(frozen=True)
class Axis:
    """One feature of the joint cells. The code after its last group is for bands that are too small to name."""

    feature: int
    groups: Sequence[tuple[int, ...]]
    """The feature's bands in each group."""
    ordered: int
    """The number of leading groups that are in order."""
    scopes: Mapping[int, BandContents] = field(default_factory=dict)
    """The contents of each band. One that cannot be written down, such as that of rare levels, has no entry."""
    is_date: bool = False
    codes: tuple[float, ...] = ()
    """Numbers such as −999, which lie in no range."""

    @property
    def width(self) -> int:
        """The number of codes on the axis: one for each group, and one for the small bands."""
        return len(self.groups) + 1

    def complement(self, groups: Sequence[int]) -> tuple[int, ...]:
        """Return all the other groups, or none if they would not make one range."""
        rest = tuple(group for group in range(len(self.groups)) if group not in groups)
        is_run = not self.ordered or (rest[-1:] < (self.ordered,) and np.all(np.diff(rest) == 1))
        return rest if is_run else ()

    def bands(self, groups: Sequence[int]) -> list[int]:
        """Return the feature's bands that are in the given groups."""
        return sorted(band for group in groups for band in self.groups[group])


@dataclass(frozen=True)
class JointCells:
    """One period's filled cells. Many hold one policy, so they never go into a pack."""

    axes: Sequence[Axis]
    codes: NDArray[np.uint8]
    """Each cell's code on each axis, with a row for each axis and a column for each cell."""
    cells: BandCells
    log_rate: Floats
    """The logarithm of each cell's mean prediction, whatever has since been done to its expected."""

    def inside(self, segment: SegmentConditions) -> Flags:
        """Return which cells lie in the segment."""
        is_inside = np.ones(len(self.cells), bool)
        for axis, groups in segment:
            is_wanted = np.zeros(self.axes[axis].width, bool)
            is_wanted[list(groups)] = True
            is_inside &= is_wanted.take(self.codes[axis])
        return is_inside

    def on_first_axes(self, count: int) -> "JointCells":
        """Return the cells by only so many of the axes. Cells are in order of their codes, so neighbours are summed."""
        codes = self.codes[:count]
        starts = np.flatnonzero(np.append(True, (codes[:, 1:] != codes[:, :-1]).any(axis=0)))
        cells = self.cells.merged(starts)
        return JointCells(self.axes[:count], codes[:, starts], cells, np.log(cells.rate))

    @cached_property
    def totals(self) -> Floats:
        """The total actual, expected and spread."""
        return np.array([self.cells.actual.sum(), self.cells.expected.sum(), self.cells.spread.sum()])

    @cached_property
    def _margins(self) -> dict[SegmentConditions, list[Floats]]:
        """The margins that have been summed so far, by segment."""
        return {}

    def margins(self, segment: SegmentConditions) -> list[Floats]:
        """Return, for each axis, the actual, expected and spread of each of its codes within a segment."""
        if segment in self._margins:
            return self._margins[segment]
        chosen = np.flatnonzero(self.inside(segment)) if segment else slice(None)
        actual, expected, spread = self.cells.actual[chosen], self.cells.expected[chosen], self.cells.spread[chosen]
        # Most cells have no claim, and for counts the spread is the expected. Both save work in the search.
        with_claims, spread_is_expected = np.flatnonzero(actual), np.array_equal(expected, spread)
        margins = []
        for axis, axis_codes in zip(self.axes, self.codes, strict=True):
            codes = axis_codes[chosen].astype(np.intp)
            actual_sums = np.bincount(codes[with_claims], actual[with_claims], axis.width)
            expected_sums = np.bincount(codes, expected, axis.width)
            spread_sums = expected_sums if spread_is_expected else np.bincount(codes, spread, axis.width)
            margins.append(np.array([actual_sums, expected_sums, spread_sums], float))
        self._margins[segment] = margins
        return margins

    @cached_property
    def tilt(self) -> Floats:
        """The sums that test a slope in ln m: the score Σ(a − r·e)·d, the information Σe·d², and Σ spread·d².

        r is the period's A/E, and d is the distance of ln m from its mean.
        """
        cells, level = self.cells, self.totals[0] / self.totals[1]
        distance = self.log_rate - (cells.expected * self.log_rate).sum() / self.totals[1]
        score = ((cells.actual - level * cells.expected) * distance).sum()
        return np.array([score, (cells.expected * distance**2).sum(), (cells.spread * distance**2).sum()])

    @cached_property
    def opposite(self) -> "JointCells":
        """The cells of the other outcome, where there are only two."""
        cells = self.cells.opposite()
        return replace(self, cells=cells, log_rate=np.log(np.maximum(cells.rate, 1e-12)))

    def times(self, factors: Floats | float, power: float) -> "JointCells":
        """Return the cells with each one's predictions multiplied by its factor."""
        return replace(self, cells=self.cells.scaled(factors, power))  # type: ignore[arg-type]
