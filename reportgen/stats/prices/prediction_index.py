"""How far a period's predictions have moved from the reference's, beyond what its mix of business explains.

A main-effects fit gives each band an effect b on ln m. With s for a band's share of the weight, mix alone moves the
mean of ln m by Σ (s − s_reference)·b. The index is the actual move less that, as in a hedonic price index. It needs no
claims. Mix in a feature that is not listed cannot be told from a change of price, and is in the index too.
This use of such an index, and the rules for what is a clear move, are this project's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import hypot, log, sqrt

import numpy as np

from reportgen.stats.cells import GRID_STEP, Floats, Ints, RateCells
from reportgen.stats.losses import Bernoulli, Loss
from reportgen.stats.sample import Sample
from reportgen.stats.segments.effects import TwoWaySums

CLEAR = 3.0
"""The number of standard errors from which a move is more than the chance of which policies were written."""
SMALLEST_MOVE = 0.015
"""The smallest move that counts, in logs. Mix within a band can move predictions by this much."""
POLICIES_A_BAND = 2
"""The number of policies for each parameter below which a fit says nothing of the model."""
_NEWTON_STEPS = 6


@dataclass(frozen=True)
class PredictionIndex:
    """One period's predictions against the reference's, net of mix. All are logarithms, and zero is no move."""

    shift: float = 0.0
    """The move in the typical prediction or, for a probability, in its odds."""
    level: float = 0.0
    """The move in expected claims. It differs from `shift` where high and low risks were repriced unequally."""
    error: float = 0.0
    """The period's own standard error, of `shift` or of `level`."""
    spread: float = 0.0
    """The move in the standard deviation of ln m, or of the log odds. A recalibration by a power b gives ln b."""
    spread_error: float = 0.0


def clear_move(move: float, error: float) -> float:
    """Return the move, or zero where chance or mix within bands could explain it."""
    return move if abs(move) > max(CLEAR * error, SMALLEST_MOVE) else 0.0


@dataclass(frozen=True)
class MixModel:
    """The effect of each rating factor's bands on ln m, with all their bands end to end."""

    features: Ints
    """The index of each band's feature."""
    effects: Floats
    unexplained: float
    """The share of the variance of ln m that the bands leave."""

    @classmethod
    def of(cls, fits: Sequence[TwoWaySums]) -> "MixModel":
        """Take the first usable fit. A band that is empty in it, such as a new level, takes a later fit's effect."""
        usable = [fit for fit in fits if fit.policies > POLICIES_A_BAND * fit.freedom and fit.log_variance > 0]
        if not usable:
            return cls(np.zeros(0, np.int64), np.zeros(0), 1.0)
        first, last = usable[0], usable[-1]
        explained = first.covariances(first.effects).sum() / first.log_variance
        unexplained = (1 - explained) * first.policies / (first.policies - first.freedom)
        effects = np.where(first.shares > 0, first.effects, last.effects * (last.shares > 0))
        return cls(first.owner, effects, float(np.clip(unexplained, 0, 1)))

    def moments(self, sample: Sample) -> Floats:
        """Return what a sample's mix gives, each summed over features: ⟨b⟩, ln⟨exp b⟩ and the variance of b."""
        moments = np.zeros(3)
        for feature in np.unique(self.features):
            effects, shares = self.effects[self.features == feature], sample.bands[feature].weight / sample.weight
            mean = (shares * effects).sum()
            moments += mean, log((shares * np.exp(effects)).sum()), (shares * (effects - mean) ** 2).sum()
        return moments


