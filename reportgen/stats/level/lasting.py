"""The lasting level of A/E, from a Bayesian structural time-series model with model averaging.

    ln A/E(t) = μ + season(t) + change(t) + variation(t) + one-off(t) + sampling error

The lasting level is μ + change(t). A change is a step, or a creep (a linear trend from some period on). Given each
part's standard deviation and the dates of any change, all of it is Gaussian. Every such model is solved exactly, and
is weighted by its prior and its marginal likelihood.

Scott and Varian (2014) describe models of this kind, and Hoeting, Madigan, Raftery and Volinsky (1999) the averaging.
The parts, their priors and the exact solution over a grid, in place of sampling, are this project's own.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.stats.cells import Floats, Ints

# Each prior maps a standard deviation, in logs, to its weight.
STANDING = {0.04: 0.8, 0.2: 0.2}
SEASON = {0.0: 0.3, 0.03: 0.25, 0.08: 0.3, 0.16: 0.15}
VARIATION = {0.007: 0.3, 0.015: 0.3, 0.03: 0.23, 0.06: 0.12, 0.12: 0.05}
YEARLY_VARIATION = {0.004: 0.5, 0.01: 0.4, 0.02: 0.085, 0.04: 0.012, 0.08: 0.003}
CHANGE = {0.15: 0.95, 0.6: 0.05}
"""The prior for the size of a change. A one-off's standard deviation is twice a change's."""
NO_CHANGE, ONE_CHANGE, TWO_STEPS, ONE_OFF = 0.5, 0.53, 0.02, 0.04
"""The prior weights of no change, of a step or a creep, of two steps, and of a one-off in each period."""
CREEP_IN_COUNTS, CREEP_IN_MONEY = 0.15, 0.40
"""The part of `ONE_CHANGE` that a creep has. Inflation is the usual way for amounts to move."""
SHORTEST_CREEP = 3
CREEP_YEARS = 2.0
"""The years that a creep takes to go as far as a step. It is carried forward, so a short one must not be steep."""
LONGEST_HISTORY = 48
"""The most periods that are used. Older ones say little of today's level, and the work grows as the square."""
FULLY_CREDIBLE = 30
"""The number of claims at which a period's own A/E is half of the point about which its logarithm is linearised."""
_NEGLIGIBLE = 1e-4
_PRECISION = 1e-12


class LevelReading(NamedTuple):
    """One period's ln(A/E). `period` is its index, or None for a baseline, which has no season."""

    period: int | None
    value: float
    error: float
    shared_error: float
    """The part of `error` that the period has in common with others, such as that of development."""
    is_reference: bool = False
    tail_error: float = 0.0
    """A further error, which moves all periods alike. It bears on the level, and hardly on a change in it."""
    account_errors: Floats | None = None
    """Each account's part of `error`, which it brings to every period in which it is on the book."""


@dataclass(frozen=True)
class Mixture:
    """A weighted sum of normal distributions."""

    weights: Floats
    means: Floats
    spreads: Floats

    @property
    def mean(self) -> float:
        """The mean of the mixture."""
        return float((self.weights * self.means).sum())

    def shifted(self, by: float) -> "Mixture":
        """Return the distribution of X + `by`."""
        return Mixture(self.weights, self.means + by, self.spreads)

    def below(self, value: float) -> float:
        """Return the probability P(X < `value`)."""
        return float(min((self.weights * ndtr((value - self.means) / self.spreads)).sum(), 1))

    def quantile(self, share: float) -> float:
        """Return the value that has the probability `share` below it."""
        # Importing SciPy's root finders would add a tenth to the time of a small assessment.
        low, high = (self.means - 8 * self.spreads).min(), (self.means + 8 * self.spreads).max()
        value = float((self.weights * (self.means + ndtri(share) * self.spreads)).sum())
        while high - low > _PRECISION:
            excess, density = self.below(value) - share, self._density(value)
            if abs(excess) < _PRECISION * density:
                return value - excess / density
            low, high = (value, high) if excess < 0 else (low, value)
            # Newton's step is taken if it stays well within the bracket. Otherwise the bracket is halved.
            value = value - excess / density if abs(excess) < density * (high - low) / 2 else float(low + high) / 2
        return value

    def _density(self, value: float) -> float:
        heights = np.exp(-(((value - self.means) / self.spreads) ** 2) / 2) / self.spreads
        return float((self.weights * heights).sum() / np.sqrt(2 * np.pi))


