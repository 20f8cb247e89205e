"""Runs the same passes on the partitions of a Spark DataFrame. Only their sums come back."""

import hashlib
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

import polars as pl

from reportgen.book.extract.decoder import Decoder
from reportgen.book.extract.executors import on_shares, parcelled, results_of
from reportgen.book.extract.fields import Field
from reportgen.book.extract.formats import stored_names
from reportgen.book.extract.header import Wanted
from reportgen.book.extract.keys import padded_keys
from reportgen.book.extract.partitions import Work
from reportgen.book.extract.reader import Extract, Part, frame_name, typed_batch, wanted_columns
from reportgen.book.extract.regrouping import Grouping, grouped
from reportgen.book.extract.table import BATCH_ROWS, RawTable, enlarged
from reportgen.book.extract.window import Window
from reportgen.spec import BookSpec, Run
from reportgen.spec.periods import Grain

T = TypeVar("T")
NAME = "the Spark frame"
_MOMENT = "yyyy-MM-dd'T'HH:mm:ss.SSSSSS"
_EXACT_TIMES = {
    "timeZone": "UTC",
    "timestampFormat": _MOMENT,
    "timestampNTZFormat": _MOMENT,
    "ignoreNullFields": "true",
}
"""Otherwise the session's settings would change a row's text."""


def is_spark(frame: Any) -> bool:
    """Return whether this is a Spark frame, without importing pyspark."""
    return type(frame).__module__.startswith("pyspark")


def _used(frame: Any, wanted: Wanted, name: str = NAME) -> tuple[Any, tuple[str, ...]]:
    """Return the frame with only the wanted columns, called c0, c1 and so on; and the spec's names for them."""
    stored = stored_names(frame.columns, name, wanted)
    frame = frame.select([frame["`" + column.replace("`", "``") + "`"] for column in stored.values()])
    return frame.toDF(*(f"c{index}" for index in range(len(stored)))), tuple(stored)


def spark_digest(frame: Any, fields: Mapping[str, Field]) -> str:
    """Return a hash of the columns used. Rows' SHA-256s are summed, so neither order nor partitioning matters."""
    from pyspark.sql import functions

    frame, columns = _used(frame, Wanted(tuple(sorted({field.column for field in fields.values()}))))
    row = functions.sha2(functions.to_json(functions.struct(*frame.columns), _EXACT_TIMES), 256)
    quarters = (functions.conv(functions.substring("row", start, 16), 16, 10) for start in (1, 17, 33, 49))
    sums = (functions.sum(quarter.cast("decimal(20,0)")) for quarter in quarters)
    (totals,) = frame.select(row.alias("row")).agg(functions.count("row"), *sums).collect()
    return hashlib.sha256(json.dumps([columns, [int(total or 0) for total in totals]]).encode()).hexdigest()


@dataclass(frozen=True)
class SparkPartitions:
    """A Spark frame, and how its rows are decoded."""

    frame: Any
    columns: tuple[str, ...]
    """The spec's names for the frame's columns, which are called c0, c1 and so on."""
    extract: Extract
    """Holds the decoder, but no rows."""
    window: Window | None = None

    @classmethod
    def of(
        cls, role: str, frame: Any, fields: Mapping[str, Field], run: Run[BookSpec], grain: Grain
    ) -> "SparkPartitions":
        """Open the frame, and settle from its first rows how its columns are read."""
        name = NAME if role == "data.policies" else frame_name(role)
        frame, columns = _used(frame, wanted_columns(fields, run), name)
        decoder = Decoder.of(name, fields, grain, run.spec)
        decoder = _on_first_rows(frame, columns, decoder.settled) or decoder
        for column in decoder.unsettled:
            filled = frame.filter(frame[f"c{columns.index(column)}"].cast("string").rlike(r"\S"))
            decoder = _on_first_rows(filled, columns, decoder.settled_further) or decoder
        table = RawTable(name, lambda: iter(()), first_row=None)
        return cls(frame, columns, Extract(role, [Part(table, decoder, None)]))

    def padded_keys(self, keys: Sequence[str]) -> frozenset[str]:
        """Return those of the keys in which the first rows have leading zeros."""
        head = replace(self, frame=self.frame.limit(BATCH_ROWS), window=None)
        by_task = head.map(lambda batches: [padded_keys(batch, keys) for batch in batches])
        return frozenset(key for by_batch in by_task for padded in by_batch for key in padded)

    def map(self, work: Work[T], grouping: Grouping | None = None) -> list[T]:
        """Return the work's result from each task."""
        if grouping:
            return self.map_beside(None, grouping, lambda _, batches: work(batches), grouping)
        decoded = self._decoding()
        return results_of(self.frame, lambda batches: work(decoded(batches))) or [work(iter(()))]

    def map_shares(self, work: Callable[[pl.DataFrame], T], grouping: Grouping) -> list[T]:
        """Return the work's result on each share of the rows, whole. A share has every row of its keys."""
        parcels = parcelled(self.frame, self._decoding(), grouping, is_beside=True)
        by_task = on_shares(parcels, lambda share, _: [] if share is None else [work(share)])
        return [result for share in by_task for result in share]

    def map_beside(
        self,
        other: "SparkPartitions | None",
        key: Grouping,
        work: Callable[[pl.DataFrame | None, Iterator[pl.DataFrame]], T],
        grouping: Grouping,
    ) -> list[T]:
        """Do as `map` does, giving each task the rows of another frame whose `key` is in its share."""
        parcels = parcelled(self.frame, self._decoding(), grouping, is_beside=False)
        if other:
            parcels = parcels.unionByName(parcelled(other.frame, other._decoding(), key, is_beside=True))
        dictionaries = self.extract.parts[0].decoder.dictionaries

        def on_share(share: pl.DataFrame | None, rows: Iterator[pl.DataFrame]) -> T:
            def coded(batch: pl.DataFrame) -> pl.DataFrame:
                return batch.cast(
                    {alias: dictionary.dtype for alias, dictionary in dictionaries.items() if alias in batch}
                )

            with grouped((partial(coded, batch) for batch in rows), grouping) as steps:
                batches = (step() for step in steps)
                return work(share, (batch for batch in batches if batch is not None))

        return on_shares(parcels, on_share) or [work(None, iter(()))]

    def _decoding(self) -> Callable[[Iterator[Any]], Iterator[pl.DataFrame]]:
        """Return the function that decodes Arrow batches. It holds no Spark object, so can go to a task."""
        return partial(_decoded, self.columns, self.extract.parts[0].decoder, self.window)


def _decoded(
    columns: Sequence[str], decoder: Decoder, window: Window | None, batches: Iterator[Any]
) -> Iterator[pl.DataFrame]:
    table = RawTable(decoder.source, partial(_named, columns, batches))
    return (typed_batch(raw, decoder, rows, window=window) for raw, rows in table.numbered())


def _named(columns: Sequence[str], batches: Iterator[Any]) -> Iterator[pl.DataFrame]:
    names = {f"c{index}": name for index, name in enumerate(columns)}
    return enlarged(pl.DataFrame(batch).rename(names) for batch in batches)


def _on_first_rows(frame: Any, columns: Sequence[str], work: Callable[[Iterator[pl.DataFrame]], T]) -> T | None:
    first = frame.limit(BATCH_ROWS).coalesce(1)
    return next(iter(results_of(first, lambda batches: work(_named(columns, batches)))), None)
