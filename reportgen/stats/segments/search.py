"""The search for the one segment, and the one window of periods, in which A/E has most clearly changed.

It is a greedy search over likelihood-ratio tests, with a weighted Bonferroni correction for every segment and window
that it could have chosen. The method is this project's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from math import comb, log

import numpy as np
from scipy.special import gammaln, log_ndtr

from reportgen.stats.cells import TIE_PLACES, Floats, divide
from reportgen.stats.segments.history import SegmentHistory, change_z
from reportgen.stats.segments.joint import Flags, SegmentConditions

MOST_CONDITIONS = 3
LARGEST_SHARE = 0.6
"""The largest share of expected claims that a segment may hold. More than this is the book, and no segment."""
FEWEST_CLAIMS = 5.0
PLAINNESS = 4.0
"""The deviance that a further condition must gain, beyond the price of searching for it."""
STARTS, FAINTEST_START = 3, 3.0
"""Segments grow from this many features' best conditions, where those reach this z-score and half the best's."""


@cache
def _runs(ordered: int, groups: int) -> Flags:
    """Return a row of flags by code for each run of ordered groups, and for each other group alone."""
    codes = np.arange(groups + 1)
    spans = [(first, last) for first in range(groups) for last in range(first, max(ordered, first + 1))]
    return np.array([(codes >= first) & (codes <= last) for first, last in spans])


def best_condition(
    margin: Floats, whole: Floats, windows: Flags, ordered: int, bands: int
) -> tuple[tuple[int, ...], int, float, float]:
    """Return the groups and the window that stand out most, their z-score, and the log of the number of such choices.

    `margin` is by period and code. `bands` is the number that the feature had before any were grouped.
    """
    groups = margin.shape[-1] - 1
    if ordered:
        members = _runs(ordered, groups)
        log_choices = np.full(len(members), log(bands * (bands + 1) / 2))
    else:
        # The best set of levels is nearly always those that have moved furthest one way.
        z_alone = change_z(margin[..., :groups], whole, windows)
        window = int(np.abs(z_alone).max(axis=1).argmax())
        ranks = np.argsort(np.argsort(_changes_in_ratio(margin[..., :groups], windows[window]), kind="stable"))
        lowest = ranks < np.arange(1, groups)[:, None]
        members = np.pad(np.vstack([np.eye(groups, dtype=bool), lowest, ~lowest]), ((0, 0), (0, 1)))
        log_choices = _log_set_count(bands, members.sum(axis=1))
    _, expected, variance = np.einsum("stg,mg->sm", margin, members.astype(float))
    is_eligible = (expected <= LARGEST_SHARE * whole[1].sum()) & (divide(expected**2, variance) >= FEWEST_CLAIMS)
    z = np.zeros((len(windows), len(members)))
    z[:, is_eligible] = change_z(margin, whole, windows, members=members[is_eligible])
    scores = np.round(z**2 - 2 * log_choices, TIE_PLACES)
    window, best = map(int, np.unravel_index(scores.argmax(), z.shape))
    return tuple(np.flatnonzero(members[best]).tolist()), window, float(z[window, best]), float(log_choices[best])


def _changes_in_ratio(margin: Floats, window: Flags) -> Floats:
    """Return each group's A/E in the window over its A/E outside it, with one typical claim added to every sum."""
    actual, expected, _ = margin[:, window].sum(axis=1)
    other_actual, other_expected, other_variance = margin[:, ~window].sum(axis=1)
    claim = divide(other_variance.sum(), other_expected.sum(), 1.0)
    return (actual + claim) / (expected + claim) * (other_expected + claim) / np.maximum(other_actual + claim, claim)


def _log_set_count(bands: int, size: Floats) -> Floats:
    """Return ln((bands − 1)·C(bands, size)), the Bonferroni count for a set of `size` levels.

    Each size of set has an equal part of the chance of a false alarm, which its sets share.
    """
    return log(max(bands - 1, 1)) + gammaln(bands + 1) - gammaln(size + 1) - gammaln(bands - size + 1)


