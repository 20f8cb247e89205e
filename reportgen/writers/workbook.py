"""Every table of a pack, as numbers."""

import io
import re
from collections.abc import Sequence
from datetime import date, datetime
from typing import Any

import xlsxwriter

from reportgen.blocks.inline import without_controls
from reportgen.blocks.tables import Table
from reportgen.document.compose import Document

_FORMATS = {
    "ratio": "0.000",
    "index": "0.000",
    "coarse": "0.00",
    "change": "+0.000;-0.000;0.000",
    "percent": "0.0%",
    "swing": "+0.0%;-0.0%;0.0%",
    "count": "#,##0",
    "money": "#,##0",
    "gain": "+#,##0;-#,##0;0",
    "p": "0.000",
    "date": "yyyy-mm-dd",
}
FIRST_ROW = 2


def sheet_names(tables: Sequence[Table]) -> list[str]:
    """Each table's own name, made to fit Excel's rules."""
    names: dict[str, str] = {"contents": "Contents", "history": ""}  # Excel keeps "History" for itself.
    for position, table in enumerate(tables, 1):
        name = re.sub(r"[^\w .-]|[^\x00-\uffff]", "-", table.name)
        if len(name) > 31 or name.lower() in names:
            name = f"{name[: 29 - len(str(position))]}~{position}"
        names[name.lower()] = name
    return list(names.values())[2:]


def workbook(document: Document) -> bytes:
    """A sheet for each table, after one that lists them."""
    tables, title, as_at = document.every(Table), document.paper.pack.title, document.paper.pack.as_at
    statuses = document.paper.say.entry("statuses")
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        book.set_properties({"title": without_controls(title), "created": datetime(as_at.year, as_at.month, as_at.day)})
        formats = {style: book.add_format({"num_format": pattern}) for style, pattern in _FORMATS.items()}
        bold, heading = book.add_format({"bold": True}), book.add_format({"bold": True, "bottom": 1, "text_wrap": True})

        def fill(name: str, caption: str, headings: list[str], rows: list[list[tuple[Any, str]]]) -> None:
            sheet = book.add_worksheet(name)
            sheet.write_string(0, 0, caption, bold)
            sheet.freeze_panes(FIRST_ROW + 1, 0)
            for column, text in enumerate(headings):
                sheet.write_string(FIRST_ROW, column, text, heading)
                longest = max((len(row[column][0]) for row in rows if isinstance(row[column][0], str)), default=0)
                sheet.set_column(column, column, min(max(longest + 2, 15), 70))
            for line, row in enumerate(rows, FIRST_ROW + 1):
                for column, (value, style) in enumerate(row):
                    if isinstance(value, str):
                        # Never `write`, which would take a label such as =1+1 for a formula.
                        sheet.write_string(line, column, statuses[value] if style == "status" else str(value))
                    elif isinstance(value, date):
                        sheet.write_datetime(line, column, value, formats["date"])
                    elif value is not None:
                        sheet.write_number(line, column, value, formats.get(style))

        names = sheet_names(tables)
        index = [[(n, "text"), (t.number, "count"), (t.caption, "text")] for n, t in zip(names, tables, strict=True)]
        fill("Contents", title, ["Sheet", "Table in the pack", "Caption"], index)
        for name, table in zip(names, tables, strict=True):
            fill(name, table.caption, *table.plain())
    return data.getvalue()
