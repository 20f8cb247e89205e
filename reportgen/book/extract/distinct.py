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
    return numbered_text(values.to_frame(), 0)


def numbered_text(rows: pl.DataFrame, column: int) -> tuple[pl.Series, Positions]:
    """Sorted, and every value is on some row.

    It takes a frame, in which Parquet's text keeps its dictionary. A Series spells out every row, which makes a large
    book take half as long again.
    """
    categories = pl.Categories.random()
    # Polars forgets the categories when nothing has their type.
    anchor = pl.Series([], dtype=pl.Categorical(categories))
    codes = rows.select(pl.nth(column).cast(anchor.dtype).to_physical()).to_series()
    texts = pl.Series(rows.columns[column], [*categories, None], pl.String)
    numbers = (codes.fill_null(len(texts) - 1) if codes.has_nulls() else codes).to_numpy()
    present = np.zeros(len(texts), bool)
    present[numbers if len(texts) > 2 or codes.has_nulls() else numbers[:1]] = True
    order = texts.arg_sort(nulls_last=True).to_numpy()
    order = order[present[order]]
    places = np.zeros(len(texts), np.min_scalar_type(len(order)))
    places[order] = np.arange(len(order))
    return texts[order], places.take(numbers)
