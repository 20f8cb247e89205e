"""Runs Python on Spark's executors, and sends decoded rows between them in parcels.

Rows are shared out by their keys as decoded, since Spark would not know that `0017` and `17.0` are one policy.
"""

import io
import pickle
from collections.abc import Callable, Iterator
from functools import cache
from itertools import groupby
from typing import Any, TypeVar

import polars as pl

from reportgen.book.extract.reader import ROWS_PER_TABLE
from reportgen.book.extract.regrouping import BUCKETS, Grouping
from reportgen.book.refusal import RowsRefused
from reportgen.common.errors import InputError
from reportgen.stats.cells import Ints

T = TypeVar("T")
SHARES = 128
"""At most this many tasks work on grouped rows."""
_FAULT, _BESIDE, _ROWS = range(3)
"""The kinds of parcel, in the order in which a task opens them."""


def results_of(frame: Any, work: Callable[[Iterator[Any]], T]) -> list[T]:
    """Return the result of some work on each partition's Arrow batches."""

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow
        from pyspark import cloudpickle

        result: Any
        try:
            result = work(batches)
        except (InputError, RowsRefused) as error:
            # Raised here, it would reach the user inside a Java stack trace.
            result = error
        # A table's formulas are often lambdas, which plain pickle refuses.
        yield pyarrow.RecordBatch.from_pydict({"sums": [cloudpickle.dumps(result)]})

    results = [pickle.loads(row.sums) for row in frame.mapInArrow(run, "sums binary").collect()]
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def parcelled(
    frame: Any, decoded: Callable[[Iterator[Any]], Iterator[pl.DataFrame]], grouping: Grouping, *, is_beside: bool
) -> Any:
    """Return a Spark frame of parcels, each of which holds some rows of one share of the keys.

    Rows that are `is_beside` others, as claims are beside policies, are opened first and all at once.
    """

    def parcels(batches: Iterator[Any]) -> Iterator[tuple[int, int, bytes]]:
        try:
            for batch in decoded(batches):
                # Another process would not know the codes.
                rows = batch.with_columns(pl.col(pl.Categorical).cast(pl.String))
                if is_beside:
                    # The transactions of a claim that has no key must still be seen together.
                    rows = rows.filter(~pl.col("blank")).drop("blank").with_columns(source_row=pl.lit(0, pl.Int64))
                grouped, others = grouping.split(rows)
                if grouped is not None:
                    # By the low bits of a bucket, so that a share spreads over all the buckets of its own sorting.
                    shares = grouping.buckets(grouped, SHARES * BUCKETS) % SHARES
                    yield from _shared_out(grouped, shares, _BESIDE if is_beside else _ROWS)
                if others is not None:
                    # These need stay with no others, and go whole to any share.
                    yield others.head(1).hash_rows().item() % SHARES, _ROWS, others.write_ipc_stream(None).getvalue()
        except InputError as error:
            yield 0, _FAULT, str(error).encode()

    def run(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow

        for share, kind, data in parcels(batches):
            yield pyarrow.RecordBatch.from_pydict({"share": [share], "kind": [kind], "hash": [_hash()], "rows": [data]})

    return frame.mapInArrow(run, "share long, kind long, hash long, rows binary")


def _shared_out(rows: pl.DataFrame, shares: Ints, kind: int) -> Iterator[tuple[int, int, bytes]]:
    parts = rows.with_columns(share=shares).partition_by("share", include_key=False, as_dict=True)
    for (share,), part in parts.items():
        yield share, kind, part.write_ipc_stream(None).getvalue()


@cache
def _hash() -> int:
    """Return a fixed row's hash, by which a task can tell that another's Polars hashes differently."""
    return int(pl.DataFrame({"text": ["policy"], "number": [1.5]}).hash_rows().item() >> 1)


def on_shares(parcels: Any, work: Callable[[pl.DataFrame | None, Iterator[pl.DataFrame]], T]) -> list[T]:
    """Return the result of some work on each task's parcels: any rows beside the others, and then batches of those."""

    def opened(batches: Iterator[Any]) -> Iterator[tuple[int, pl.DataFrame]]:
        for parcel in (parcel for batch in batches for parcel in batch.to_pylist()):
            if parcel["kind"] == _FAULT:
                raise InputError(parcel["rows"].decode())
            if parcel["hash"] != _hash():
                raise InputError("Spark's executors differ in their build of Polars. Install the same one on each.")
            yield parcel["kind"], pl.read_ipc_stream(io.BytesIO(parcel["rows"]))

    def run(batches: Iterator[Any]) -> T:
        from pyspark import TaskContext

        beside = None
        for kind, frames in groupby(opened(batches), lambda parcel: parcel[0]):
            if kind == _ROWS:
                return work(beside, (rows for _, rows in frames))
            first = TaskContext.get().partitionId() * ROWS_PER_TABLE
            beside = pl.concat(rows for _, rows in frames).with_columns(source_row=pl.int_range(pl.len()) + first)
        return work(beside, iter(()))

    return results_of(parcels.repartition("share").sortWithinPartitions("kind"), run)
