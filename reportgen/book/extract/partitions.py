"""Runs one pass over the book, on a few threads, in batches that keep each policy's rows together."""

import io
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from threading import Event, Lock
from typing import IO, Protocol, TypeVar

import numpy as np
import polars as pl

from reportgen.book.extract.keys import key_hashes
from reportgen.book.extract.reader import Extract, Pending
from reportgen.book.extract.table import BATCH_ROWS

T = TypeVar("T")
Batch = TypeVar("Batch")
Work = Callable[[Iterator[pl.DataFrame]], T]
MOST_THREADS = 4
BUCKETS = 512
ROWS_IN_MEMORY = 1_000_000


class Partitions(Protocol):
    def map(self, work: Work[T], grouping: Sequence[str]) -> list[T]:
        """Each result covers some of the batches. How they are shared out must not matter to the caller."""


@dataclass(frozen=True)
class LocalPartitions:
    extract: Extract

    def map(self, work: Work[T], grouping: Sequence[str]) -> list[T]:
        return in_threads(work, grouped(self.extract.pending(), grouping))


def in_threads(work: Callable[[Iterator[Batch]], T], pending: Iterable[Callable[[], Batch]]) -> list[T]:
    """One result from each thread, which takes batches from `pending` until none is left."""
    queue, lock, stopped = iter(pending), Lock(), Event()

    def batches() -> Iterator[Batch]:
        while not stopped.is_set():
            with lock:
                batch = next(queue, None)
            if batch is None:
                return
            yield batch()

    def run() -> T:
        try:
            return work(batches())
        except BaseException:
            stopped.set()
            raise

    # glibc keeps freed memory only up to twice the largest block that it has yet freed. Without this, each batch's
    # arrays go back to the system and are faulted in again.
    np.empty(30 << 20, np.uint8)
    threads = min(pl.thread_pool_size(), os.cpu_count() or 1, MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        futures = [pool.submit(copy_context().run, run) for _ in range(threads)]
        try:
            return [future.result() for future in futures]
        finally:
            stopped.set()


def grouped(pending: Iterable[Pending], grouping: Sequence[str]) -> Iterator[Pending]:
    """The same rows, in batches that each hold every row of their keys. A large book goes by way of the disk."""
    if not grouping:
        yield from pending
        return
    held: list[pl.DataFrame] = []
    # The file has no name, so no policy row outlives the process, however that ends.
    with tempfile.TemporaryFile() as file:
        spill = _Spill(file)
        for batch in pending:
            rows = batch()
            held.append(rows.with_columns(bucket=_buckets(rows, grouping)))
            if sum(map(len, held)) > ROWS_IN_MEMORY:
                spill.write(pl.concat(held))
                held = []
        if held and not spill.extents:
            rows = pl.concat(held)
            count = -(-rows.height // BATCH_ROWS) or 1
            parts = rows.with_columns(pl.col("bucket") % count).partition_by("bucket", include_key=False)
            yield from (part.rechunk for part in parts)
            return
        if held:
            spill.write(pl.concat(held))
        yield from spill.batches()


def _buckets(rows: pl.DataFrame, grouping: Sequence[str]) -> pl.Series:
    # Rows without a key have nothing to stay with, and must not pile up in one bucket.
    keyless = rows.select(pl.all_horizontal(pl.col(grouping).is_null())).to_series() & (len(grouping) == 1)
    buckets = pl.Series(key_hashes(rows, grouping) % BUCKETS).cast(pl.Int64)
    return (rows["place"] % BUCKETS).zip_with(keyless, buckets)


class _Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.extents: dict[int, list[tuple[int, int, int]]] = defaultdict(list)

    def write(self, rows: pl.DataFrame) -> None:
        for (bucket,), part in rows.partition_by("bucket", include_key=False, as_dict=True).items():
            data = part.write_ipc_stream(None).getbuffer()
            self.extents[bucket].append((self.file.tell(), len(data), part.height))
            self.file.write(data)

    def batches(self) -> Iterator[Pending]:
        blocks, rows = [], 0
        for extents in self.extents.values():
            for offset, length, height in extents:
                self.file.seek(offset)
                blocks.append(self.file.read(length))
                rows += height
            if rows >= BATCH_ROWS:
                yield partial(_joined, blocks)
                blocks, rows = [], 0
        if blocks:
            yield partial(_joined, blocks)


def _joined(blocks: Sequence[bytes]) -> pl.DataFrame:
    return pl.concat([pl.read_ipc_stream(io.BytesIO(block)) for block in blocks], rechunk=True)
