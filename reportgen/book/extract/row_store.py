"""Keeps frames in a temporary file, and reads any span of their rows back."""

import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from threading import Lock
from typing import IO, Any

import polars as pl

from reportgen.common.errors import InputError

BLOCK_ROWS = 4096
"""The fewest that are read at once."""
Columns = tuple[tuple[str, str, pl.DataType], ...]
"""Each one's name, the name that it is stored under, and its type. A column that repeats another is stored once."""


@dataclass(frozen=True)
class StoredRows:
    """The place of one frame in the file, where it is a run of Arrow record batches."""

    columns: Columns
    schema: Any
    blocks: list[int]
    """Where each block starts, and where the last ends."""


class RowStore:
    """A file of frames, which any thread may use."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.lock = file, Lock()

    def put(self, rows: pl.DataFrame, order: pl.Series | None = None) -> StoredRows:
        """Store the rows, in another order if one is given."""
        texts = rows.select(pl.col(pl.String))
        firsts = {text.name: next(other.name for other in texts if text.equals(other)) for text in texts}
        columns = tuple((name, firsts.get(name, name), dtype) for name, dtype in rows.schema.items())
        physical = (_narrowed(rows[name]) for name, stored, _ in columns if name == stored)
        ordered = pl.DataFrame([column if order is None else column.rechunk()[order] for column in physical])
        table = ordered.to_arrow(compat_level=pl.CompatLevel.oldest())
        with self.lock:
            starts = [self.file.seek(0, 2)]
            try:
                for block in table.to_batches(BLOCK_ROWS):
                    starts.append(starts[-1] + self.file.write(block.serialize()))
                self.file.flush()
            except OSError as error:
                raise no_room_on_disk(error) from None
        return StoredRows(columns, table.schema, starts)

    def get(self, spans: Sequence[tuple[StoredRows, slice]]) -> Callable[[], pl.DataFrame]:
        """Read the spans' bytes, and return a function that turns them into one frame."""
        import pyarrow as pa

        tables = defaultdict(list)
        for rows, span in spans:
            (first, skipped), stop = divmod(span.start, BLOCK_ROWS), -(-span.stop // BLOCK_ROWS)
            with self.lock:
                self.file.seek(rows.blocks[first])
                stored = self.file.read(rows.blocks[stop] - rows.blocks[first])
            messages = pa.ipc.MessageReader.open_stream(stored)
            blocks = [pa.ipc.read_record_batch(message, rows.schema) for message in messages]
            tables[rows.columns].append(
                pa.Table.from_batches(blocks, rows.schema).slice(skipped, span.stop - span.start)
            )
        return lambda: pl.concat(
            [_restored(*of_columns) for of_columns in tables.items()], how="diagonal", rechunk=True
        )


def _narrowed(column: pl.Series) -> pl.Series:
    """Return the column in fewer bytes where that loses nothing, since writing takes longer than all the rest."""
    if isinstance(column.dtype, pl.Categorical) or column.dtype.is_integer():
        return column.to_physical().shrink_dtype()
    if column.dtype.is_float() and (column.head(100) % 1 == 0).all():
        whole = column.cast(pl.Int32, strict=False)
        return whole.shrink_dtype() if whole.cast(column.dtype).equals(column) else column
    return column


def no_room_on_disk(error: OSError) -> InputError:
    """Return the error for a temporary file that cannot be written."""
    return InputError(
        f"The book is too large to hold in memory, and cannot be kept in {tempfile.gettempdir()} ({error.strerror}). "
        "Free some space there, or name another folder in TMPDIR."
    )


def _restored(columns: Columns, tables: Sequence[Any]) -> pl.DataFrame:
    import pyarrow as pa

    # Arrow's own pool would keep the memory that it had once held, which the system's lets numpy use again.
    table = pa.concat_tables(tables, promote_options="permissive").combine_chunks(pa.system_memory_pool())
    return pl.DataFrame(table).select(
        pl.col(stored).cast(pl.UInt32).cat.to(dtype)
        if isinstance(dtype, pl.Categorical)
        else pl.col(stored).cast(dtype).alias(name)
        for name, stored, dtype in columns
    )
