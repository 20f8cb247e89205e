"""Runs the same passes on the partitions of a Spark DataFrame. Only their sums come back."""

import hashlib
import json
import pickle
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import polars as pl

from reportgen.book.extract.decoder import Decoder
from reportgen.book.extract.fields import Field
from reportgen.book.extract.formats import stored_names
from reportgen.book.extract.header import Wanted
from reportgen.book.extract.keys import padded_keys
from reportgen.book.extract.partitions import Work, grouped
from reportgen.book.extract.reader import Extract, Part, typed_batch, wanted_columns
from reportgen.book.extract.table import BATCH_ROWS, RawTable, enlarged
from reportgen.book.refusal import RowsRefused
from reportgen.errors import InputError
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
    return type(frame).__module__.startswith("pyspark")


def _used(frame: Any, wanted: Wanted) -> tuple[Any, tuple[str, ...]]:
    """The wanted columns, called c0, c1 and so on; and the spec's names for them."""
    stored = stored_names(frame.columns, NAME, wanted)
    frame = frame.select([frame["`" + name.replace("`", "``") + "`"] for name in stored.values()])
    return frame.toDF(*(f"c{position}" for position in range(len(stored)))), tuple(stored)


def spark_digest(frame: Any, fields: Mapping[str, Field]) -> str:
    """Of the columns used. Each row's SHA-256 is summed, so neither row order nor partitioning can matter."""
    from pyspark.sql import functions

    frame, columns = _used(frame, Wanted(tuple(sorted({field.column for field in fields.values()}))))
    row = functions.sha2(functions.to_json(functions.struct(*frame.columns), _EXACT_TIMES), 256)
    quarters = (functions.conv(functions.substring("row", start, 16), 16, 10) for start in (1, 17, 33, 49))
    sums = (functions.sum(quarter.cast("decimal(20,0)")) for quarter in quarters)
    (totals,) = frame.select(row.alias("row")).agg(functions.count("row"), *sums).collect()
    return hashlib.sha256(json.dumps([columns, [int(total or 0) for total in totals]]).encode()).hexdigest()


@dataclass(frozen=True)
class SparkPartitions:
    frame: Any
    columns: tuple[str, ...]
    """The spec's names for the frame's columns, which are called c0, c1 and so on."""
    extract: Extract
    """Holds the decoder, but no rows."""

    @classmethod
    def of(cls, frame: Any, fields: Mapping[str, Field], run: Run[BookSpec], grain: Grain) -> "SparkPartitions":
        frame, columns = _used(frame, wanted_columns(fields, run))
        decoder = Decoder(NAME, fields, grain, run.spec.data.decimal, run.spec.data.date_order)
        decoder = _on_first_rows(frame, columns, decoder.settled) or decoder
        for column in decoder.unsettled:
            filled = frame.filter(frame[f"c{columns.index(column)}"].cast("string").rlike(r"\S"))
            decoder = _on_first_rows(filled, columns, decoder.settled_further) or decoder
        table = RawTable(NAME, lambda: iter(()))
        return cls(frame, columns, Extract("data.policies", [Part(table, decoder, None)]))

    def padded_keys(self) -> frozenset[str]:
        head = SparkPartitions(self.frame.limit(BATCH_ROWS), self.columns, self.extract)
        return frozenset().union(*head.map(lambda batches: frozenset().union(*map(padded_keys, batches)), []))

    def map(self, work: Work[T], grouping: Sequence[str]) -> list[T]:
        from pyspark.sql import functions

        frame, decoder = self.frame, self.extract.parts[0].decoder
        keys = [decoder.fields[alias] for alias in grouping if alias in decoder.fields]
        if keys:
            texts = (frame[f"c{self.columns.index(key.column)}"].cast("string") for key in keys)
            frame = frame.repartition(
                *(functions.regexp_replace(functions.upper(t), r"^[\s0]+|(\.0)?\s*$", "") for t in texts)
            )
        elif grouping:
            frame = frame.coalesce(1)

        def on_partition(raw: Iterator[pl.DataFrame]) -> T:
            pending = (partial(typed_batch, batch, decoder, 1) for batch in raw)
            return work(batch() for batch in grouped(pending, grouping))

        return _on_partitions(frame, self.columns, on_partition) or [work(iter(()))]


def _on_first_rows(frame: Any, columns: Sequence[str], work: Callable[[Iterator[pl.DataFrame]], T]) -> T | None:
    return next(iter(_on_partitions(frame.limit(BATCH_ROWS).coalesce(1), columns, work)), None)


def _on_partitions(frame: Any, columns: Sequence[str], work: Callable[[Iterator[pl.DataFrame]], T]) -> list[T]:
    def run(batches: Iterator[Any]) -> Iterator[Any]:
        import pyarrow

        result: Any
        try:
            names = {f"c{position}": name for position, name in enumerate(columns)}
            result = work(enlarged(pl.DataFrame(batch).rename(names) for batch in batches))
        except (InputError, RowsRefused) as error:
            # Raised here, it would reach the user inside a Java stack trace.
            result = error
        yield pyarrow.RecordBatch.from_pydict({"sums": [pickle.dumps(result)]})

    results = [pickle.loads(row.sums) for row in frame.mapInArrow(run, "sums binary").collect()]
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results
