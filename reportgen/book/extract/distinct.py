"""Numbers a column's distinct values, so that work on each is done once and not for every row.

Each function gives the values, the missing one among them, and each row's position in them.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.stats.cells import Floats, Ints

Positions = NDArray[np.integer[Any]]
_PLACES = 1 << 15


def is_constant(numbers: pl.Series) -> bool:
    return len(numbers) > 0 and not numbers.has_nulls() and numbers.min() == numbers.max()


def numbered_text(rows: pl.DataFrame, name: str) -> tuple[list[str | None], Positions]:
    """With positions in as few bytes as hold them."""
    distinct, positions = numbered(rows, name)
    return distinct.to_list(), positions.astype(np.min_scalar_type(len(distinct)))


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


def numbered_by_hash(values: pl.Series) -> tuple[pl.Series, Ints]:
    """For numbers, in order of first appearance."""
    coded = values.to_arrow().dictionary_encode(null_encoding="encode")
    return pl.Series(values.name, coded.dictionary), coded.indices.to_numpy().astype(np.int64)


def numbered(rows: pl.DataFrame, name: str) -> tuple[pl.Series, Positions]:
    """For text or numbers. Every value is on some row."""
    values = rows[name]
    if values.dtype != pl.String:
        return numbered_by_hash(values)
    distinct = values.unique().sort(nulls_last=True)
    codes = values.cast(pl.Enum(distinct.drop_nulls())).to_physical()
    return distinct, (codes.cast(pl.UInt32).fill_null(len(distinct) - 1) if codes.has_nulls() else codes).to_numpy()
