"""The Gini coefficient and its bootstrap."""

import numpy as np

from reportgen.stats.cells import Floats, RateCells, divide

_BOOTSTRAP_CELLS = 64


def gini(weight: Floats, actual: Floats) -> Floats:
    """1 − 2 × the area under cumulative actual against cumulative weight, along the last axis."""
    area = (weight * (np.cumsum(actual, axis=-1) - actual / 2)).sum(axis=-1)
    return 1 - 2 * divide(area, weight.sum(axis=-1) * actual.sum(axis=-1), 0.5)


def bootstrap(cells: RateCells, replicates: int, random: np.random.Generator) -> Floats:
    """Replicates of the Gini under Gaussian multipliers, centred on its exact value.

    A cell's resampled (weight, actual) is bivariate normal with the cell's own second moments. The spread hardly
    depends on how fine the cells are, so neighbours are merged first.
    """
    coarse = cells.coarsened(_BOOTSTRAP_CELLS)
    weight_scale = np.sqrt(coarse.ww)
    shared = divide(coarse.aw, weight_scale)
    own = np.sqrt(np.maximum(coarse.aa - shared**2, 0))
    first, second = random.standard_normal((2, replicates, len(coarse)))
    draws = gini(coarse.weight + weight_scale * first, coarse.actual + shared * first + own * second)
    return np.clip(draws + gini(cells.weight, cells.actual) - gini(coarse.weight, coarse.actual), -1, 1)


def lorenz(cells: RateCells) -> tuple[Floats, Floats]:
    """The cumulative shares of weight and of actual, by ascending prediction."""
    weight, actual = (np.concatenate([[0], np.cumsum(values)]) for values in (cells.weight, cells.actual))
    return weight / weight[-1], actual / actual[-1]


def segment_effect(cells: RateCells, log_rate: Floats, excess: Floats) -> float:
    """How much of the Gini is owed to `excess` claims that lie at the given predictions."""
    rank = (np.cumsum(cells.weight) - cells.weight / 2) / cells.weight.sum()
    total, observed = cells.actual.sum(), float(gini(cells.weight, cells.actual))
    # The Gini is twice the mean rank of a claim, less one.
    owed = (excess * (2 * np.interp(log_rate, np.log(cells.rate), rank) - 1)).sum()
    return observed - float(divide(observed * total - owed, total - excess.sum(), observed))
