"""Tail probabilities, power and the correction for many tests."""

from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from reportgen.stats.cells import Floats

POWER = 0.8
Z95 = float(ndtri(0.975))


def two_sided(z: Any) -> Any:
    return 2 * ndtr(-np.abs(z))


def upper_tail(z: float) -> float:
    return float(ndtr(-z))


def detectable(error: float, alpha: float, *, sides: int, power: float = POWER) -> float:
    """The smallest true change that a normal test at `alpha` finds with the given power."""
    return float((ndtri(power) - ndtri(alpha / sides)) * error)


def holm(p_values: Floats) -> Floats:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(p_values), 0, -1))
    return np.minimum(adjusted, 1)


def weighted_chi_square_tail(statistic: float, weights: Floats) -> float:
    """P(λ₁χ²₁ + λ₂χ²₁ > T) = (2/π)∫ exp(−T / 2(λ₁cos²θ + λ₂sin²θ)) dθ over a quarter turn; λ₂ may be absent."""
    if weights.max() <= 0:
        return 1.0
    first, second = weights.max(), max(weights.min(), 0) if len(weights) > 1 else 0
    angle = (np.arange(512) + 0.5) * np.pi / 1024
    return float(np.exp(-statistic / (2 * (first * np.cos(angle) ** 2 + second * np.sin(angle) ** 2))).mean())
