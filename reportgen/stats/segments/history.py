"""A run of periods' joint cells, each at its own level, and the test of a segment's change within it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import xlogy

from reportgen.stats.cells import Floats, Ints, divide
from reportgen.stats.level.actual_to_expected import Noise
from reportgen.stats.segments.joint import Axis, Flags, JointCells, SegmentConditions

_FITTING_ROUNDS = 60
_TINY = 1e-12


def change_z(
    inside: Floats, whole: Floats, windows: Flags, others: Flags | None = None, members: Flags | None = None
) -> Floats:
    """Return the signed root of the deviance gained by letting a segment's relativity differ in a window of periods.

    `inside` is actual, expected and variance, by period and by segment; `whole` is the book's, by period. The answer
    is by window and by segment. `others` are the periods to compare with, if not all the rest. A segment that those
    lack is taken to have been priced rightly there. With `members`, `inside` is by group, and each row of `members`
    marks the groups of one segment.

    This is a likelihood-ratio test on a 2 × 2 table. Let 1 mark the window and 0 the other periods. The segment has a
    claims of the book's n, and e expected. At a relativity ρ it should have m = n·ρ·o / (1 + ρ·o), where
    o = e / (n − e). The deviance is 2·Σ observed·ln(observed / fitted) at the one ρ that fits both sides, and it is
    divided by the dispersion, which comes from the variances v of the segment and w of the book.
    """
    sides = [side.astype(float) for side in (windows, ~windows if others is None else others)]
    # In the subscripts, w is the window, t the period, s the figure, g the group and m the segment.
    by_period = np.ascontiguousarray(inside.swapaxes(1, 2))
    sums = [np.einsum("wt,sgt->swg", side, by_period) for side in sides]
    if members is not None:
        # Groups are joined last, since there are far fewer of them than segments to sum over a long history.
        sums = [np.einsum("swg,gm->swm", by_group, members.T.astype(float, order="C")) for by_group in sums]
    (a1, e1, v1), (a0, e0, v0) = sums
    (n1, _, w1), (n0, _, w0) = (np.einsum("wt,st->sw", side, whole)[..., None] for side in sides)
    a1, a0 = np.clip(a1, 0, n1), np.clip(a0, 0, n0)
    odds1, odds0 = e1 / np.maximum(n1 - e1, _TINY), e0 / np.maximum(n0 - e0, _TINY)

    # The ρ at which m1 + m0 = a1 + a0 solves quadratic·ρ² + linear·ρ = claims.
    claims = a1 + a0
    linear = odds1 * (n1 - claims) + odds0 * (n0 - claims)
    quadratic = odds1 * odds0 * (n1 + n0 - claims)
    discriminant = np.maximum(linear**2 + 4 * quadratic * claims, 0)
    relativity = np.where(e0 > 0, 2 * claims / np.maximum(linear + np.sqrt(discriminant), _TINY), 1)
    odds1, odds0 = relativity * odds1, relativity * odds0
    m1, m0 = n1 * odds1 / (1 + odds1), n0 * odds0 / (1 + odds0)

    table = ((a1, m1), (a0, m0), (n1 - a1, n1 - m1), (n0 - a0, n0 - m0))
    deviance = 2 * sum(_deviance_term(observed, fitted) for observed, fitted in table)
    expected, rest = np.maximum(e1 + e0, _TINY), np.maximum(n1 + n0 - e1 - e0, _TINY)
    dispersion = (rest * (v1 + v0) / expected + expected * (w1 + w0 - v1 - v0) / rest) / (expected + rest)
    z = np.sign(a1 - m1) * np.sqrt(np.maximum(deviance, 0) / np.maximum(dispersion, _TINY))
    return np.where((e1 > 0) & (n1 - e1 > 1e-9 * n1), z, 0)


def _deviance_term(observed: Floats, fitted: Floats) -> Floats:
    """Return observed·ln(observed / fitted), or 0 where nothing is observed. `xlogy` takes twice as long."""
    return observed * np.log(np.maximum(observed / np.maximum(fitted, _TINY), np.finfo(float).tiny))


@dataclass(frozen=True)
class Term:
    """A segment, with a relativity for each of its epochs. An epoch is a set of periods that share one."""

    segment: SegmentConditions
    epochs: Ints
    """The epoch of each period. In a period whose epoch is −1, the segment is like the rest."""
    is_lasting: bool = False
    p_value: float = 1.0

    @property
    def is_corrected(self) -> bool:
        """Whether a rating table has a row for it."""
        return self.is_lasting


@dataclass(frozen=True)
class Fit:
    """Terms fitted together. An atom is the set of cells that lie in the same segments, with a bit for each."""

    atoms: Sequence[Ints]
    """The atom of each cell, for each period."""
    actual: Floats
    """The actual by period and atom."""
    fitted: Floats
    """The fitted claims by period and atom."""
    factors: Floats
    """The relativities by term and period."""

    def multipliers(self, term_indexes: Sequence[int]) -> Floats:
        """Return the product of some terms' factors, by period and atom."""
        product = np.ones_like(self.fitted)
        for term_index in term_indexes:
            product[:, self.holds(term_index)] *= self.factors[term_index][:, None]
        return product

    def holds(self, term_index: int) -> Flags:
        """Return which atoms lie in a term's segment."""
        return ((np.arange(self.fitted.shape[1]) >> term_index) & 1).astype(bool)

    @property
    def deviance(self) -> float:
        """The Poisson deviance up to a constant, −2·Σa·ln(fitted)."""
        return float(-2 * xlogy(np.maximum(self.actual, 0), np.maximum(self.fitted, _TINY)).sum())


