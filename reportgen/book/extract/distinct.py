"""Numbers a column's distinct values, so that work on each is done once and not for every row."""

from math import isnan
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.stats.cells import Floats

Positions = NDArray[np.integer[Any]]
_PLACES = 1 << 15


def new_dictionary() -> pl.Series:
    """Return an empty column whose type gives each text a code. Polars forgets them when no column has that type.

    Codes follow the order in which texts are met, so they must reach no figure and no other process.
    """
    return pl.Series([], dtype=pl.Categorical(pl.Categories.random()))


def texts_at(column: pl.Series, positions: Positions) -> pl.Series:
    """Return the texts at these positions of a coded column's dictionary. Position 0, and any past the end, is null."""
    codes = pl.Series(positions.astype(np.int64) - 1).cast(pl.UInt32, strict=False)
    return codes.cat.to(column.dtype, strict=False).cast(pl.String)


def positions_of(column: pl.Series) -> Positions:
    """Return each row's position in a coded column's dictionary."""
    codes = column.to_physical()
    # The largest code stands in for a missing value, and adding one brings it round to 0.
    numbers = (codes.fill_null(2**32 - 1) if codes.has_nulls() else codes).to_numpy()
    return numbers.astype(np.min_scalar_type(cast(int, codes.max() or 0) + 1)) + 1


def numbered_integers(numbers: Floats) -> tuple[Floats, Positions] | None:
    """Return every whole number from the lowest to the highest, then any NaN; and each row's position among them.

    If the numbers are not whole, or lie too far apart, return None.
    """
    if not len(numbers):
        return None
    low, high = float(numbers.min()), float(numbers.max())
    if has_missing := isnan(low):
        low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if not (high - low < _PLACES and abs(low) < 1e9 and low % 1 == high % 1 == 0):
        return None
    distinct = np.arange(low, high + 1)
    if has_missing:
        numbers, distinct = np.where(np.isnan(numbers), high + 1, numbers), np.append(distinct, np.nan)
    whole = numbers.astype(np.int32)
    if numbers.dtype.kind == "f" and (whole != numbers).any():
        return None
    whole -= int(low)
    return distinct, whole.astype(np.min_scalar_type(len(distinct)))


def numbered(values: pl.Series) -> tuple[pl.Series, Positions]:
    """Return the distinct texts or numbers, the missing one among them, and each row's position among them."""
    if values.dtype.is_integer() and (integers := numbered_integers(values.to_numpy())):
        return _present(pl.Series(integers[0], nan_to_null=True).cast(values.dtype), integers[1])
    if values.dtype.is_numeric():
        coded = values.to_arrow().dictionary_encode(null_encoding="encode")
        return pl.Series(values.name, coded.dictionary), pl.Series(coded.indices).to_numpy()
    if not isinstance(values.dtype, pl.Categorical):
        anchor = new_dictionary()
        values = values.cast(pl.String).cast(anchor.dtype)
    positions = positions_of(values)
    return _present(texts_at(values, np.arange(int(positions.max(initial=0)) + 1)), positions)


def _present(values: pl.Series, positions: Positions) -> tuple[pl.Series, Positions]:
    if len(positions) and positions.min() == positions.max():
        return values.slice(int(positions[0]), 1), np.zeros_like(positions)
    present = np.zeros(len(values), bool)
    present[positions] = True
    return values.filter(present), positions if present.all() else (np.cumsum(present) - 1).take(positions)
