"""The losses, each with its variance and link: the Tweedie family, and the Bernoulli deviance for probabilities."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, xlogy

from reportgen.stats.cells import Cells, Floats

_NIL_FLOOR = 0.01
"""In the Gamma loss's outcome-only term, a nil or negative claim counts as this share of its prediction."""
_LARGEST_LOGIT = 30.0
"""Beyond this, a probability would soon round to 0 or 1."""
_BISECTIONS = 52


@dataclass(frozen=True)
class Loss:
    """A row's weighted loss at the forecast f is `outcome_term + α(f)·a + β(f)·w`, which is why cells suffice.

    This is the Tweedie family: squared error (power 0), Poisson (1), Tweedie proper and Gamma (2).
    """

    power: float

    @staticmethod
    def named(name: str, power: float) -> "Loss":
        """The loss that a spec or a target calls this."""
        return Bernoulli(power) if name == "bernoulli" else Loss(power)

    def variance(self, rate: Floats) -> Floats:
        """Of the outcome of one unit of weight, up to the book's dispersion."""
        return rate**self.power

    def _coefficients(self, forecast: Floats) -> tuple[Floats, Floats]:
        p = self.power
        if p == 1:
            return -2 * np.log(forecast), 2 * forecast
        if p == 2:
            return 2 / forecast, 2 * np.log(forecast)
        return -2 * forecast ** (1 - p) / (1 - p), 2 * forecast ** (2 - p) / (2 - p)

    def outcome_term(self, weight: Floats, actual: Floats, rate: Floats) -> Floats:
        """The part that no forecast changes. It cancels in MCB, DSC and every comparison."""
        p, outcome = self.power, actual / weight
        if p == 0:
            return actual * outcome
        if p == 1:
            return 2 * actual * (np.log(np.where(outcome > 0, outcome, rate)) - 1)
        if p == 2:
            return -2 * weight * (np.log(np.where(outcome > 0, outcome, _NIL_FLOOR * rate)) + 1)
        return 2 * weight * np.maximum(outcome, 0) ** (2 - p) / ((1 - p) * (2 - p))

    def total(self, cells: Cells, forecast: Floats) -> float:
        """Σw·L, less the outcome-only term."""
        on_actual, on_weight = self._coefficients(forecast)
        return float((on_actual * cells.actual + on_weight * cells.weight).sum())

    def difference(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """The coefficients of L(y, first) − L(y, second)."""
        (alpha, beta), (other_alpha, other_beta) = self._coefficients(first), self._coefficients(second)
        return alpha - other_alpha, beta - other_beta

    def link(self, forecast: Floats) -> Floats:
        """ln f, or f itself under squared error."""
        return forecast if self.power == 0 else np.log(forecast)

    def unlink(self, linear: Floats) -> Floats:
        """The inverse of `link`, kept from overflowing."""
        return linear if self.power == 0 else np.exp(np.clip(linear, -100, 100))

    def gradient(self, forecast: Floats) -> Floats:
        """u(f) / (a − w·f)."""
        return np.ones_like(forecast) if self.power == 0 else forecast ** (1 - self.power)

    def curvature(self, forecast: Floats) -> Floats:
        """h(f) / w."""
        return np.ones_like(forecast) if self.power == 0 else forecast ** (2 - self.power)

    def scale(self, mean: float) -> tuple[float, float]:
        """The size of a difference in loss at this mean outcome, and the derivative of its logarithm."""
        return mean ** (2 - self.power), (2 - self.power) / mean

    def corrected(self, rate: Floats, factor: Floats | float) -> Floats:
        """The predictions after a remedy's factor."""
        return rate * factor

    def best_factor(self, cells: Cells) -> float:
        """The one factor on every prediction that leaves the least loss."""
        gradient = self.gradient(cells.rate)
        return float((cells.actual * gradient).sum() / (cells.expected * gradient).sum())

    def tilted(self, cells: Cells, slope: float, total: float) -> Floats:
        """The predictions with this slope under the link, at the level at which they expect `total`."""
        tilt = slope * np.log(cells.rate)
        shape = np.exp(np.maximum(tilt - tilt.max(), -500))
        return shape * (total / (cells.weight * shape).sum())

    def within_range(self, forecast: Floats) -> Floats:
        """Kept off the values at which the loss is infinite."""
        return np.maximum(forecast, 1e-100)


POISSON = Loss(1.0)


@dataclass(frozen=True)
class Bernoulli(Loss):
    """−2·(a·ln f + (w − a)·ln(1 − f)), for a successes in w trials. A factor multiplies the odds."""

    def variance(self, rate: Floats) -> Floats:
        """m(1 − m)."""
        return rate * (1 - rate)

    def _coefficients(self, forecast: Floats) -> tuple[Floats, Floats]:
        return -2 * logit(forecast), -2 * np.log1p(-forecast)

    def outcome_term(self, weight: Floats, actual: Floats, rate: Floats) -> Floats:
        """2·(a·ln y + (w − a)·ln(1 − y)), for y = a / w."""
        return 2 * (xlogy(actual, actual / weight) + xlogy(weight - actual, 1 - actual / weight))

    def link(self, forecast: Floats) -> Floats:
        """ln(f / (1 − f))."""
        return logit(forecast)

    def unlink(self, linear: Floats) -> Floats:
        """1 / (1 + exp(−x)), kept off 0 and 1."""
        return expit(np.clip(linear, -_LARGEST_LOGIT, _LARGEST_LOGIT))

    def curvature(self, forecast: Floats) -> Floats:
        """f(1 − f)."""
        return self.variance(forecast)

    def scale(self, mean: float) -> tuple[float, float]:
        """ȳ(1 − ȳ), and the derivative of its logarithm."""
        return mean * (1 - mean), 1 / mean - 1 / (1 - mean)

    def corrected(self, rate: Floats, factor: Floats | float) -> Floats:
        """The probabilities whose odds are `factor` times these."""
        return rate * factor / (1 - rate + rate * factor)

    def best_factor(self, cells: Cells) -> float:
        """The factor on the odds that makes A/E 1."""
        return self.factor_for(cells, float(cells.actual.sum()))

    def factor_for(self, cells: Cells, total: float) -> float:
        """The factor on every prediction's odds at which they expect `total`."""
        return float(np.exp(self._shift(self.link(cells.rate), cells.weight, total)))

    def tilted(self, cells: Cells, slope: float, total: float) -> Floats:
        """With this slope on the log odds, at the level at which they expect `total`."""
        linear = slope * self.link(cells.rate)
        return self.unlink(linear + self._shift(linear, cells.weight, total))

    def within_range(self, forecast: Floats) -> Floats:
        """Kept off 0 and 1."""
        return np.clip(forecast, 1e-100, 1 - 1e-15)

    def _shift(self, linear: Floats, weight: Floats, total: float) -> float:
        low, high = -_LARGEST_LOGIT - linear.max(), _LARGEST_LOGIT - linear.min()
        for _ in range(_BISECTIONS):
            middle = (low + high) / 2
            low, high = (middle, high) if (weight * self.unlink(linear + middle)).sum() < total else (low, middle)
        return float(low + high) / 2


BERNOULLI = Bernoulli(1.0)