@dataclass(frozen=True)
class SegmentHistory:
    """The joint cells of the reference's periods and of those judged since, oldest first."""

    periods: Sequence[JointCells]
    noise: Noise
    tilt_within: Floats | float = 0.0
    """The part of each period's tilt that `JointCells.tilt` misses, since predictions differ within a cell too."""

    @property
    def axes(self) -> Sequence[Axis]:
        """The features of the joint cells, which are the same in every period."""
        return self.periods[0].axes

    @cached_property
    def _scales(self) -> Floats:
        """The factors that bring actual, expected and spread to each period's own level, and spread to a variance."""
        actual, expected, _ = np.array([period.totals for period in self.periods]).T
        level = actual / expected
        return np.array([np.ones(len(level)), level, self.noise.dispersion * level**self.noise.power])

    @cached_property
    def whole(self) -> Floats:
        """The book's actual, expected at its own level, and variance, by period."""
        return np.array([period.totals for period in self.periods]).T * self._scales

    def margin(self, segment: SegmentConditions, axis: int) -> Floats:
        """Return the actual, expected and variance within a segment, by period and by the codes of one axis."""
        return np.stack([period.margins(segment)[axis] for period in self.periods], axis=1) * self._scales[..., None]

    def sums(self, segment: SegmentConditions) -> Floats:
        """Return the actual, expected and variance of a whole segment, by period, as one column."""
        axis, groups = segment[-1]
        return self.margin(segment[:-1], axis)[..., list(groups)].sum(axis=-1, keepdims=True)

    def slope_z(self, windows: Flags) -> Floats:
        """Return each window's z-score for the slope of claims on ln m differing from that in the other periods."""
        tilts = np.array([period.tilt for period in self.periods]) + self.tilt_within
        by_period = tilts.T * self._scales

        def slope_and_variance(periods: Flags) -> tuple[Floats, Floats]:
            score, information, score_variance = ((periods * values).sum(axis=1) for values in by_period)
            return divide(score, information), divide(score_variance, information**2)

        slope, variance = slope_and_variance(windows)
        other_slope, other_variance = slope_and_variance(~windows)
        return divide(slope - other_slope, np.sqrt(np.maximum(variance + other_variance, 0)))

    def tilted(self, window: Flags) -> list[Floats]:
        """Return the factors on each period's cells that fit one slope in the window, and another outside it."""
        factors, history = [np.ones(len(period.cells)) for period in self.periods], self
        for _ in range(3):
            score, information, _ = np.array([period.tilt for period in history.periods]).T * history._scales
            slopes = np.where(
                window, *(divide(score[side].sum(), information[side].sum()) for side in (window, ~window))
            )
            for cell_factors, slope, period in zip(factors, np.clip(slopes, -1, 1), self.periods, strict=True):
                cell_factors *= np.exp(slope * (period.log_rate - period.log_rate.mean()))
            history = self.times(factors)
        return factors

    def times(self, factors: Sequence[Floats]) -> "SegmentHistory":
        """Return the history with each cell's predictions multiplied by its factor."""
        pairs = zip(self.periods, factors, strict=True)
        return replace(self, periods=[period.times(cell_factors, self.noise.power) for period, cell_factors in pairs])

    def fit(self, terms: Sequence[Term]) -> Fit:
        """Fit each period's level and each term's relativities, by the method of marginal totals (Bailey, 1963).

        Each factor in turn is multiplied by the actual over the fitted claims of the cells to which it applies.
        """
        atom_count = 1 << len(terms)
        atoms = []
        actual, fitted = np.zeros((2, len(self.periods), atom_count))
        for period_index, period in enumerate(self.periods):
            cell_atoms = np.zeros(len(period.cells), np.int64)
            for term_index, term in enumerate(terms):
                cell_atoms += period.inside(term.segment) * (1 << term_index)
            atoms.append(cell_atoms)
            actual[period_index] = np.bincount(cell_atoms, period.cells.actual, atom_count)
            fitted[period_index] = np.bincount(cell_atoms, period.cells.expected, atom_count)
        # The loop below updates `fitted` and the factors in place.
        fit = Fit(atoms, actual, fitted, np.ones((len(terms), len(atoms))))
        for _ in range(_FITTING_ROUNDS):
            for term_index, term in enumerate(terms):
                fitted *= (actual.sum(axis=1) / fitted.sum(axis=1))[:, None]
                in_segment, epoch_codes = fit.holds(term_index), term.epochs + 1
                epoch_actual = np.bincount(epoch_codes, actual[:, in_segment].sum(axis=1))
                epoch_fitted = np.bincount(epoch_codes, fitted[:, in_segment].sum(axis=1))
                epoch_ratios = divide(np.maximum(epoch_actual, 0), epoch_fitted, 1.0)
                step = np.where(term.epochs >= 0, epoch_ratios[epoch_codes], 1)
                # A segment without a claim keeps a relativity above zero.
                step = np.clip(fit.factors[term_index] * step, 0.01, 100) / fit.factors[term_index]
                fit.factors[term_index] *= step
                fitted[:, in_segment] *= step[:, None]
        fitted *= (actual.sum(axis=1) / fitted.sum(axis=1))[:, None]
        return fit

    def without(self, terms: Sequence[Term], kept: int | None = None) -> "SegmentHistory":
        """Return the history with its predictions corrected for the terms, except the one at the index `kept`."""
        if not (corrected := [index for index in range(len(terms)) if index != kept]):
            return self
        fit = self.fit(terms)
        return self.times(
            [by_atom[atoms] for by_atom, atoms in zip(fit.multipliers(corrected), fit.atoms, strict=True)]
        )
