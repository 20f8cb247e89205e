"""Actual against expected."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from reportgen.stats.cells import BandCells, Floats, divide
from reportgen.stats.inference import Z95


@dataclass(frozen=True)
class Noise:
    """How much a book's actuals vary: Var(a) = dispersion · w · m^power."""

    dispersion: float
    power: float

    @classmethod
    def of(cls, periods: BandCells, power: float) -> "Noise":
        spread = (periods.spread * np.abs(periods.ratio) ** power).sum()
        dispersion = float(divide(periods.residual_variance.sum(), spread, 1.0))
        # Counts are taken to vary at least as Poisson counts do.
        return cls(max(dispersion, 1.0) if power == 1 else dispersion or 1.0, power)

    def expected_variance(self, cells: BandCells, ratio: Any = 1.0) -> Floats:
        return self.dispersion * cells.spread * np.abs(ratio) ** self.power

    def variance(self, cells: BandCells, ratio: Any = 1.0) -> Floats:
        """The variance of each actual, for a test of the hypothesis that its A/E is `ratio`.

        The residuals alone understate it where claims happen to be few or small, and the book's dispersion alone
        where one claim is very large. The larger of the two guards both tails.
        """
        return np.maximum(cells.residual_variance, self.expected_variance(cells, ratio))


def poisson_interval(actual: Floats, expected: Floats) -> tuple[Floats, Floats]:
    """The exact (Garwood) 95% interval for A/E."""
    lower = np.where(actual > 0, gammaincinv(np.maximum(actual, 1e-9), 0.025), 0)
    return divide(lower, expected), divide(gammaincinv(actual + 1, 0.975), expected)


def ratio_interval(cells: BandCells, noise: Noise) -> tuple[Floats, Floats]:
    """The 95% interval for A/E: exact for counts, and on the log scale for amounts, which are skewed."""
    if noise.power == 1:
        return poisson_interval(cells.actual, cells.expected)
    ratio = cells.ratio
    margin = Z95 * divide(np.sqrt(noise.variance(cells, np.where(ratio > 0, ratio, 1))), cells.expected)
    stretch = np.exp(np.minimum(divide(margin, np.abs(ratio)), 5))
    return np.where(ratio > 0, ratio / stretch, ratio - margin), np.where(ratio > 0, ratio * stretch, ratio + margin)
