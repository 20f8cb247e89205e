"""Isotonic (CORP) recalibration, which sees miscalibration of any monotone shape."""

from dataclasses import replace

import numpy as np
from scipy.optimize import isotonic_regression

from reportgen.stats.cells import Floats, RateCells, divide
from reportgen.stats.level import Noise
from reportgen.stats.losses import Loss
from reportgen.stats.recalibration import Curve

_SIMULATIONS = 199
_TEST_CELLS = 50
_SCORING_STEPS = 6


def isotonic_fit(cells: RateCells) -> Floats:
    """The rising rates that are nearest to the actual ones: each block's actual over its weight."""
    blocks = isotonic_regression(cells.actual / cells.weight, weights=cells.weight).blocks
    # From the sums, so that a block whose recoveries cancel its claims is exactly zero.
    actual, weight = np.add.reduceat([cells.actual, cells.weight], blocks[:-1], axis=1)
    return np.repeat(actual / weight, np.diff(blocks))


def isotonic_loss(cells: RateCells, loss: Loss) -> float:
    """Σw·L at the isotonic fit, less the outcome-only term. A block with no claims keeps its fitted zero."""
    fitted = isotonic_fit(cells)
    if loss.power == 0:
        return loss.total(cells, fitted)
    # Where nil claims or recoveries leave a block at or below zero, the loss has no least value there.
    unbounded = (fitted < 0) | ((fitted == 0) & (loss.power == 2))
    return loss.total(cells, np.where(unbounded, cells.rate, loss.within_range(fitted)))


def local_p_value(cells: RateCells, curve: Curve, noise: Noise, random: np.random.Generator) -> float:
    """Whether the isotonic fit beats the smooth one by more than it would if the smooth one were true.

    It always beats it somewhat, so the gain is compared with gains on cells simulated from the smooth fit.
    """
    coarse = cells.coarsened(_TEST_CELLS)
    draws = noise.draws(coarse.weight, curve(coarse.rate), random, _SIMULATIONS)
    actuals = np.vstack([coarse.actual, draws])
    samples = zip((replace(coarse, actual=own) for own in actuals), _refitted(coarse, actuals, curve), strict=True)
    gains = np.array([curve.loss.total(sample, fit) - isotonic_loss(sample, curve.loss) for sample, fit in samples])
    return float((gains >= gains[0] - 1e-6).mean())


def _refitted(cells: RateCells, actuals: Floats, curve: Curve) -> Floats:
    """The smooth fit to every row of `actuals` at once. They start so near it that a few scoring steps suffice."""
    loss, z = curve.loss, curve.loss.link(cells.rate)
    linear = np.tile(loss.link(curve(cells.rate)), (len(actuals), 1))
    for _ in range(_SCORING_STEPS):
        forecast = loss.unlink(linear)
        score = (actuals - cells.weight * forecast) * loss.gradient(forecast)
        curvature = cells.weight * loss.curvature(forecast)
        centred = z - (curvature * z).sum(axis=1, keepdims=True) / curvature.sum(axis=1, keepdims=True)
        for x in (np.ones_like(z), centred):
            step = divide((score * x).sum(axis=1, keepdims=True), (curvature * x * x).sum(axis=1, keepdims=True))
            linear = linear + np.clip(step, -1, 1) * x
    return loss.unlink(linear)
