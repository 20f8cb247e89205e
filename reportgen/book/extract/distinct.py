"""Numbers a column's distinct values, so that work on each is done once and not for every row.

Each function gives the values, the missing one among them, and each row's position in them.
"""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.book.extract.table import dtype_of
from reportgen.stats.cells import Floats, Ints

Positions = NDArray[np.integer[Any]]
_PLACES = 1 << 15
_SAMPLED = 2000


def is_constant(numbers: pl.Series) -> bool:
    return len(numbers) > 0 and not numbers.has_nulls() and numbers.min() == numbers.max()


def numbered_text(rows: pl.DataFrame, name: str) -> tuple[list[str | None], Positions]:
    """Some of the values may be on no row.

    It takes a frame, in which Parquet's text keeps its dictionary. A Series would spell out every row.
    """
    categories = pl.Categories.random()
    # Polars forgets the categories when nothing has their type.
    anchor = pl.Series([], dtype=pl.Categorical(categories))
    codes = rows.select(pl.nth(rows.get_column_index(name)).cast(anchor.dtype).to_physical()).to_series()
    distinct = list(categories)
    if codes.has_nulls():
        codes = codes.fill_null(len(distinct))
        distinct.append(None)
    return distinct, codes.to_numpy().astype(np.min_scalar_type(len(distinct)))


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
    """A sample's 64-bit hashes fill a small table that settles most rows, several times quicker than a join would."""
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
    return values[rows], positions


def numbered(rows: pl.DataFrame, name: str) -> tuple[pl.Series, Positions]:
    """For text or numbers. Every value is on some row."""
    if dtype_of(rows, name) != pl.String:
        return numbered_by_hash(rows[name])
    texts, positions = numbered_text(rows, name)
    distinct = pl.Series(texts, dtype=pl.String)
    if len(texts) == 1 and rows.height:
        return distinct, positions
    present = np.bincount(positions, minlength=len(texts)) > 0
    if present.all():
        return distinct, positions
    return distinct.filter(present), (present.cumsum() - 1).take(positions)
