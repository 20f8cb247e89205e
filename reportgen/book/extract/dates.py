"""Dates as people, SAS and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Literal

import polars as pl

from reportgen.spec.periods import MONTH_NAMES, full_year

DateOrder = Literal["day_first", "month_first"]

_TIME = r"(?i)[T :]\s*\d{1,2}:\d\d(:\d\d([.,]\d+)?)?\s*([ap]m)?\s*(z|utc|[+-]\d\d:?\d\d)?$"
_MONTH = rf"(?P<name>{'|'.join(MONTH_NAMES)})[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_EITHER_WAY = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d\d)")
_SPELLINGS = [
    re.compile(spelling)
    for spelling in (
        r"(?P<year>\d{4})[./-](?P<month>\d{1,2})[./-](?P<day>\d{1,2})",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:\.0+)?",
        rf"(?:[a-z]+day,? )?{_DAY}[ ./-]*{_MONTH}[ ,/-]*(?P<year>\d{{4}}|\d\d)",
        rf"(?:[a-z]+day,? )?{_MONTH} {_DAY},? (?P<year>\d{{4}})",
    )
]
_EXCEL_EPOCH = date(1899, 12, 30)
_EXCEL_DAYS = range(25_569, 73_051)  # 1970 to 2099


def without_time(text: pl.Series) -> pl.Series:
    stripped = text.str.strip_chars()
    return stripped.str.replace(_TIME, "") if stripped.str.contains(":", literal=True).any() else stripped


def _pairs(texts: Iterable[str]) -> Iterable[tuple[int, int]]:
    return ((int(match[1]), int(match[2])) for text in texts if (match := _EITHER_WAY.fullmatch(text)))


def orders_shown(texts: Iterable[str]) -> set[DateOrder]:
    return {"day_first" if a > 12 else "month_first" for a, b in _pairs(texts) if min(a, b) <= 12 < max(a, b) <= 31}


def is_two_way(text: str) -> bool:
    return any(first != second and max(first, second) <= 12 for first, second in _pairs([text]))


def read_date(text: str, order: DateOrder | None, *, serials: bool = True) -> date | None:
    """None where the text is no date. `serials` admits Excel's day numbers."""
    text = text.lower()
    if serials and re.fullmatch(r"\d{5}([.,]\d+)?", text) and int(text[:5]) in _EXCEL_DAYS:
        return _EXCEL_EPOCH + timedelta(int(text[:5]))
    if match := _EITHER_WAY.fullmatch(text):
        first, second, year = map(int, match.groups())
        month_first = order == "month_first" or (order is None and second > 12)
        return _valid(year, first, second) if month_first else _valid(year, second, first)
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            found = match.groupdict()
            month = MONTH_NAMES.index(found["name"]) + 1 if "name" in found else int(found["month"])
            return _valid(int(found["year"]), month, int(found["day"]))
    return None


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(full_year(year), month, day)
    except ValueError:
        return None


def month_of(day: pl.Expr) -> pl.Expr:
    return day.dt.year() * 12 + day.dt.month().cast(pl.Int32) - 1
