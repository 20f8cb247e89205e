"""Keeps the survey's condensed batches for the reduction, so that the book is read only once."""

import pickle
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from threading import Lock

from reportgen import progress
from reportgen.book.condensed import Condensed
from reportgen.book.packing import packed

BYTES_IN_MEMORY = 1 << 26


class Shelf:
    def __init__(self) -> None:
        # The file has no name, so no policy row outlives the process, however that ends.
        self.file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        self.lock = Lock()
        self.sizes: list[int] = []

    @property
    def is_whole(self) -> bool:
        return not self.file.closed

    def put(self, batch: Condensed) -> None:
        data = packed(batch)
        with self.lock:
            try:
                if self.is_whole:
                    self.file.write(data)
                    self.file.flush()
                    self.sizes.append(len(data))
            except OSError:
                # Without room on the disk, the book is read again.
                self.close()

    def pending(self) -> Iterator[Callable[[], Condensed]]:
        self.file.seek(0)
        for done, size in enumerate(self.sizes):
            progress.report(f"Summing the book: {done / len(self.sizes):.0%}")
            yield partial(pickle.loads, self.file.read(size))

    def clear(self) -> None:
        self.sizes = []
        if self.is_whole:
            self.file.seek(0)
            self.file.truncate()

    def close(self) -> None:
        with suppress(OSError):
            self.file.close()