def prediction_index(period: Sample, reference: Sample, mix: MixModel, loss: Loss) -> PredictionIndex:
    """Return the period's index, whose shift is Δ⟨ln m⟩ − Σ (s − s_reference)·b. It is zero if a sample is empty."""
    if not (period.weight and reference.weight):
        return PredictionIndex()
    reference_rates, period_rates = reference.rates, period.rates
    mix_mean, mix_level, mix_variance = mix.moments(period) - mix.moments(reference)
    old_mean, old_variance = _moments(reference_rates, np.log(reference_rates.rate))
    new_mean, new_variance = _moments(period_rates, np.log(period_rates.rate))
    effective_policies = period.weight**2 / max(float(period_rates.ww.sum()), 1e-30)
    shift = new_mean - old_mean - mix_mean
    error = sqrt(mix.unexplained * new_variance / effective_policies) + GRID_STEP
    level = log(period.expected / period.weight * reference.weight / reference.expected) - mix_level
    # ln⟨exp b⟩ takes the features to be independent, so a small difference from the shift is no evidence.
    level = shift + clear_move(level - shift, error)
    variance_by_mix = max(1 + mix_variance / old_variance, 0.1) if old_variance > GRID_STEP**2 else 1.0
    if isinstance(loss, Bernoulli):
        shift = level = _shift_in_log_odds(period_rates, old_mean + mix_mean, loss)
        error /= 1 - period.expected / period.weight
        old_variance, new_variance = (
            _moments(cells, loss.link(cells.rate))[1] for cells in (reference_rates, period_rates)
        )
    spread = log((new_variance + GRID_STEP**2) / (old_variance * variance_by_mix + GRID_STEP**2)) / 2
    return PredictionIndex(float(shift), float(level), error, spread, sqrt(0.5 / effective_policies))


def _moments(cells: RateCells, values: Floats) -> tuple[float, float]:
    """Return the weighted mean and variance of a value that each cell has."""
    mean = float(np.average(values, weights=cells.weight))
    return mean, float(np.average((values - mean) ** 2, weights=cells.weight))


def _shift_in_log_odds(cells: RateCells, mean_log: float, loss: Bernoulli) -> float:
    """Return what must be taken from every log odds to bring the mean of ln m to `mean_log`, by Newton's method."""
    log_odds, shift = loss.link(cells.rate), 0.0
    for _ in range(_NEWTON_STEPS):
        rate = loss.unlink(log_odds - shift)
        gap, slope = (np.average(values, weights=cells.weight) for values in (np.log(rate) - mean_log, 1 - rate))
        shift += float(np.clip(gap / slope, -1, 1))
    return shift


@dataclass(frozen=True)
class PriceSteps:
    """A run of periods' index, parted into what recurs every year and what was changed once."""

    levels: Floats
    """The sum of the one-off changes from the first period to each period, in logs."""
    yearly_trend: float
    """The sum over a year of the recurring moves, such as the model's own trend and season, in logs."""

    @classmethod
    def of(cls, periods: Sequence[int | None], indices: Sequence[PredictionIndex], per_year: int) -> "PriceSteps":
        """Take the recurring moves out of the indices, and read what is left as steps.

        `periods` are in order, and are counted from year 0. A baseline has None.
        """
        levels, errors = np.array([(index.level, index.error) for index in indices]).T
        if not _as_steps(levels, errors).any():
            return cls(np.zeros(len(levels)), 0.0)
        recurring = _recurring_moves(periods, levels, errors, per_year)
        by_season, yearly = recurring.cumsum(), float(recurring.sum())
        dated = [period for period in periods if period is not None]
        known = [dated[0] if period is None else period for period in periods]
        scheduled = np.array([period // per_year * yearly + by_season[period % per_year] for period in known])
        return cls(_as_steps(levels - scheduled, errors), yearly)


def _recurring_moves(periods: Sequence[int | None], levels: Floats, errors: Floats, per_year: int) -> Floats:
    """Return the move into each season that is seen in every year, and in two at least."""
    moves: list[list[tuple[float, float]]] = [[] for _ in range(per_year)]
    for index, (earlier, period) in enumerate(pairwise(periods)):
        if period is not None and earlier == period - 1:
            both = slice(index, index + 2)
            moves[period % per_year].append((np.diff(levels[both])[0], hypot(*errors[both])))

    def recurring(seen: list[tuple[float, float]]) -> float:
        always_rises = all(move > error for move, error in seen)
        always_falls = all(-move > error for move, error in seen)
        if len(seen) < 2 or not (always_rises or always_falls):
            return 0.0
        # The lower median, since a change of price may have come on top of it in some years.
        return sorted((move for move, _ in seen), key=abs)[(len(seen) - 1) // 2]

    return np.array(list(map(recurring, moves)))


def _as_steps(levels: Floats, errors: Floats) -> Floats:
    """Return each level as the mean of its run, less the first run's. A clear move begins a new run."""
    steps, start = np.zeros(len(levels)), 0
    for index in range(len(levels)):
        run = slice(start, index)
        if index > start:
            error = hypot(errors[index], errors[run].mean() / sqrt(index - start))
            if clear_move(levels[index] - levels[run].mean(), error):
                start = index
        steps[start : index + 1] = levels[start : index + 1].mean()
    return steps - steps[0]
