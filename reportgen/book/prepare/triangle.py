"""Reads a cumulative triangle that the user supplies: a row for each period, and a column for each age."""

import re

import numpy as np

from reportgen.book.extract.fields import Field
from reportgen.book.extract.files import find_files
from reportgen.book.extract.formats import open_file
from reportgen.book.extract.header import Wanted
from reportgen.book.extract.reader import open_extract
from reportgen.book.prepare.sources import BookRun
from reportgen.book.timeline import Timeline
from reportgen.errors import InputError
from reportgen.spec.data import Source
from reportgen.spec.periods import MONTHS_IN
from reportgen.stats.cells import Floats

LOWEST_FACTOR = 0.7
"""A column that falls below this share of the one before holds increments."""
_AGE = re.compile(r"\D*?(\d+)(?:\.0+)?\D*")


def read_triangle(role: str, file: str, run: BookRun, timeline: Timeline) -> tuple[Floats, Floats, int]:
    """Its cells up to `as_at`, each column's months since a period's last day, and the slot of its first row."""
    sources, size = [Source(file=file)], MONTHS_IN[timeline.grain]
    header = next(open_file(find_files(sources, run)[0], Wanted(is_cross_table=True)).batches(), None)
    names = header.columns if header is not None else []
    if names and _AGE.fullmatch(names[0]):
        raise InputError(f"{file}: the triangle's first column holds its periods. Give it a heading, such as 'Period'.")
    aged = sorted((int(found[1]), name) for name in names[1:] if (found := _AGE.fullmatch(name)))
    ages = _ages([age for age, _ in aged], size, file)
    fields = {f"c{at}": Field(name, "number") for at, (_, name) in enumerate(aged)}
    extract = open_extract(role, sources, {"month": Field(names[0], "period"), **fields}, run, grain=timeline.grain)
    table = extract.collect()
    # A last row with no period holds totals or factors.
    table = table.head(-1) if table.height > 1 and table["month"][-1] is None else table
    if len(unread := table["month"].is_null().arg_true()):
        raise InputError(f"{extract.quote(table['place'][unread[0]], ['month'])}. Give each row its {timeline.grain}.")
    table = table.with_columns(index=timeline.index_of(table["month"])).sort("index")  # type: ignore[arg-type]

    def refuse(row: int, fault: str) -> InputError:
        return InputError(f"{extract.where(table['place'][int(row)])}: {fault}")

    if len(gaps := np.flatnonzero(np.diff(table["index"].to_numpy()) != 1)):
        raise refuse(gaps[0] + 1, f"a triangle needs one row for each {timeline.grain}, with none missing or repeated.")
    cells = table.select(list(fields)).to_numpy().astype(float)
    first = table["index"][0] - timeline.periods.start
    rows, columns = np.indices(cells.shape)
    diagonals = rows + columns
    # A spreadsheet may show the future as zeros.
    is_filled = np.isfinite(cells) & (cells != 0)
    ends = [diagonals[row][filled].max() for row, filled in enumerate(is_filled) if filled.any()]
    latest = max(ends, default=-1)
    is_lost = ~np.isfinite(cells) | ((cells == 0) & (np.cumsum(is_filled, axis=1) > 0))
    if len(holes := np.argwhere(is_lost & (diagonals <= latest))):
        raise refuse(
            holes[0][0],
            f"the triangle has no figure under '{aged[holes[0][1]][1]}', though other rows reach that date. Give "
            "every row its running total at each age up to one valuation date.",
        )
    if len(negative := np.argwhere(cells < 0)):
        raise refuse(negative[0][0], "a running total is negative. The triangle must be cumulative.")
    cells[diagonals > latest] = np.nan
    for column, (before, after) in enumerate(zip(cells.T, cells.T[1:], strict=False)):
        if np.nansum(after) < LOWEST_FACTOR * before[~np.isnan(after)].sum():
            raise InputError(
                f"{file}: the triangle falls from '{aged[column][1]}' to '{aged[column + 1][1]}', so it does not add "
                "up. Give running totals, and not what each step added."
            )
    age_now = timeline.period(timeline.current).age_in_months(run.spec.as_at) + size * (timeline.current - first - rows)
    cells[ages[columns] > age_now + 1e-9] = np.nan
    width = int((~np.isnan(cells)).any(axis=0).sum())
    return cells[:, :width], ages[:width], first


def _ages(headings: list[int], size: int, file: str) -> Floats:
    """Headings count periods from 0 or 1, or months from the period's start. A first of 0 is the period's end."""
    steps = set(np.diff(headings))
    if steps in ({1}, {size}) and (headings[0] == 0 or (headings[0] == 1 and steps == {1})):
        return np.arange(0, len(headings) * size, size, dtype=float)
    if steps == {size}:
        return np.array(headings, float) - size
    raise InputError(
        f"{file}: a triangle has its periods in the first column, and then a column for each age, headed by the months "
        f"since the period began ({size}, {2 * size}, {3 * size} and so on). Its periods must be as long as the pack's."
    )
