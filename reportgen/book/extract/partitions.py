"""Runs one pass over the book, on a few threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from threading import Event, Lock
from typing import Protocol, TypeVar

import numpy as np
import polars as pl

from reportgen.book.extract.reader import Extract
from reportgen.book.extract.regrouping import Grouping, grouped
from reportgen.book.extract.window import Window

T = TypeVar("T")
Batch = TypeVar("Batch")
Work = Callable[[Iterator[pl.DataFrame]], T]
MOST_THREADS = 4
BATCHES_ALONE = 10
"""Other threads join in after so many batches. On a smaller book they take memory, and save no time."""


class Partitions(Protocol):
    """An extract, on one machine or on many."""

    def map(self, work: Work[T], grouping: Grouping | None = None) -> list[T]:
        """Return the work's result on each share of the batches. How they are shared must not matter to the caller."""


@dataclass(frozen=True)
class LocalPartitions:
    """An extract that this process's threads read."""

    extract: Extract
    window: Window | None

    def map(self, work: Work[T], grouping: Grouping | None = None) -> list[T]:
        """Return the work's result from each thread."""
        with grouped(self.extract.pending(self.window), grouping) as steps:
            return in_threads(work, steps)


class _SharedQueue(Iterator[Batch]):
    """Batches that several threads take in turn. Unlike a generator, it keeps none alive once it has given it."""

    def __init__(self, pending: Iterable[Callable[[], Batch | None]]) -> None:
        self._pending, self._lock = iter(pending), Lock()
        self._given, self.is_stopped, self.needs_help = 0, False, Event()

    def __next__(self) -> Batch:
        while not self.is_stopped:
            with self._lock:
                ready, self._given = next(self._pending), self._given + 1
                if self._given > BATCHES_ALONE:
                    self.needs_help.set()
            try:
                batch = ready()
            except StopIteration as error:
                # It would pass for the end of the book.
                raise RuntimeError("A batch could not be made.") from error
            if batch is not None:
                return batch
        raise StopIteration

    def stop(self) -> None:
        """Give no more batches, and release any thread that is waiting to help."""
        self.is_stopped = True
        self.needs_help.set()


def in_threads(work: Callable[[Iterator[Batch]], T], pending: Iterable[Callable[[], Batch | None]]) -> list[T]:
    """Return one result from each thread, which takes batches from `pending` until none is left."""
    queue = _SharedQueue(pending)

    def run() -> T:
        try:
            return work(queue)
        finally:
            queue.stop()

    def help_out() -> T:
        queue.needs_help.wait()
        return run()

    # glibc keeps freed memory only up to twice the largest block that it has yet freed. Without this, each batch's
    # arrays go back to the system and are faulted in again.
    np.empty(30 << 20, np.uint8)
    threads = min(pl.thread_pool_size(), os.cpu_count() or 1, MOST_THREADS)
    with ThreadPoolExecutor(MOST_THREADS) as pool:
        try:
            helpers = [pool.submit(copy_context().run, help_out) for _ in range(threads - 1)]
            # This thread takes a share, since the memory that a thread frees serves only its own later work.
            return [run(), *(helper.result() for helper in helpers)]
        finally:
            queue.stop()
