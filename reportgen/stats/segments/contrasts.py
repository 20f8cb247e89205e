"""Tests of segments against the rest of the book, and of whether A/E is even across bands."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from reportgen.stats.cells import FEWEST_ROWS, HALF_A_CLAIM, BandCells, Floats, divide
from reportgen.stats.level.actual_to_expected import Noise
from reportgen.stats.reserving.completeness import speed_error

Members = NDArray[np.bool_]
"""The bands in each segment, with a row for each segment and a column for each band."""
_FEWEST_EFFECTIVE_CLAIMS = 5.0
_MOST_LOG_VARIANCE = 2.0
_BALANCING_ROUNDS = 30


@dataclass(frozen=True)
class Split:
    """The sums inside each segment, beside those of the rest of the book."""

    inside: BandCells
    outside: BandCells

    @classmethod
    def of(cls, bands: BandCells, members: Members) -> "Split":
        """Sum the bands that are in each segment, and those that are out of it."""
        # In the subscripts, s is the side, m the segment, b the band and f the figure.
        sides = np.array([members, ~members], float).swapaxes(1, 2).copy()
        inside, outside = np.einsum("fb,sbm->sfm", np.array(bands.figures), sides)
        return cls(BandCells(*inside), BandCells(*outside))

    @classmethod
    def joined(cls, parts: Sequence["Split"]) -> "Split":
        """Concatenate the segments of several features."""
        return cls(
            BandCells.joined([part.inside for part in parts]), BandCells.joined([part.outside for part in parts])
        )

    @property
    def relativity(self) -> Floats:
        """The segment's A/E over the rest's."""
        return divide(self.inside.ratio, self.outside.ratio, np.nan)

    @property
    def excess(self) -> Floats:
        """The segment's actual, less what it would have at the rest's A/E."""
        return self.inside.actual - self.inside.expected * self.outside.ratio

    def log_variance(self, noise: Noise) -> Floats:
        """Return the variance of the log relativity by the delta method, Var(a₁) / a₁² + Var(a₀) / a₀²."""
        inside, outside = (
            divide(noise.variance(side, side.ratio), side.actual**2, np.inf) for side in (self.inside, self.outside)
        )
        return inside + outside

    def excess_error(self, noise: Noise) -> Floats:
        """Return the standard error of `excess`, √(Var(a₁) + (e₁ / e₀)²·Var(a₀)), where 1 is inside and 0 outside."""
        inside, outside = self.inside, self.outside
        leverage = divide(inside.expected, outside.expected)
        return np.sqrt(noise.variance(inside, outside.ratio) + leverage**2 * noise.variance(outside, outside.ratio))

    def z_score(
        self,
        noise: Noise,
        relativity: Floats | float = 1.0,
        log_variance: Floats | float = 0.0,
        unreported: float = 0.0,
    ) -> Floats:
        """Return the score statistic for the hypothesis that the relativity is ρ, itself known to `log_variance`.

        The segment should then have the share s = ρ·e₁ / (ρ·e₁ + e₀) of all the claims A, and z = (a₁ − s·A) / SE.
        It is zero where either side should hold too few claims for the normal approximation. A share of the
        claims may be `unreported`, and be more of one side than of the other.
        """
        inside, outside = self.inside, self.outside
        total = inside.actual + outside.actual
        level = divide(total, inside.expected * relativity + outside.expected)
        share = divide(inside.expected * relativity * level, total)
        variance = (
            (1 - share) ** 2 * noise.variance(inside, level * relativity)
            + share**2 * noise.variance(outside, level)
            + (total * share * (1 - share)) ** 2 * log_variance
            + (total * speed_error(share, inside.actual > total * share, unreported)) ** 2
        )
        z = divide(inside.actual - total * share, np.sqrt(variance))
        return np.where(np.minimum(*(effective_claims(side, noise) for side in (inside, outside))) >= 1, z, 0)


def effective_claims(cells: BandCells, noise: Noise) -> Floats:
    """Return the number of Poisson claims that would measure each cell's A/E as precisely, e² / Var(a)."""
    return divide(cells.expected**2, noise.expected_variance(cells))


def reference_relativity(split: Split, noise: Noise) -> tuple[Floats, Floats]:
    """Return the relativity and its log variance. A segment that the reference lacked is taken to be priced rightly.

    So is one that rested on too few policies to show, but with the widest allowance for error.
    """
    inside, outside = split.inside, split.outside
    known = (inside.expected > 0) & (outside.actual > 0)
    floor = HALF_A_CLAIM / np.maximum(effective_claims(inside, noise), HALF_A_CLAIM)
    is_shown = np.minimum(inside.rows, outside.rows) >= FEWEST_ROWS
    relativity = np.where(known & is_shown, np.maximum(split.relativity, floor), 1.0)
    variance = np.where(is_shown, np.minimum(split.log_variance(noise), _MOST_LOG_VARIANCE), _MOST_LOG_VARIANCE)
    return relativity, np.where(known, variance, 0.0)


def unevenness(bands: BandCells, noise: Noise) -> tuple[float, float]:
    """Return the p-value of equal A/E in all bands, and the typical gap between a band's A/E and the book's.

    The test is Pearson's chi-square, Σ(a − r·e)² / Var(a), where r is the book's A/E.
    """
    bands = bands[effective_claims(bands, noise) >= _FEWEST_EFFECTIVE_CLAIMS]
    if len(bands) < 2 or bands.actual.sum() <= 0:
        return 1.0, 0.0
    level = bands.total().ratio
    return _misfit(bands.actual, level * bands.expected, noise.variance(bands, level), len(bands) - 1)


def interaction(table: Floats, noise: Noise) -> tuple[float, float, Floats]:
    """Return what a two-way table shows beyond its one-way effects: a p-value, the typical gap, each cell's A/E.

    The one-way effects are fitted by iterative proportional fitting (Deming and Stephan, 1940), and the test is
    Pearson's chi-square. `table` holds the actual, the expected and the spread. Cells with too few claims to test are
    NaN.
    """
    actual, expected, spread = table[:3]
    tested = divide(expected**2, noise.dispersion * spread) >= _FEWEST_EFFECTIVE_CLAIMS
    actual, fitted = np.maximum(actual, 0) * tested, expected * tested
    for _ in range(_BALANCING_ROUNDS):
        for axis in (0, 1):
            fitted = fitted * divide(actual.sum(axis, keepdims=True), fitted.sum(axis, keepdims=True))
    tested &= fitted > 0
    freedom = int(tested.sum() - tested.any(axis=0).sum() - tested.any(axis=1).sum() + 1)
    ratio = np.where(tested, divide(actual, fitted), np.nan)
    if freedom < 1 or not tested.any():
        return 1.0, 0.0, ratio
    variance = noise.dispersion * (spread * divide(fitted, expected) ** noise.power)[tested]
    return *_misfit(actual[tested], fitted[tested], variance, freedom), ratio


def _misfit(actual: Floats, fitted: Floats, variance: Floats, freedom: int) -> tuple[float, float]:
    """Return the chi-square p-value, and the root mean square of A/E − 1 less what noise alone would give."""
    squares = (actual - fitted) ** 2
    gap = np.sqrt(max(((squares - variance) / fitted).sum() / fitted.sum(), 0))
    return float(chdtrc(freedom, (squares / variance).sum())), float(gap)
