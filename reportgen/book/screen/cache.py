"""Keeps the first pass's batches for the later passes, so that the extract is read only once."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from threading import Lock
from typing import IO, Any

import numpy as np

from reportgen.book.extract.row_store import no_room_on_disk
from reportgen.book.screen.batch import Batch
from reportgen.book.sums import Array
from reportgen.common import progress

BYTES_IN_MEMORY = 1 << 26
_ROWS_LOOKED_AT = 1000


class BatchCache:
    """Holds batches in memory while there is room, and then in a temporary file. Any thread may put one in."""

    def __init__(self) -> None:
        self._held: list[bytes] = []
        self._filed = 0
        self._file: IO[bytes] | None = None
        self._lock = Lock()

    def put(self, batch: Batch) -> None:
        """Keep the batch."""
        with self._lock:
            if sum(map(len, self._held)) < BYTES_IN_MEMORY:
                _CompactPickler(packed := BytesIO()).dump(batch)
                self._held.append(packed.getvalue())
                return
            try:
                # The file has no name, so no policy row outlives the process, however that ends.
                self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
                _CompactPickler(self._file).dump(batch)
                self._file.flush()
            except OSError as error:
                raise no_room_on_disk(error) from None
            self._filed += 1

    def pending(self) -> Iterator[Callable[[], Batch]]:
        """Yield a function that gives each batch."""
        yield from (partial(pickle.loads, packed) for packed in self._held)
        if self._file:
            self._file.seek(0)
            for done in range(self._filed):
                progress.report(f"Summing the book: {done / self._filed:.0%}")
                yield partial(lambda batch: batch, pickle.load(self._file))

    def close(self) -> None:
        """Forget every batch."""
        with suppress(OSError):
            if self._file:
                self._file.close()
        self._held, self._filed, self._file = [], 0, None


class _CompactPickler(pickle.Pickler):
    """Stores a column that several models share only once, and leaves the zeros out of one that is mostly zeros."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._by_address: dict[tuple[int, int], Array] = {}

    def reducer_override(self, column: Any) -> Any:
        if not (isinstance(column, np.ndarray) and column.dtype == float and column.strides == (column.itemsize,)):
            return NotImplemented
        if (first := self._by_address.setdefault((column.ctypes.data, len(column)), column)) is not column:
            # Pickle writes an object once, however often it is met.
            return np.asarray, (first,)
        if len(column) > _ROWS_LOOKED_AT and np.count_nonzero(column[:_ROWS_LOOKED_AT]) < _ROWS_LOOKED_AT / 2:
            row_indexes = np.flatnonzero(column != 0)
            return _among_zeros, (len(column), row_indexes.astype(np.int32), column.take(row_indexes))
        return NotImplemented


def _among_zeros(height: int, row_indexes: Array, values: Array) -> Array:
    column = np.zeros(height)
    column[row_indexes] = values
    return column
