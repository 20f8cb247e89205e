"""Keeps the survey's condensed batches for the reduction, so that the book is read only once."""

import pickle
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from threading import Lock

from reportgen import progress
from reportgen.book.condensed import Condensed

BYTES_IN_MEMORY = 1 << 26


class Shelf:
    def __init__(self) -> None:
        # The file has no name, so no policy row outlives the process, however that ends.
        self.file = tempfile.SpooledTemporaryFile(BYTES_IN_MEMORY)  # noqa: SIM115
        self.lock = Lock()
        self.batches = 0

    @property
    def is_whole(self) -> bool:
        return not self.file.closed

    def put(self, batch: Condensed) -> None:
        with self.lock:
            try:
                if self.is_whole:
                    pickle.dump(batch, self.file, 5)
                    self.file.flush()
                    self.batches += 1
            except OSError:
                # Without room on the disk, the book is read again.
                self.close()

    def __iter__(self) -> Iterator[Condensed]:
        self.file.seek(0)
        for done in range(self.batches):
            progress.report(f"Summing the book: {done / self.batches:.0%}")
            yield pickle.load(self.file)

    def clear(self) -> None:
        self.batches = 0
        if self.is_whole:
            self.file.seek(0)

    def close(self) -> None:
        with suppress(OSError):
            self.file.close()