@dataclass(frozen=True)
class Candidate:
    """A segment, with the window in which it stands out and its z-score there."""

    segment: SegmentConditions
    window: int
    z: float
    log_tests: float
    """The log of the number of segments and windows that share its part of the chance of a false alarm."""

    @property
    def score(self) -> float:
        """The deviance that the segment gains, less the price of searching for it and of each condition."""
        return round(self.z**2 - 2 * self.log_tests - PLAINNESS * len(self.segment), TIE_PLACES)

    def p_value(self, inflation: float = 1.0) -> float:
        """Return the p-value corrected for the whole search, with the variance taken as `inflation` times as large."""
        return float(np.exp(min(log(2) + log_ndtr(-abs(self.z) / inflation**0.5) + self.log_tests, 0)))


@dataclass(frozen=True)
class Search:
    """A search of one history's segments, over the given windows of periods."""

    history: SegmentHistory
    windows: Flags
    features: int
    """The number of all the spec's features, since the axes were chosen from them by the same claims."""

    @cached_property
    def _narrowings(self) -> dict[tuple[SegmentConditions, int], Candidate]:
        """The results of `_narrowed` so far."""
        return {}

    def _bands(self, axis: int) -> int:
        return sum(map(len, self.history.axes[axis].groups))

    def _log_tests(self, segment: SegmentConditions) -> float:
        """Return the log of the number of segments and windows that share this one's chance of a false alarm."""
        total = log(len(self.windows) * MOST_CONDITIONS * comb(self.features, len(segment)))
        for axis, groups in segment:
            joint_axis, bands = self.history.axes[axis], self._bands(axis)
            size = np.array(len(joint_axis.bands(groups)))
            total += log(bands * (bands + 1) / 2) if joint_axis.ordered else float(_log_set_count(bands, size))
        return total

    def _narrowed(self, segment: SegmentConditions, axis: int) -> Candidate:
        """Return the best candidate that one more condition, on this axis, makes of a segment."""
        if (segment, axis) not in self._narrowings:
            self._narrowings[segment, axis] = self._best_on(segment, axis)
        return self._narrowings[segment, axis]

    def _best_on(self, segment: SegmentConditions, axis: int) -> Candidate:
        margin, ordered = self.history.margin(segment, axis), self.history.axes[axis].ordered
        groups, window, z, _ = best_condition(margin, self.history.whole, self.windows, ordered, self._bands(axis))
        narrower = tuple(sorted((*segment, (axis, groups))))
        return Candidate(narrower, window, z, self._log_tests(narrower))

    def scored(self, segment: SegmentConditions) -> Candidate:
        """Return the candidate of a segment as it stands, in its best window."""
        z = change_z(self.history.sums(segment), self.history.whole, self.windows)[:, 0]
        window = int(np.round(np.abs(z), TIE_PLACES).argmax())
        return Candidate(segment, window, float(z[window]), self._log_tests(segment))

    def improved(self, candidate: Candidate, most: int = MOST_CONDITIONS) -> Candidate:
        """Add, drop or change one condition at a time, for as long as that raises the score."""
        while True:
            segment = candidate.segment
            wider = [segment[:dropped] + segment[dropped + 1 :] for dropped in range(len(segment))]
            options = [candidate, *(self.scored(wider_segment) for wider_segment in wider if wider_segment)]
            options += [self._narrowed(kept, axis) for kept, (axis, _) in zip(wider, segment, strict=True)]
            unused_axes = sorted(set(range(len(self.history.axes))) - {axis for axis, _ in segment})
            # A full segment can still trade a condition for one on a feature that it was standing in for.
            extendable = [segment] if len(segment) < most else [kept for kept in wider if kept]
            for kept in extendable:
                options += [self._narrowed(kept, axis) for axis in unused_axes]
            if (best := best_of(options)) is candidate:
                return candidate
            candidate = best

    def single_conditions(self) -> list[Candidate]:
        """Return the best segment of one condition on each axis."""
        return [self._narrowed((), axis) for axis in range(len(self.history.axes))]

    def best(self) -> Candidate | None:
        """Return the best segment that grows from a single condition, or None where none gives a lead."""
        singles = sorted(self.single_conditions(), key=lambda candidate: -candidate.score)
        faintest = max(FAINTEST_START, abs(singles[0].z) / 2)
        grown = [self.improved(start) for start in singles[:STARTS] if abs(start.z) >= faintest]
        return best_of(grown) if grown else None


def best_of(candidates: Sequence[Candidate]) -> Candidate:
    """Return the first of the candidates that have the highest score."""
    return max(candidates, key=lambda candidate: candidate.score)
