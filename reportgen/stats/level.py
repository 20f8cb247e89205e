"""Actual against expected."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import gammaincinv

from reportgen.stats.cells import BandCells, Floats, divide
from reportgen.stats.inference import ALPHA95, Z95

_MOST_LOG_STRETCH = 5


@dataclass(frozen=True)
class Noise:
    """How much a book's actuals vary: Var(a) = dispersion · w · m^power."""

    dispersion: float
    power: float

    @classmethod
    def of(cls, periods: BandCells, power: float) -> "Noise":
        """φ = Σ(a − fitted)² / Σw·fitted rate^p, each period being fitted at its own A/E."""
        spread = (periods.spread * np.abs(periods.ratio) ** power).sum()
        dispersion = float(divide(periods.residual_variance.sum(), spread, 1.0))
        # Counts are taken to vary at least as Poisson counts do.
        return cls(max(dispersion, 1.0) if power == 1 else dispersion or 1.0, power)

    def expected_variance(self, cells: BandCells, ratio: Any = 1.0) -> Floats:
        """φ·Σw·(ratio·m)^p in each cell."""
        return self.dispersion * cells.spread * np.abs(ratio) ** self.power

    def variance(self, cells: BandCells, ratio: Any = 1.0) -> Floats:
        """The variance of each actual, for a test of the hypothesis that its A/E is `ratio`.

        The residuals alone understate it where claims happen to be few or small, and the book's dispersion alone
        where one claim is very large. The larger of the two guards both tails.
        """
        return np.maximum(cells.residual_variance, self.expected_variance(cells, ratio))


def ratio_interval(cells: BandCells, noise: Noise) -> tuple[Floats, Floats]:
    """The 95% interval for A/E: exact (Garwood) for counts, and on the log scale for amounts, which are skewed."""
    if noise.power == 1:
        lower = np.where(cells.actual > 0, gammaincinv(np.maximum(cells.actual, 1e-9), ALPHA95 / 2), 0)
        return divide(lower, cells.expected), divide(gammaincinv(cells.actual + 1, 1 - ALPHA95 / 2), cells.expected)
    ratio = cells.ratio
    margin = Z95 * divide(np.sqrt(noise.variance(cells, np.where(ratio > 0, ratio, 1))), cells.expected)
    stretch = np.exp(np.minimum(divide(margin, np.abs(ratio)), _MOST_LOG_STRETCH))
    return np.where(ratio > 0, ratio / stretch, ratio - margin), np.where(ratio > 0, ratio * stretch, ratio + margin)
