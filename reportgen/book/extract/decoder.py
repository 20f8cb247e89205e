"""Turns stored values into typed ones, the same way for every format."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import chain
from math import isnan
from typing import Literal

import polars as pl

from reportgen.book.extract.dates import DateOrder, is_two_way, month_of, orders_shown, read_date, without_time
from reportgen.book.extract.distinct import numbered
from reportgen.book.extract.numbers import Decimal, decimal_shown, is_missing, read_numbers, two_way_rows
from reportgen.book.extract.table import dtype_of
from reportgen.errors import InputError
from reportgen.spec.periods import MONTHS_IN, Grain, Period

Kind = Literal["number", "date", "period", "time", "key", "category", "feature"]
"""`time` is a number or a date, and `feature` a number or a category, as the data shows."""
_UNSETTLED = ("feature", "time")
UNREADABLE = float("nan")
"""Stands for text that is no number, where null stands for a missing value."""
_STRAY_WORDS, _MANY_NUMBERS = 3, 40
_UNKNOWN_VALUE = r"(?i)^\s*(-|unknown|missing|not known)\s*$"
_EPOCH = date(1970, 1, 1).toordinal()


@dataclass(frozen=True)
class Field:
    column: str
    kind: Kind
    guessed: bool = False
    """The kind was read off the first rows, so a later value that does not fit it must be reported."""


@dataclass(frozen=True)
class Decoder:
    """Small and picklable, so that it can go to a Spark partition."""

    source: str
    fields: Mapping[str, Field]
    grain: Grain = "year"
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    usual_decimal: Decimal | None = None
    """What the file's other columns show, for one that shows nothing."""
    orders: Mapping[str, DateOrder] = field(default_factory=dict)

    def settled(self, batches: Iterable[pl.DataFrame]) -> "Decoder":
        """Reads as far as is needed to learn the decimal mark, the order of dates and the kind of each feature."""
        rest = iter(batches)
        first = next(rest, None)
        if first is None:
            return self
        for name, dtype in first.schema.items():
            if not is_plain(dtype):
                raise InputError(
                    f"{self.source}: the column '{name}' holds {dtype}. Save it as text, numbers or dates."
                )
        numeric = (first[f.column] for f in self.fields.values() if f.kind == "number")
        marks = [mark for column in numeric if column.dtype == pl.String and (mark := decimal_shown(column))]
        decoder = replace(self, usual_decimal=max(marks, key=marks.count, default=None))
        fields = {alias: decoder._resolved(spec, first[spec.column]) for alias, spec in self.fields.items()}
        dated = [
            f.column for f in fields.values() if f.kind in ("date", "period") and first[f.column].dtype == pl.String
        ]
        orders = {} if self.date_order else self._date_orders(dated, chain([first], rest))
        return replace(decoder, fields=fields, orders=orders)

    @property
    def unsettled(self) -> list[str]:
        """Columns that have been empty so far."""
        return [spec.column for spec in self.fields.values() if spec.kind in _UNSETTLED]

    def settled_further(self, batches: Iterable[pl.DataFrame]) -> "Decoder":
        """Reads on until the columns that begin empty show their kind."""
        decoder = self
        for batch in batches:
            fields = {
                alias: decoder._resolved(spec, batch[spec.column]) if spec.kind in _UNSETTLED else spec
                for alias, spec in decoder.fields.items()
            }
            if not (decoder := replace(decoder, fields=fields)).unsettled:
                break
        return decoder

    def _resolved(self, spec: Field, values: pl.Series) -> Field:
        if spec.kind not in (*_UNSETTLED, "key"):
            return spec
        if values.dtype.is_temporal():
            return replace(spec, kind="category" if spec.kind == "feature" else "date")
        if values.dtype.is_numeric():
            return spec if spec.kind == "key" else replace(spec, kind="number")
        text = as_text(values.unique(maintain_order=True)).drop_nulls()
        text = text.filter(~is_missing(text))
        if text.is_empty():
            return spec
        if spec.kind == "feature":
            numbers = read_numbers(text, self.decimal or decimal_shown(text) or self.usual_decimal or "point")
            # A few words among many numbers must not turn them all into levels, which would hide a shift.
            words = numbers.null_count() + (text == "-").sum()
            is_number = not words or (words <= _STRAY_WORDS and numbers.count() > _MANY_NUMBERS)
            is_number &= not text.str.contains(r"^0\d").any()
            return replace(spec, kind="number" if is_number else "category", guessed=True)
        sample = without_time(text.head(50))
        if all(read_date(value, None, serials=False) and not value.isdigit() for value in sample):
            return replace(spec, kind="date")
        return spec if spec.kind == "key" else replace(spec, kind="number")

    def _date_orders(self, columns: list[str], batches: Iterable[pl.DataFrame]) -> dict[str, DateOrder]:
        shown: dict[str, set[DateOrder]] = {column: set() for column in columns}
        doubtful: set[str] = set()
        for batch in batches if columns else ():
            for column in columns:
                texts = without_time(batch[column].unique()).drop_nulls().to_list()
                shown[column] |= orders_shown(texts)
                doubtful |= {column} if any(map(is_two_way, texts)) else set()
            if all(shown[column] for column in doubtful):
                break
        for column in columns:
            if len(shown[column]) > 1:
                raise InputError(
                    f"{self.source}: the column '{column}' mixes day-first and month-first dates. "
                    "Export it again with dates as YYYY-MM-DD."
                )
        in_file = set().union(*shown.values())
        known = {column: shown[column] or in_file for column in columns}
        return {column: next(iter(orders)) for column, orders in known.items() if len(orders) == 1}

    def decode(self, raw: pl.DataFrame, first_row: int) -> pl.DataFrame:
        return raw.select(**{alias: self._column(raw, spec, first_row) for alias, spec in self.fields.items()})

    def _column(self, raw: pl.DataFrame, spec: Field, first_row: int) -> pl.Series | pl.Expr:
        match spec.kind:
            case "number" | "time":
                return self._numbers(raw[spec.column], spec, first_row)
            case "date":
                return self._dates(raw, spec, first_row)
            case "period":
                return self._periods(raw, spec, first_row)
            case "key":
                return as_text(raw[spec.column]).str.to_uppercase().str.strip_suffix(".0")
        # A feature is left unsettled only by a column that is empty.
        return _levels(raw, spec.column)

    def _numbers(self, values: pl.Series, spec: Field, first_row: int) -> pl.Series:
        if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null):
            numbers = values.cast(pl.Float64).rechunk()
            # Or one file's 0.1 would be another's 0.10000000149.
            numbers = numbers.round_sig_figs(7) if values.dtype == pl.Float32 else numbers
            has_nan = values.dtype.is_float() and isnan(numbers.sum())
            return numbers.fill_nan(None) if has_nan else numbers
        text = values.cast(pl.String)
        text = text.set(text.str.contains(_UNKNOWN_VALUE), None) if spec.guessed else text
        decimal = self.decimal or decimal_shown(text) or self.usual_decimal
        if decimal is None and len(rows := two_way_rows(text)):
            raise InputError(
                f"{self._at(first_row + rows[0], spec)}: '{text[rows[0]]}' could have a decimal point or a decimal "
                "comma. Set 'decimal: point' or 'decimal: comma' under data."
            )
        numbers = read_numbers(text, decimal or "point").fill_nan(None)
        if numbers.null_count() == text.null_count():
            return numbers
        rows = numbers.is_null().arg_true()
        rows = rows.filter(~is_missing(text.gather(rows)))
        if spec.guessed and len(rows):
            raise InputError(
                f"{self._at(first_row + rows[0], spec)}: '{text[rows[0]]}' is among many numbers. Give the "
                "feature 'kind: category', or 'kind: number' to read such text as missing."
            )
        return numbers.scatter(rows, UNREADABLE)

    def _dates(self, raw: pl.DataFrame, spec: Field, first_row: int) -> pl.Series:
        if dtype_of(raw, spec.column) in (pl.Date, pl.Datetime):
            return raw[spec.column].dt.date()

        def day_number(text: str, order: DateOrder | None) -> int | None:
            return day.toordinal() - _EPOCH if (day := read_date(text, order)) else None

        return self._by_distinct_value(raw, spec, first_row, day_number).cast(pl.Date)

    def _periods(self, raw: pl.DataFrame, spec: Field, first_row: int) -> pl.Series | pl.Expr:
        """Each period's first month or, for a date, its own, counted from year 0."""
        if dtype_of(raw, spec.column) in (pl.Date, pl.Datetime):
            return month_of(pl.lit(raw[spec.column]))

        def month_number(text: str, order: DateOrder | None) -> int | None:
            if (period := Period.parse(text)) is None:
                return day.year * 12 + day.month - 1 if (day := read_date(text, order)) else None
            if MONTHS_IN[period.grain] > MONTHS_IN[self.grain]:
                raise InputError(
                    f"{self.source}: the column '{spec.column}' holds {period.grain}s, such as '{text}', but the "
                    f"spec's periods are {self.grain}s. Give the spec's periods as {period.grain}s."
                )
            return period.months[0]

        return self._by_distinct_value(raw, spec, first_row, month_number)

    def _by_distinct_value(
        self, raw: pl.DataFrame, spec: Field, first_row: int, read: Callable[[str, DateOrder | None], int | None]
    ) -> pl.Series:
        if not ((dtype := dtype_of(raw, spec.column)).is_numeric() or dtype == pl.String):
            raw = raw[spec.column].cast(pl.String).to_frame()
        order = self.date_order or self.orders.get(spec.column)
        distinct, positions = numbered(raw, spec.column)
        texts = _date_texts(tuple(distinct), distinct.dtype)
        meanings = {text: read(text, order) for text in sorted(set(texts))}
        if order is None and (doubtful := [text for text in meanings if is_two_way(text)]):
            values = raw[spec.column]
            row = without_time(as_text(values)).is_in(doubtful).arg_true()[0]
            raise InputError(
                f"{self._at(first_row + row, spec)}: '{values[row]}' could be day-first or month-first, and no other "
                "date tells which. Set 'date_order: day_first' or 'date_order: month_first' under data."
            )
        decoded = pl.Series([meanings[text] for text in texts], dtype=pl.Int32)
        # In a file that is in order of period, most batches have only one.
        return decoded.new_from_index(0, raw.height) if len(decoded) == 1 else decoded[positions]

    def _at(self, row: int, spec: Field) -> str:
        return f"{self.source}, row {row}, column '{spec.column}'"


@lru_cache(16)
def _date_texts(stored: tuple[object, ...], dtype: pl.DataType) -> list[str]:
    return without_time(as_text(pl.Series(stored, dtype=dtype))).fill_null("").to_list()


def is_plain(dtype: pl.DataType) -> bool:
    return not (dtype.is_nested() or isinstance(dtype, pl.BaseExtension | pl.Object | pl.Duration))


def _levels(raw: pl.DataFrame, name: str) -> pl.Series | pl.Expr:
    """Text is left untrimmed here, since it is far quicker to trim each distinct level later."""
    return pl.nth(raw.get_column_index(name)) if dtype_of(raw, name) == pl.String else as_text(raw[name])


def as_text(values: pl.Series) -> pl.Series:
    """Trimmed, null where empty, and with 7.0 as 7, since a spreadsheet stores every code as a float."""
    if values.dtype.is_float():
        return values.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if values.dtype == pl.Datetime:
        values = values.dt.date()
    text = values.cast(pl.String)
    return text if values.dtype.is_integer() else text.str.strip_chars().replace("", None)