class LevelHistory:
    """The posterior of the model, given a run of readings.

    One model in the average is a grid point together with a hypothesis.

    - A grid point picks a standard deviation for μ, the seasons and the variation. That gives the readings y a
      covariance K.
    - A hypothesis picks three regressors, the columns of X: two changes and a one-off. Their coefficients β are normal
      about zero, with a diagonal covariance D for each size in `CHANGE`.

    So y = Xβ + ε, with ε ~ N(0, K). The posterior of β has the covariance P = (X′K⁻¹X + D⁻¹)⁻¹ and the mean P·X′K⁻¹y.

    For n readings there are 1 + 3n regressors to pick from. Number 0 is all zeros, and stands for none. Then come a
    one-off in each reading, a step at each reading, and a creep from each reading that reaches 1 at the last.
    """

    def __init__(self, readings: Sequence[LevelReading], per_year: int, *, is_money: bool = False) -> None:
        self.readings, self.per_year = list(readings[-LONGEST_HISTORY:]), per_year
        self._creep_prior = CREEP_IN_MONEY if is_money else CREEP_IN_COUNTS
        self.size = len(self.readings)
        self._values, sampling_variance = _linearised(self.readings)
        self._tail_errors = np.array([reading.tail_error for reading in self.readings])

        season_prior, variation_prior = (SEASON, VARIATION) if per_year > 1 else ({0.0: 1.0}, YEARLY_VARIATION)
        grid = np.array(list(product(STANDING.items(), season_prior.items(), variation_prior.items())))
        deviations, prior_weights = grid[:, :, 0], grid[:, :, 1]
        # From here on, the first axis of an array is the grid point.
        self._standing_variance, self._season_variance, self._variation_variance = deviations.T**2
        covariance = self._covariance(sampling_variance)
        self._precision: Floats = np.linalg.inv(covariance).astype(float)  # K⁻¹
        self._precision_regressors = self._regressor_sums(self._precision)  # K⁻¹X, for every regressor
        self._precision_values = (self._precision * self._values).sum(axis=2)  # K⁻¹y
        misfit = (self._precision_values * self._values).sum(axis=1)
        log_likelihood = -(np.linalg.slogdet(covariance)[1] + misfit) / 2
        self._weigh_models(log_likelihood + np.log(prior_weights).sum(axis=1))

    def _covariance(self, sampling_variance: Floats) -> Floats:
        """Return K at each grid point: the covariance of the readings, before any change or one-off."""
        shared = np.array([reading.shared_error for reading in self.readings])
        of_accounts = account_covariance(self.readings, self.readings)
        independent = np.maximum(sampling_variance - shared**2 - np.diag(of_accounts), sampling_variance / 100)
        sampling = np.diag(independent) + np.outer(shared, shared) + of_accounts
        correlations = np.array([self._season_correlations(reading.period) for reading in self.readings])
        seasons = self._season_variance[:, None, None] * correlations
        variation = self._variation_variance[:, None, None] * np.eye(self.size)
        covariance = sampling + self._standing_variance[:, None, None]
        covariance += np.outer(self._tail_errors, self._tail_errors)
        return covariance + (seasons + variation)

    @cached_property
    def _correlations_by_season(self) -> Floats:
        """The correlation of each season of the year with each reading's. A baseline has no season."""
        seasons = np.arange(self.per_year)
        by_lag = (seasons == 0).astype(float)
        if self.per_year > 4:
            # Neighbouring months are alike.
            by_lag += 2 * np.exp(-2 * np.sin(np.pi * seasons / self.per_year) ** 2)
        # Centring makes the seasons add up to zero over a year.
        by_lag = (by_lag - by_lag.mean()) / (by_lag[0] - by_lag.mean() or 1)
        lags = np.array([reading.period or 0 for reading in self.readings]) - seasons[:, None]
        return np.where([reading.period is None for reading in self.readings], 0.0, by_lag[lags % self.per_year])

    def _season_correlations(self, period: int | None) -> Floats:
        return np.zeros(self.size) if period is None else self._correlations_by_season[period % self.per_year]

    def _regressor_sums(self, values: Floats) -> Floats:
        """Return Σ regressor × value over the last axis, for every regressor. Steps and creeps are running sums."""
        steps = values[..., ::-1].cumsum(axis=-1)
        creeps = steps.cumsum(axis=-1) / np.arange(1, self.size + 1)
        return np.concatenate([np.zeros_like(values[..., :1]), values, steps[..., ::-1], creeps[..., ::-1]], axis=-1)

    def _hypotheses(self) -> tuple[Ints, Floats]:
        """Return each hypothesis's regressors (two changes and a one-off) and prior weight. Two steps come last."""
        size = self.size
        first_one_off, first_step, first_creep = 1, 1 + size, 1 + 2 * size
        starts = [index for index, reading in enumerate(self.readings) if index > 0 and not reading.is_reference]
        steps = [first_step + start for start in starts]
        # Inflation can run through the reference too.
        creep_starts = [0, *starts] if starts else []
        creeps = [first_creep + start for start in creep_starts if size - start >= SHORTEST_CREEP]

        step_prior = ONE_CHANGE - self._creep_prior if creeps else ONE_CHANGE
        changes = [(0, NO_CHANGE)]
        changes += [(creep, self._creep_prior / len(creeps)) for creep in creeps]
        changes += [(step, step_prior / len(steps)) for step in steps]
        one_offs = {0: 1.0}
        if self.per_year > 1:
            one_offs |= {first_one_off + index: ONE_OFF for index in range(size)}

        regressors, priors = [], []
        for (change, change_prior), one_off in product(changes, one_offs):
            regressors.append((change, 0, one_off))
            priors.append(change_prior * one_offs[one_off])
        # Beside two steps, a one-off is tried only in the last reading, which keeps the hypotheses few.
        step_pairs = list(combinations(steps, 2))
        for step_pair, one_off in product(step_pairs, sorted({0, max(one_offs)})):
            regressors.append((*step_pair, one_off))
            priors.append(TWO_STEPS / len(step_pairs) * one_offs[one_off])
        return np.array(regressors), np.array(priors)

    def _weigh_models(self, grid_log_weights: Floats) -> None:
        """Find every model's posterior weight, and keep those that have any, each with the posterior of its β."""
        regressors, priors = self._hypotheses()
        gram = self._regressor_sums(self._precision_regressors.swapaxes(1, 2))  # X′K⁻¹X
        moment = self._regressor_sums(self._precision_values)  # X′K⁻¹y
        creep_scales = np.arange(self.size, 0, -1) / self.per_year / CREEP_YEARS
        scales = np.concatenate([[1.0], np.full(self.size, 2.0), np.ones(self.size), creep_scales])
        prior_variances = np.array(list(CHANGE))[:, None, None] ** 2 * scales[regressors] ** 2  # D

        # By size of change, grid point and hypothesis. Most hypotheses have no second change, and are quicker without.
        log_weights = np.log(list(CHANGE.values()))[:, None, None] + grid_log_weights[:, None] + np.log(priors)
        first_with_two_steps = len(regressors) - np.count_nonzero(regressors[:, 1])
        for chosen, used in ((slice(first_with_two_steps), [0, 2]), (slice(first_with_two_steps, None), [0, 1, 2])):
            variances = prior_variances[:, None, chosen][..., used]
            log_weights[..., chosen] += _log_gain(regressors[chosen][:, used], gram, moment, variances)
        weights = np.exp(log_weights - log_weights.max())
        self.log_evidence = float(log_weights.max() + np.log(weights.sum()))

        # These arrays have an entry for each model that is kept.
        sizes, grid_points, hypotheses = kept = np.nonzero(weights > _NEGLIGIBLE)
        kept_weights, regressors = weights[kept], regressors[hypotheses]
        self._grid_points, self._regressors, self._weights = grid_points, regressors, kept_weights / kept_weights.sum()
        kept_gram = gram[grid_points[:, None, None], regressors[:, :, None], regressors[:, None, :]]
        prior_precision = np.eye(3) / prior_variances[sizes, hypotheses][:, None, :]
        self._beta_covariance = np.linalg.inv(kept_gram + prior_precision)
        self._beta = (self._beta_covariance * moment[grid_points[:, None], regressors][:, None, :]).sum(axis=2)

    def _variance_from_beta(self, loadings: Floats) -> Floats:
        """Return r′Pr in each model, for the loadings r on its three regressors."""
        return (loadings[:, :, None] * self._beta_covariance * loadings[:, None, :]).sum(axis=(1, 2))

    def _posterior(self, covariance: Floats, variance: Floats, time: float) -> Mixture:
        """Return the posterior of a Gaussian quantity plus the changes as they stand at `time`.

        The quantity has the prior `variance` v, and the `covariance` k with the readings. Time counts from the first
        reading. With x for the regressors at that time and r = x − X′K⁻¹k, each model gives the mean k′K⁻¹y + r′β
        and the variance v − k′K⁻¹k + r′Pr.
        """
        gain = (self._precision * covariance[:, None, :]).sum(axis=2)  # K⁻¹k
        starts = np.arange(self.size)
        creeps = np.maximum(time + 1 - starts, 0) / (self.size - starts)
        regressors_then = np.concatenate([np.zeros(1 + self.size), time >= starts, creeps]).astype(float)
        loadings = (regressors_then - self._regressor_sums(gain))[self._grid_points[:, None], self._regressors]
        means = (gain * self._values).sum(axis=1)[self._grid_points] + (loadings * self._beta).sum(axis=1)
        variance = (variance - (gain * covariance).sum(axis=1))[self._grid_points]
        variance = variance + self._variance_from_beta(loadings)
        return Mixture(self._weights, means, np.sqrt(np.maximum(variance, 1e-12)))

    def level(self, ahead: float = 0) -> Mixture:
        """Return the lasting level in logs, `ahead` periods after the last reading. A creep goes on rising."""
        covariance = self._standing_variance[:, None] * np.ones(self.size)
        return self._posterior(covariance, self._standing_variance, self.size - 1 + ahead)

    def yearly_creep(self) -> Mixture:
        """Return how far the lasting level is moving in a year, in logs. It is zero in the models with no creep."""
        slopes = np.concatenate([np.zeros(1 + 2 * self.size), self.per_year / np.arange(self.size, 0, -1)])
        slopes = slopes[self._regressors]
        variance = self._variance_from_beta(slopes)
        return Mixture(self._weights, (slopes * self._beta).sum(axis=1), np.sqrt(np.maximum(variance, 1e-12)))

    @cached_property
    def _weighted_beta(self) -> Floats:
        """The coefficient of every regressor, summed over each grid point's models with their weights."""
        beta = np.zeros((len(self._precision), 1 + 3 * self.size))
        np.add.at(beta, (self._grid_points[:, None], self._regressors), self._weights[:, None] * self._beta)
        return beta

    @cached_property
    def _weighted_residuals(self) -> Floats:
        """The residuals K⁻¹(y − Xβ), summed over each grid point's models with their weights."""
        grid_weights = np.bincount(self._grid_points, self._weights, len(self._precision))
        explained = (self._precision_regressors * self._weighted_beta[:, None, :]).sum(axis=2)
        return grid_weights[:, None] * self._precision_values - explained

    def path(self) -> Floats:
        """Return the lasting level's posterior mean at each reading, in logs."""
        _, steps, creeps = self._weighted_beta.sum(axis=0)[1:].reshape(3, -1)
        rises = steps + (creeps / np.arange(self.size, 0, -1)).cumsum()
        return (self._standing_variance[:, None] * self._weighted_residuals).sum() + rises.cumsum()

    def season_of(self, period: int | None) -> float:
        """Return the posterior mean of a period's seasonal effect, in logs."""
        correlations = self._season_correlations(period)
        return float((self._season_variance[:, None] * self._weighted_residuals * correlations).sum())

    @cached_property
    def yearly_mean(self) -> float:
        """The mean of the seasons' factors. They add up to nothing in logs, and so to a little more in claims."""
        return float(np.mean([np.exp(self.season_of(period)) for period in range(self.per_year)]))

    def periods_until(self, period: int) -> int:
        """Return how far a period is from the last reading. A baseline counts as the period before."""
        last = self.readings[-1].period
        return 1 if last is None else period - last

    def forecast(self, period: int, sampling_variance: float, like: LevelReading | None = None) -> Mixture:
        """Return the predictive distribution of a later period's ln A/E.

        The period is taken to hold no one-off and no new change, and to have the accounts of `like`.
        """
        standing, season = self._standing_variance, self._season_variance
        covariance = standing[:, None] + season[:, None] * self._season_correlations(period)
        covariance += self._tail_errors * self._tail_errors[-1]
        if like:
            covariance += account_covariance([like], self.readings)
        variance = standing + season + self._variation_variance + sampling_variance + self._tail_errors[-1] ** 2
        return self._posterior(covariance, variance, self.size - 1 + self.periods_until(period))

    @cached_property
    def typical_variation(self) -> float:
        """The standard deviation of a period's random variation, as its geometric mean over the models."""
        return float(np.exp((self._weights * np.log(self._variation_variance[self._grid_points])).sum() / 2))

    @cached_property
    def chances(self) -> Floats:
        """The probability that the latest change was a step at each reading (row 0), or a creep from it (row 1)."""
        latest_change = self._regressors[:, :2].max(axis=1)
        by_regressor = np.bincount(latest_change, self._weights, 1 + 3 * self.size).astype(float)
        return by_regressor[1 + self.size :].reshape(2, -1)


