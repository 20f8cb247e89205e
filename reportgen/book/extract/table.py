"""One file or frame, with its columns found and its values as they were stored."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

BATCH_ROWS = 250_000
LEAD = "\0lead"
"""A sheet's first column, read only to tell total rows and footnotes from data."""
_TOTAL = (
    r"(?i)^\s*((q[1-4]\s*)?\S*\d\d\S*\s+|grand\s+|sub[\s-]?)?(totals?|sum|summe|gesamt)"
    r"\s*:?(\s+(for\s+)?(q[1-4]\s*)?\d{4}\S*)?\s*$"
)


@dataclass(frozen=True)
class RawTable:
    name: str
    batches: Callable[[], Iterator[pl.DataFrame]]
    """Columns carry the spec's names. A row that holds no data is all null."""
    first_row: int = 1
    """The number that the user's own viewer shows for the first row of data."""
    version: int | None = None


def dtype_of(rows: pl.DataFrame, name: str) -> pl.DataType:
    """Without touching the column, or building the whole schema."""
    return rows.dtypes[rows.get_column_index(name)]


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


def blank_furniture(batch: pl.DataFrame, names: Sequence[str], *, is_first: bool = True) -> pl.DataFrame:
    """Empties totals, footnotes, units and repeats of the header, which are then counted as rows without data."""
    text = [name for name, dtype in batch.schema.items() if dtype == pl.String]
    cells = [pl.col(name).cast(pl.String).str.strip_chars().replace("", None) for name in names]
    filled = pl.sum_horizontal(cell.is_not_null() for cell in cells)
    lead = pl.col(LEAD).cast(pl.String)
    is_total = pl.any_horizontal(False, *(pl.col(name).str.contains(_TOTAL) for name in text))
    # Only a level of a category can be called "Total" in a row that is otherwise whole.
    is_total = is_total & ((filled < len(names)) | lead.str.contains(_TOTAL))
    is_note = (filled == 1) & (pl.coalesce(cells) == lead.str.strip_chars()) & lead.str.contains(r"\p{L}.* .*\w")
    is_header = pl.all_horizontal(
        _folded(cell) == _folded(pl.lit(name)) for cell, name in zip(cells, names, strict=True)
    )
    furniture = (is_total | (is_note & (len(names) > 1)) | is_header | (filled == 0)).fill_null(False)

    # The full test is slow, so it runs only on rows with a gap, or with a word where the first column has none.
    gap = pl.any_horizontal(*(pl.col(name).is_null() for name in names), *(pl.col(name) == "" for name in text))
    odd = lead.str.contains(_TOTAL) | (_folded(pl.col(names[0]).cast(pl.String)) == _folded(pl.lit(names[0])))
    suspects = batch.with_row_index("\0index").filter(gap | odd)
    rows = suspects.filter(furniture)["\0index"]
    data = batch.select(pl.col(name) for name in names)
    if is_first and _opens_with_units(data):
        rows = rows.append(pl.Series([0], dtype=rows.dtype))
    if rows.is_empty():
        return data
    keep = ~pl.int_range(pl.len()).is_in(rows.cast(pl.Int64).implode())
    return data.select(pl.when(keep).then(pl.col(name)).alias(name) for name in names)


def _opens_with_units(rows: pl.DataFrame) -> bool:
    """A row of words under the header, above rows of figures."""
    figures = rows.head(2).select(pl.sum_horizontal(pl.all().cast(pl.String).str.contains(r"^\W*\d"))).to_series()
    return len(figures) == 2 and figures[0] == 0 and figures[1] >= 2


def _folded(text: pl.Expr) -> pl.Expr:
    return text.str.replace_many([" ", "_", "\ufeff"], [""]).str.to_lowercase()
