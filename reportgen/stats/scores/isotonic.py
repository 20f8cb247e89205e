"""Isotonic recalibration, which sees miscalibration of any monotone shape.

This is the CORP approach of Dimitriadis, Gneiting and Jordan (2021). The test against the smooth fit is this project's
own.
"""

import numpy as np

from reportgen.stats.cells import Floats, RateCells, divide
from reportgen.stats.level.actual_to_expected import Noise
from reportgen.stats.losses import Loss
from reportgen.stats.scores.recalibration import RecalibrationCurve

_SIMULATIONS = 199
_TEST_CELLS = 50
_SCORING_STEPS = 6


def isotonic_fit(cells: RateCells, actual: Floats | None = None) -> Floats:
    """Return the non-decreasing rates f that minimise Σw·(y − f)², by pooling adjacent violators.

    Each block of pooled cells gets its own rate, Σa / Σw. `actual` may take the place of the cells' actuals.
    """
    # Importing SciPy's version of this would add a tenth to the time of a small assessment.
    actual = cells.actual if actual is None else actual
    blocks: list[tuple[float, float, int]] = []
    for claims, weight in zip(actual.tolist(), cells.weight.tolist(), strict=True):
        cell_count = 1
        while blocks and blocks[-1][0] * weight >= claims * blocks[-1][1]:
            earlier_claims, earlier_weight, earlier_count = blocks.pop()
            claims, weight, cell_count = claims + earlier_claims, weight + earlier_weight, cell_count + earlier_count
        blocks.append((claims, weight, cell_count))
    return np.array([claims / weight for claims, weight, _ in blocks]).repeat([count for _, _, count in blocks])


def isotonic_loss(cells: RateCells, loss: Loss) -> float:
    """Return Σw·L at the isotonic fit, less the outcome-only term. A block with no claims keeps its fitted zero."""
    return loss.total(cells, _bounded(isotonic_fit(cells), cells, loss))


def _bounded(fitted: Floats, cells: RateCells, loss: Loss) -> Floats:
    """Return the fitted rates, with the prediction in place of any at which the loss has no least value.

    That happens where nil claims or recoveries leave a block at or below zero.
    """
    if loss.power == 0:
        return fitted
    return np.where((fitted < 0) | ((fitted == 0) & (loss.power == 2)), cells.rate, loss.within_range(fitted))


def local_p_value(cells: RateCells, curve: RecalibrationCurve, noise: Noise, random: np.random.Generator) -> float:
    """Test whether the isotonic fit beats the smooth one by more than it would if the smooth one were true.

    It always beats it somewhat, so this is a parametric bootstrap: the p-value is the share of the gains, on the cells
    and on others simulated from the smooth fit, that are at least the one observed.
    """
    coarse = cells.coarsened(_TEST_CELLS)
    draws = noise.draws(coarse.weight, curve(coarse.rate), random, _SIMULATIONS)
    actuals = np.vstack([coarse.actual, draws])
    isotonic = _bounded(np.array([isotonic_fit(coarse, actual) for actual in actuals]), coarse, curve.loss)
    on_actual, on_weight = curve.loss.difference(_refitted(coarse, actuals, curve), isotonic)
    gains = (on_actual * actuals + on_weight * coarse.weight).sum(axis=1)
    return float((gains >= gains[0] - 1e-6).mean())


def _refitted(cells: RateCells, actuals: Floats, curve: RecalibrationCurve) -> Floats:
    """Return the smooth fit to every row of `actuals`. They start so near it that a few scoring steps suffice."""
    loss, linked_rate = curve.loss, curve.loss.link(cells.rate)
    linear = np.tile(loss.link(curve(cells.rate)), (len(actuals), 1))
    for _ in range(_SCORING_STEPS):
        forecast = loss.unlink(linear)
        score = (actuals - cells.weight * forecast) * loss.gradient(forecast)
        curvature = cells.weight * loss.curvature(forecast)
        centred = linked_rate - (curvature * linked_rate).sum(axis=1, keepdims=True) / curvature.sum(
            axis=1, keepdims=True
        )
        for regressor in (np.ones_like(linked_rate), centred):
            step = divide(
                (score * regressor).sum(axis=1, keepdims=True),
                (curvature * regressor * regressor).sum(axis=1, keepdims=True),
            )
            linear = linear + np.clip(step, -1, 1) * regressor
    return loss.unlink(linear)
