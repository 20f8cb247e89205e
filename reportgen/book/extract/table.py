"""One file or frame, with its columns found and its values as they were stored."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import polars as pl

BATCH_ROWS = 250_000


@dataclass(frozen=True)
class RawTable:
    name: str
    batches: Callable[[], Iterator[pl.DataFrame]]
    """Columns carry the spec's names. A row that holds no data is all null."""
    first_row: int = 1
    """The number that the user's own viewer shows for the first row of data."""
    version: int | None = None


def values_of(rows: pl.DataFrame, name: str) -> pl.Series:
    """A column, without a name of the user's that Polars could read as a pattern."""
    return rows[name].alias("values")


def sliced(frame: pl.DataFrame) -> Callable[[], Iterator[pl.DataFrame]]:
    return lambda: frame.iter_slices(BATCH_ROWS)


def enlarged(batches: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Joins batches so small that the cost of each would outweigh that of its rows, and cuts large ones."""
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        if (rows := rows + batch.height) >= BATCH_ROWS * 2 // 3:
            yield from pl.concat(held, rechunk=False).iter_slices(BATCH_ROWS)
            held, rows = [], 0
    if rows:
        yield pl.concat(held, rechunk=False)


def normalised(text: pl.Series) -> pl.Series:
    """In Unicode's NFKC, where a no-break space is a space and a full-width digit a digit."""
    return text if text.str.len_bytes().sum() == text.str.len_chars().sum() else text.str.normalize("NFKC")


def as_text(values: pl.Series) -> pl.Series:
    """Trimmed, null where empty, and with 7.0 as 7, since a spreadsheet stores every code as a float."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype.is_decimal():
        return values.cast(pl.String).str.replace(r"\.0*$|(\.\d*[1-9])0+$", "$1")
    if values.dtype == pl.Datetime:
        values = values.dt.date()
    text = values.cast(pl.String)
    return text if values.dtype.is_integer() else text.str.strip_chars().replace("", None)


def without_binary(rows: pl.DataFrame) -> pl.DataFrame:
    """Some warehouses store text as bytes. Bytes that are no text, such as a hashed id, become hexadecimal."""
    spelt = [_spelt(rows.to_series(at)) for at, dtype in enumerate(rows.dtypes) if isinstance(dtype, pl.Binary)]
    return rows.with_columns(spelt) if spelt else rows


def _spelt(values: pl.Series) -> pl.Series:
    try:
        return values.cast(pl.String)
    except pl.exceptions.PolarsError:
        # One by one, or a value's spelling would depend on the others in its batch.
        return pl.Series(values.name, [None if own is None else _text_or_hex(own) for own in values], pl.String)


def _text_or_hex(value: bytes) -> str:
    text = value.decode(errors="replace")
    return text if text.encode() == value else value.hex()
