"""The Tweedie family of losses: squared error (power 0), Poisson (1), Tweedie proper and Gamma (2)."""

from dataclasses import dataclass

import numpy as np

from reportgen.stats.cells import Cells, Floats

_NIL_FLOOR = 0.01
"""In the Gamma loss's outcome-only term, a nil or negative claim counts as this share of its prediction."""


@dataclass(frozen=True)
class Loss:
    """A row's weighted loss at the forecast f is `outcome_term + α(f)·a + β(f)·w`, which is why cells suffice."""

    power: float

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
