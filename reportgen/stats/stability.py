"""The population stability index."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from reportgen.stats.cells import Floats

EMPTY_SHARE = 1e-4


@dataclass(frozen=True)
class Stability:
    reference: Floats
    current: Floats
    contributions: Floats
    smoothed: bool

    @property
    def value(self) -> float:
        return float(self.contributions.sum())


def stability(reference_weight: Floats, current_weight: Floats) -> Stability:
    """Σ(c − r)·ln(c / r) over shares of weight. A bin that is empty on one side gets `EMPTY_SHARE` there."""
    reference, current = reference_weight / reference_weight.sum(), current_weight / current_weight.sum()
    old = np.where(reference > 0, reference, np.minimum(EMPTY_SHARE, current))
    new = np.where(current > 0, current, np.minimum(EMPTY_SHARE, reference))
    filled = old > 0
    contributions = np.zeros(len(old))
    contributions[filled] = (new - old)[filled] * np.log(new[filled] / old[filled])
    return Stability(reference, current, contributions, bool(((reference > 0) != (current > 0)).any()))


def chance_level(bins: int, reference_rows: float, current_rows: float) -> float:
    """The index that sampling alone exceeds one time in a hundred."""
    return float(chdtri(max(bins - 1, 1), 0.01) * (1 / reference_rows + 1 / current_rows))
