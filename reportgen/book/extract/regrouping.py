"""Brings each policy's rows into one batch, by hash-partitioning on its key. A large book spills to the disk."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from threading import Lock
from time import sleep
from typing import IO

import numpy as np
import polars as pl

from reportgen.book.extract.keys import partition_of
from reportgen.book.extract.reader import Pending
from reportgen.book.extract.row_store import RowStore, StoredRows
from reportgen.book.extract.side_table import SideTable
from reportgen.book.extract.table import BATCH_ROWS
from reportgen.stats.cells import Ints

BUCKETS = 512
BYTES_IN_MEMORY = 1 << 27
Step = Callable[[], pl.DataFrame | None]
"""Some work, which may give a batch."""


@dataclass(frozen=True)
class Grouping:
    """The columns whose equal values must reach the same batch."""

    keys: tuple[str, ...]
    has_left_out: bool = False
    """Whether that holds for the rows outside the pack's periods too, as it does if they could match a claim."""
    claims: SideTable | None = None
    """Where the claims are known, it holds only for those that could."""

    def split(self, rows: pl.DataFrame) -> tuple[pl.DataFrame | None, pl.DataFrame | None]:
        """Return the rows that must be grouped, and those that need not be."""
        if "left_out" not in rows or (self.has_left_out and not self.claims) or not rows["left_out"].any():
            return rows, None
        is_loose = rows["left_out"]
        if self.claims:
            is_loose = is_loose.clone().scatter(self.claims.candidates(rows)[0], False)
        return (None, rows) if is_loose.all() else (rows.filter(~is_loose), rows.filter(is_loose))

    def buckets(self, rows: pl.DataFrame, count: int) -> Ints:
        """Return one of `count` buckets for each row, by its keys."""
        buckets = partition_of(rows, self.keys, count)
        if len(self.keys) == 1 and (keys := rows[self.keys[0]]).has_nulls():
            # Rows without a key have nothing to stay with, and must not pile up in one bucket.
            return np.where(keys.is_null().to_numpy(), rows["source_row"].to_numpy() % count, buckets)
        return buckets


@contextmanager
def grouped(pending: Iterable[Pending], grouping: Grouping | None) -> Iterator[Iterable[Step]]:
    """Give the same rows in batches that each hold every row of their keys. Any thread may take the next step.

    The first steps only sort their own rows away, and give nothing but any rows that need no grouping.
    """
    if grouping is None:
        yield pending
        return
    # The file has no name, so no policy row outlives the process, however that ends.
    with tempfile.TemporaryFile() as file:
        yield _steps(pending, _Runs(file, grouping))


def _steps(pending: Iterable[Pending], runs: "_Runs") -> Iterator[Step]:
    unsorted: set[int] = set()

    def sort_away(number: int, batch: Pending) -> pl.DataFrame | None:
        rows, others = runs.grouping.split(batch())
        runs.add(rows)
        unsorted.remove(number)
        return others

    for number, batch in enumerate(pending):
        unsorted.add(number)
        yield partial(sort_away, number, batch)
    # A thread waits for the others in short steps, so that it can be stopped if one of them fails.
    while unsorted:
        yield partial(sleep, 0.005)
    yield from runs.batches()


class _Runs:
    """Runs of rows, each in order of bucket. Once they outgrow the memory, all of them go to the file."""

    def __init__(self, file: IO[bytes], grouping: Grouping) -> None:
        self.store, self.grouping, self.lock = RowStore(file), grouping, Lock()
        self.waiting: list[pl.DataFrame] = []
        self.held: list[tuple[pl.DataFrame, Ints]] = []
        """Each run, with where each bucket starts in it."""
        self.stored: list[tuple[StoredRows, Ints]] = []

    def add(self, rows: pl.DataFrame | None) -> None:
        with self.lock:
            self.waiting += [] if rows is None else [rows]
            if sum(map(len, self.waiting)) < BATCH_ROWS * 2 // 3:
                return
            waiting, self.waiting = self.waiting, []
        self._sort(pl.concat(waiting, how="diagonal"))

    def _sort(self, rows: pl.DataFrame) -> None:
        buckets = self.grouping.buckets(rows, BUCKETS).astype(np.uint16)
        order = pl.Series(np.argsort(buckets, kind="stable").astype(np.uint32))
        starts = np.append(0, np.bincount(buckets, minlength=BUCKETS).cumsum())
        if self.stored or rows.estimated_size() + sum(run.estimated_size() for run, _ in self.held) > BYTES_IN_MEMORY:
            self.stored.append((self.store.put(rows, order), starts))
        else:
            self.held.append((rows.rechunk()[order], starts))

    def batches(self) -> Iterator[Pending]:
        if self.waiting:
            self._sort(pl.concat(self.waiting, how="diagonal"))
            self.waiting = []
        while self.stored and self.held:
            rows, starts = self.held.pop()
            self.stored.append((self.store.put(rows), starts))
        starts = sum((starts for _, starts in (*self.held, *self.stored)), np.zeros(BUCKETS + 1, np.int64))
        edges = np.searchsorted(starts, np.linspace(0, starts[-1], -(-starts[-1] // BATCH_ROWS) + 1))
        for first, stop in pairwise(np.unique(edges).tolist()):
            if self.stored:
                yield self.store.get([(rows, slice(*starts[[first, stop]])) for rows, starts in self.stored])
            else:
                spans = [rows[starts[first] : starts[stop]] for rows, starts in self.held]
                yield partial(pl.concat, spans, how="diagonal", rechunk=True)
