"""Isotonic (CORP) recalibration, which sees miscalibration of any monotone shape."""

from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression

from reportgen.stats.cells import Floats, RateCells
from reportgen.stats.level import Noise
from reportgen.stats.losses import Loss
from reportgen.stats.recalibration import Curve, fit

SIMULATIONS = 199
TEST_CELLS = 50


def isotonic_fit(cells: RateCells) -> Floats:
    return isotonic_regression(cells.actual / cells.weight, weights=cells.weight).x


def isotonic_loss(cells: RateCells, loss: Loss) -> float:
    """Σw·L at the isotonic fit, less the outcome-only term. A block with no claims keeps its fitted zero."""
    fitted = isotonic_fit(cells)
    if loss.power == 0:
        return loss.total(cells, fitted)
    # Where nil claims or recoveries leave a block at or below zero, the loss has no least value there.
    unbounded = (fitted < 0) | ((fitted == 0) & (loss.power == 2))
    return loss.total(cells, np.where(unbounded, cells.rate, np.maximum(fitted, 1e-100)))


def local_p_value(cells: RateCells, curve: Curve, noise: Noise, random: np.random.Generator) -> float:
    """Whether the isotonic fit beats the smooth one by more than it would if the smooth one were true.

    It always beats it somewhat, so the gain is compared with gains on cells simulated from the smooth fit.
    """
    coarse = cells.coarsened(TEST_CELLS)
    mean = coarse.weight * curve(coarse.rate)
    unit = noise.dispersion * curve(coarse.rate) ** (noise.power - 1)
    size = (SIMULATIONS, len(coarse))
    draws = unit * (random.poisson(mean / unit, size) if noise.power == 1 else random.gamma(mean / unit, size=size))

    def gain(actual: Floats) -> float:
        sample = replace(coarse, actual=actual)
        if actual.sum() <= 0:
            return 0.0
        return curve.loss.total(sample, fit(sample, curve.loss)(sample.rate)) - isotonic_loss(sample, curve.loss)

    observed = gain(coarse.actual)
    return (1 + sum(gain(draw) >= observed - 1e-6 for draw in draws)) / (SIMULATIONS + 1)
