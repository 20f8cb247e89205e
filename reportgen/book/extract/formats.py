"""Opens a file or a frame of any supported kind."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.book.extract.delimited import open_delimited
from reportgen.book.extract.files import InputFile
from reportgen.book.extract.header import Wanted, fold, stored_names
from reportgen.book.extract.locations import partition_values
from reportgen.book.extract.sas import open_sas
from reportgen.book.extract.table import (
    BATCH_ROWS,
    RawTable,
    Scan,
    counted,
    enlarged,
    height_of,
    sliced,
    without_binary,
)
from reportgen.common.errors import InputError, needs_extra

VALUES_AHEAD = 16_000_000
"""Parquet is read in pieces of this many values, since Polars may decode all of a piece before any is asked for."""


def open_file(file: InputFile, wanted: Wanted) -> RawTable:
    """Open a file of any format, adding any wanted column that it lacks and its folders give."""
    given = partition_values(file.path)
    with _readable(file.path.name):
        table = _open_by_kind(file, replace(wanted, elsewhere=tuple(given)))
    by_fold = {fold(name): value for name, value in given.items()}
    constants = {name: by_fold[fold(name)] for name in wanted.names or given if fold(name) in by_fold}
    folders = "".join(f"{folder}/" for folder in file.path.parent.parts if "=" in folder)

    def completed(read: Callable[..., Iterator[pl.DataFrame]], *choice: Any) -> Iterator[pl.DataFrame]:
        with _readable(folders + file.path.name):
            for batch in read(*choice):
                yield _with_constants(batch, constants) if constants else batch

    stored = table.scan.frame.collect_schema() if table.scan else {}
    return replace(
        table,
        name=folders + table.name,
        batches=partial(completed, table.batches),
        scan=table.scan and replace(table.scan, batches=partial(completed, table.scan.batches)),
        constants={name: value for name, value in constants.items() if table.scan and name not in stored},
    )


def _with_constants(batch: pl.DataFrame, constants: dict[str, str | None]) -> pl.DataFrame:
    lacking = {name: pl.lit(value, pl.String) for name, value in constants.items() if name not in batch.columns}
    if all(batch.null_count().row(0)):
        # A row without data must stay all null.
        lacking = {
            name: pl.when(pl.any_horizontal(pl.all().is_not_null())).then(constant)
            for name, constant in lacking.items()
        }
    return batch.with_columns(constant.alias(name) for name, constant in lacking.items())


def _open_by_kind(file: InputFile, wanted: Wanted) -> RawTable:
    path = file.path
    if file.is_delta:
        return _open_delta(file, wanted)
    match path.suffix.lower():
        case ".parquet" | ".pq" | ".parq":
            return _open_parquet(path, wanted)
        case ".arrow" | ".feather" | ".ipc":
            return open_frame(pl.scan_ipc(path, glob=False, hive_partitioning=False), path.name, wanted)
        case ".arrows":
            return open_frame(pl.read_ipc_stream(path), path.name, wanted)
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            from reportgen.book.extract.workbook import open_workbook

            return open_workbook(path, file.sheet, wanted)
        case ".sas7bdat":
            return open_sas(path, wanted)
    return open_delimited(path, wanted)


@contextmanager
def _readable(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError:
        raise InputError(f"{name}: this mixes text encodings. Save it again as UTF-8.") from None
    except (OSError, EOFError, zlib.error, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        cause = getattr(error, "strerror", None) or str(error).splitlines()[0]
        raise InputError(
            f"{name}: cannot be read ({cause}). Check that it is whole, and named for its format."
        ) from None


def open_frame(frame: Any, name: str, wanted: Wanted) -> RawTable:
    """Open a Polars, pandas or Arrow frame, with only the wanted columns."""
    if type(frame).__module__.startswith("pandas"):
        frame = frame.reset_index([level for level in frame.index.names if level and level not in frame.columns])
        columns = stored_names(list(frame.columns), name, wanted)
        with _readable(name):
            frame = pl.DataFrame({to: _from_pandas(frame[stored]) for to, stored in columns.items()})
    elif not isinstance(frame, pl.DataFrame | pl.LazyFrame):
        if not hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "__arrow_c_array__"):
            raise InputError(f"{name} is a {type(frame).__name__}. Pass a polars, pandas, Arrow or Spark frame.")
        frame = pl.DataFrame(frame)
    chosen = _wanted_of(frame, name, wanted)
    if isinstance(chosen, pl.DataFrame):
        return RawTable(name, sliced(without_binary(chosen)))
    return _scanned(name, chosen, lambda: [chosen])


def _wanted_of(frame: Any, name: str, wanted: Wanted) -> Any:
    # By position, since Polars reads a name such as "*" as a pattern.
    columns = wanted.locate(frame.collect_schema().names(), name)
    return frame.select(pl.nth(index).alias(to) for to, index in columns.items())


def _open_parquet(path: Path, wanted: Wanted) -> RawTable:
    scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
    if pl.Datetime in scan.collect_schema().dtypes():
        from pyarrow.parquet import read_metadata

        # Spark's own type of timestamp is in UTC, but does not say so.
        in_utc = [column.path for column in read_metadata(path).schema if column.physical_type == "INT96"]
        scan = scan.with_columns(pl.selectors.by_name(in_utc, require_all=False).dt.replace_time_zone("UTC"))
    scan = _wanted_of(scan, path.name, wanted)
    piece_rows = max(VALUES_AHEAD // max(len(scan.collect_schema()), 1), BATCH_ROWS)
    # The first is short, for those who only look at the first rows.
    starts = [0, *range(BATCH_ROWS, height := height_of(scan), piece_rows), height]
    return _scanned(path.name, scan, lambda: (scan.slice(start, stop - start) for start, stop in pairwise(starts)))


def _scanned(name: str, frame: pl.LazyFrame, pieces: Callable[[], Iterable[pl.LazyFrame]]) -> RawTable:
    """Return a table that streams the frame, piece by piece."""

    def batches(columns: Sequence[str] | None = None) -> Iterator[pl.DataFrame]:
        stored = enumerate(frame.collect_schema())
        chosen = [pl.nth(index) for index, column in stored if columns is None or column in columns] or [pl.first()]
        streamed = (batch for piece in pieces() for batch in piece.select(chosen).collect_batches(engine="streaming"))
        return counted(map(without_binary, enlarged(streamed)), lambda: height_of(frame), name)

    return RawTable(name, batches, scan=Scan(frame, batches))


def _from_pandas(column: Any) -> pl.Series:
    column = column.convert_dtypes() if column.dtype == object else column
    if column.dtype.kind in "iufbM":
        return pl.Series(column.rename(None))
    if isinstance(next(iter(column.dropna()), None), bytes):
        return pl.Series(column.to_numpy(dtype=object, na_value=None).tolist(), dtype=pl.Binary)
    # As text, a column of mixed objects is read as a CSV's would be.
    return pl.Series(column.astype("string").to_numpy(dtype=object, na_value=None).tolist(), dtype=pl.String)


def _open_delta(file: InputFile, wanted: Wanted) -> RawTable:
    with needs_extra("delta", f"Reading {file.path.name}"):
        from deltalake import DeltaTable, QueryBuilder
        from deltalake.exceptions import DeltaError

    try:
        table = DeltaTable(file.path, version=file.version)
    except DeltaError as error:
        raise InputError(f"{file.path.name}: this Delta table or version cannot be opened ({error}).") from None
    name, protocol = file.path.name, table.protocol()
    if protocol.min_reader_version != 2 and "columnMapping" not in (protocol.reader_features or ()):
        return replace(open_frame(pl.scan_delta(table), name, wanted), version=table.version())
    # Polars cannot read a table whose columns are mapped.
    columns = stored_names([stored.name for stored in table.schema().fields], name, wanted)
    listed = ", ".join(
        '"{}" AS c{}'.format(stored.replace('"', '""'), index) for index, stored in enumerate(columns.values())
    )

    def batches() -> Iterator[pl.DataFrame]:
        query = QueryBuilder().register("policies", table)
        # With one reader the rows come in the same order each time, so that a message can quote one.
        query.execute("SET datafusion.execution.target_partitions = 1").read_all()
        for batch in enlarged(map(pl.DataFrame, query.execute(f"SELECT {listed} FROM policies"))):
            yield without_binary(batch.rename(dict(zip(batch.columns, columns, strict=True))))

    return RawTable(name, batches, version=table.version())
