"""Numbers a column's distinct values, so that work on each is done once and not for every row."""

import numpy as np
import polars as pl

from reportgen.stats.cells import Ints

_PLACES = 1 << 15
_SAMPLED = 2000


def is_constant(values: pl.Series) -> bool:
    return len(values) > 0 and values[0] == values[-1] and not values.has_nulls() and (values == values.head(1)).all()


def numbered(values: pl.Series) -> tuple[pl.Series, Ints]:
    """The distinct values, null among them, and each row's position in them.

    A sample's 64-bit hashes fill a small table that settles most rows, several times quicker than a join would.
    """
    hashes = values.hash().to_numpy()
    places = (hashes & (_PLACES - 1)).view(np.int64)
    sample = np.arange(0, len(hashes), len(hashes) // _SAMPLED + 1)
    owners = np.full(_PLACES, -1)
    owners[places[sample]] = sample
    if np.count_nonzero(owners >= 0) > _SAMPLED // 4:
        # Among so many values, the sample misses too many.
        owners[places] = np.arange(len(hashes))
    rows = owners[owners >= 0]
    numbers = np.zeros(_PLACES, np.int64)
    numbers[places[rows]] = np.arange(len(rows))
    positions = numbers.take(places)
    if len(others := np.flatnonzero(hashes[rows].take(positions) != hashes)):
        _, first, own = np.unique(hashes[others], return_index=True, return_inverse=True)
        positions[others] = len(rows) + own
        rows = np.concatenate([rows, others[first]])
    return values.gather(rows), positions
