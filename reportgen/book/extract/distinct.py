"""Numbers a column's distinct values, so that work on each is done once and not for every row.

Each function gives the values, the missing one among them, and each row's position in them.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.stats.cells import Floats

Positions = NDArray[np.integer[Any]]
_PLACES = 1 << 15


def numbered_integers(numbers: Floats) -> tuple[Floats, Positions] | None:
    """Every whole number from the lowest to the highest, as ages and groups are. None for any other numbers."""
    low, high = (float(extreme.reduce(numbers, initial=np.nan)) for extreme in (np.fmin, np.fmax))
    if not (high - low < _PLACES and abs(low) < 1e9 and low % 1 == high % 1 == 0):
        return None
    distinct = np.arange(low, high + 1)
    if (missing := np.isnan(numbers)).any():
        numbers, distinct = np.where(missing, high + 1, numbers), np.append(distinct, np.nan)
    whole = numbers.astype(np.int32)
    if (whole != numbers).any():
        return None
    whole -= int(low)
    return distinct, whole.astype(np.min_scalar_type(len(distinct)))


def numbered(values: pl.Series) -> tuple[pl.Series, Positions]:
    """For text or numbers. Every value is on some row."""
    if values.dtype != pl.String:
        coded = values.to_arrow().dictionary_encode(null_encoding="encode")
        return pl.Series(values.name, coded.dictionary), coded.indices.to_numpy()
    distinct = values.unique().sort(nulls_last=True)
    codes = values.cast(pl.Enum(distinct.drop_nulls())).to_physical()
    return distinct, (codes.cast(pl.UInt32).fill_null(len(distinct) - 1) if codes.has_nulls() else codes).to_numpy()
