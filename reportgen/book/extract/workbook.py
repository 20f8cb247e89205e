"""Excel and OpenDocument workbooks."""

import logging
from collections import defaultdict
from pathlib import Path

import fastexcel
import polars as pl

from reportgen.book.extract.header import SEARCHED_ROWS, Wanted
from reportgen.book.extract.table import LEAD, RawTable, blank_furniture, sliced
from reportgen.errors import InputError, suggest


def open_workbook(path: Path, sheet: str | None, wanted: Wanted) -> RawTable:
    # It warns of each empty column.
    logging.getLogger("fastexcel").setLevel(logging.ERROR)
    try:
        return _open(path, sheet, wanted)
    except fastexcel.FastExcelError:
        raise InputError(f"{path.name}: this is not a readable workbook. Save it again, without a password.") from None


def _open(path: Path, sheet: str | None, wanted: Wanted) -> RawTable:
    book = fastexcel.read_excel(path)
    sheets = [name for name in book.sheet_names if sheet is None or name.strip().casefold() == sheet.casefold()]
    if not sheets:
        raise InputError(f"{path.name} has no sheet '{sheet}'. {suggest(sheet or '', book.sheet_names)}")
    heads = {
        name: book.load_sheet(name, header_row=None, skip_rows=0, n_rows=SEARCHED_ROWS, dtypes="string")
        .to_polars()
        .rows()
        for name in sheets
    }
    found = {name: wanted.best(rows) for name, rows in heads.items()}
    whole = [name for name in sheets if wanted.names and found[name][0][0] == len(wanted.names)]
    if len(whole) > 1:
        raise InputError(
            f"{path.name}: the sheets {', '.join(whole)} all hold the named columns. "
            f"List those to read, as {{file: {path.name}, sheet: {whole[0]}}}."
        )
    chosen = max(sheets, key=lambda name: found[name][0])
    position, name = found[chosen][1], f"{path.name}, sheet {chosen}"
    header = heads[chosen][position] if heads[chosen] else ()
    columns = wanted.locate(header, name)
    cells = _cells(book.load_sheet(chosen, header_row=None, skip_rows=position + 1, schema_sample_rows=None))
    if cells.is_empty():
        return RawTable(name, sliced(cells))
    lead = next(index for index, cell in enumerate(header) if cell)
    frame = cells.select(pl.nth(lead).alias(LEAD), *(pl.nth(index).alias(to) for to, index in columns.items()))
    return RawTable(name, sliced(blank_furniture(frame, list(columns))), first_row=position + 2)


def _cells(sheet: fastexcel.ExcelSheet) -> pl.DataFrame:
    """A broken formula must not read as a blank, which can mean no claims. #N/A, a look-up that found none, does."""
    values, errors = sheet.to_arrow_with_errors()
    cells, broken = pl.DataFrame(values), defaultdict(list)
    for error in errors.errors if errors else ():
        if "Error(NA)" not in error.detail:
            broken[error.offset_position[1]].append(error.offset_position[0])
    return cells.with_columns(
        cells.to_series(at).cast(pl.String).scatter(rows, "#ERROR") for at, rows in broken.items()
    )