def _log_gain(regressors: Ints, gram: Floats, moment: Floats, prior_variances: Floats) -> Floats:
    """Return what each model's regressors add to its log marginal likelihood.

    That is (b′A⁻¹b − ln det(A·D)) / 2, where A = X′K⁻¹X + D⁻¹ and b = X′K⁻¹y. It is found by Gaussian elimination
    on all the models at once, since a library call for each of so many small systems is ten times slower.
    """
    count, width, entries = regressors.shape[1], gram.shape[1], gram.reshape(len(gram), -1)
    lower = [
        [entries.take(regressors[:, i] * width + regressors[:, j], axis=1) for j in range(i + 1)] for i in range(count)
    ]
    b = [moment.take(regressors[:, i], axis=1) for i in range(count)]
    fit, determinant = np.zeros(1), prior_variances.prod(axis=-1)
    for k in range(count):
        pivot = lower[k][k] + 1 / prior_variances[..., k]
        fit, determinant = fit + b[k] ** 2 / pivot, determinant * pivot
        for i in range(k + 1, count):
            multiplier = lower[i][k] / pivot
            b[i] = b[i] - multiplier * b[k]
            for j in range(k + 1, i + 1):
                lower[i][j] = lower[i][j] - multiplier * lower[j][k]
    return (fit - np.log(determinant)) / 2


def account_covariance(first: Sequence[LevelReading], second: Sequence[LevelReading]) -> Floats:
    """Return the covariance that each pair of readings owes to the accounts that they share."""
    covariance = np.zeros((len(first), len(second)))
    if all(any(reading.account_errors is not None for reading in side) for side in (first, second)):
        for (row, one), (column, other) in product(enumerate(first), enumerate(second)):
            if one.account_errors is not None and other.account_errors is not None:
                covariance[row, column] = (one.account_errors * other.account_errors).sum()
    return covariance


def _linearised(readings: Sequence[LevelReading]) -> tuple[Floats, Floats]:
    """Return each reading's value and variance, linearised about a point between its own A/E and the overall one.

    Weighting each by its own claims would favour the periods that happened to have many.
    """
    value, error = np.array([(reading.value, reading.error) for reading in readings]).T
    claims = error**-2
    overall = np.log(claims.sum() / (claims * np.exp(-value)).sum())
    centre = overall + (value - overall) * claims / (claims + FULLY_CREDIBLE)
    return centre + np.expm1(value - centre), error**2 * np.exp(value - centre)
