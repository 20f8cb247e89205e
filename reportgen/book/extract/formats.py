"""Opens a file or a frame of any supported kind."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from reportgen.book.extract.delimited import open_delimited
from reportgen.book.extract.files import InputFile
from reportgen.book.extract.header import Wanted
from reportgen.book.extract.table import RawTable, enlarged, sliced
from reportgen.errors import InputError, needs_extra

ROWS_AHEAD = 1 << 22
"""Left to itself, Polars decodes many row groups ahead, and some writers put millions of rows in each."""


def open_file(file: InputFile, wanted: Wanted) -> RawTable:
    with _readable(file.path.name):
        table = _open_by_kind(file, wanted)

    def batches() -> Iterator[pl.DataFrame]:
        with _readable(file.path.name):
            yield from table.batches()

    return replace(table, batches=batches)


def _open_by_kind(file: InputFile, wanted: Wanted) -> RawTable:
    path = file.path
    if file.is_delta:
        return _open_delta(file, wanted)
    match path.suffix.lower():
        case ".parquet" | ".pq" | ".parq":
            return _open_parquet(path, wanted)
        case ".arrow" | ".feather" | ".ipc":
            return open_frame(pl.scan_ipc(path, glob=False), path.name, wanted)
        case ".arrows":
            return open_frame(pl.read_ipc_stream(path), path.name, wanted)
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            from reportgen.book.extract.workbook import open_workbook

            return open_workbook(path, file.sheet, wanted)
        case ".sas7bdat":
            return _open_sas(path, wanted)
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


def stored_names(present: Sequence[Any], name: str, wanted: Wanted) -> dict[str, Any]:
    """The table's own name for each wanted column."""
    return {to: present[index] for to, index in wanted.locate([str(column) for column in present], name).items()}


def open_frame(frame: Any, name: str, wanted: Wanted) -> RawTable:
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
        return RawTable(name, sliced(chosen))
    return RawTable(name, lambda: _whole(chosen.collect_batches(engine="streaming"), chosen, name))


def _wanted_of(frame: Any, name: str, wanted: Wanted) -> Any:
    columns = stored_names(frame.collect_schema().names(), name, wanted)
    return frame.select(pl.col(stored).alias(to) for to, stored in columns.items())


def _open_parquet(path: Path, wanted: Wanted) -> RawTable:
    scan = _wanted_of(pl.scan_parquet(path, glob=False), path.name, wanted)
    starts = range(0, _height(scan), ROWS_AHEAD)

    def batches() -> Iterator[pl.DataFrame]:
        for start in starts:
            yield from scan.slice(start, ROWS_AHEAD).collect_batches(engine="streaming")

    return RawTable(path.name, lambda: _whole(batches(), scan, path.name))


def _whole(batches: Iterable[pl.DataFrame], scan: pl.LazyFrame, name: str) -> Iterator[pl.DataFrame]:
    """Where damage makes Polars panic, its batches end early without an error."""
    read = 0
    for batch in enlarged(batches):
        read += batch.height
        yield batch
    if read != (rows := _height(scan)):
        raise InputError(
            f"{name}: it has {rows:,} rows, but {read:,} were read. Check that it is whole, or export it again."
        )


def _height(scan: pl.LazyFrame) -> int:
    return scan.select(pl.len()).collect(engine="streaming").item()


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype.kind in "iufbM" and type(column.dtype).__module__.startswith("numpy"):
        return pl.Series(column.to_numpy())
    # As text, a column of mixed objects needs no pyarrow and is read as a CSV's would be.
    return pl.Series(column.astype("string").to_numpy(dtype=object, na_value=None).tolist(), dtype=pl.String)


def _open_sas(path: Path, wanted: Wanted) -> RawTable:
    with needs_extra("sas", f"Reading {path.name}"):
        import pyreadstat

    try:
        layout = pyreadstat.read_sas7bdat(path, metadataonly=True, output_format="polars")[1]
        used = list(stored_names(layout.column_names, path.name, wanted).values())
        frame = pyreadstat.read_sas7bdat(path, usecols=used, output_format="polars")[0]
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise InputError(f"{path.name}: this is not a readable SAS data set ({error}). Export it again.") from None
    return open_frame(frame, path.name, wanted)


def _open_delta(file: InputFile, wanted: Wanted) -> RawTable:
    with needs_extra("delta", f"Reading {file.path.name}"):
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError

    try:
        table = DeltaTable(file.path, version=file.version)
    except DeltaError as error:
        raise InputError(f"{file.path.name}: this Delta table or version cannot be opened ({error}).") from None
    return replace(open_frame(pl.scan_delta(table), file.path.name, wanted), version=table.version())
