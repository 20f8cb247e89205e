"""Turns stored values into typed ones, the same way for every format."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain
from math import isnan

import polars as pl

from reportgen.book.extract import dates
from reportgen.book.extract.date_inference import holds_dates, with_conventions
from reportgen.book.extract.distinct import numbered, numbered_text
from reportgen.book.extract.fields import Field
from reportgen.book.extract.numbers import (
    UNKNOWN,
    Decimal,
    decimal_shown,
    holds_numbers,
    is_missing,
    outcomes_as_digits,
    read_numbers,
    two_way_rows,
)
from reportgen.book.extract.table import as_text, normalised, values_of, without_binary
from reportgen.errors import InputError
from reportgen.spec.dates import DateOrder, is_two_way
from reportgen.spec.labels import MONTHS_IN, Grain, read_label

_UNSETTLED = ("feature", "time")
UNREADABLE = float("nan")
"""Stands for text that is no number, where null stands for a missing value."""
_FEW_CODES = 12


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
    year_starts: int | None = None
    time_zone: str | None = None

    def settled(self, batches: Iterable[pl.DataFrame]) -> "Decoder":
        """Reads as far as is needed to learn the decimal mark, the order of dates and the kind of each feature."""
        rest = map(without_binary, batches)
        first = next(rest, None)
        if first is None:
            return self
        for name, dtype in first.schema.items():
            if not is_plain(dtype):
                raise InputError(
                    f"{self.source}: the column '{name}' holds {dtype}. Save it as text, numbers or dates."
                )
        numeric = (values_of(first, f.column) for f in self.fields.values() if f.kind == "number")
        marks = [mark for column in numeric if column.dtype == pl.String and (mark := decimal_shown(column))]
        decoder = replace(self, usual_decimal=max(marks, key=marks.count, default=None))
        fields = {alias: decoder._resolved(spec, values_of(first, spec.column)) for alias, spec in self.fields.items()}
        fields, orders = with_conventions(fields, chain([first], rest), self.source, wants_order=not self.date_order)
        return replace(decoder, fields=fields, orders=orders)

    @property
    def unsettled(self) -> list[str]:
        """Columns that have been empty so far."""
        return [spec.column for spec in self.fields.values() if spec.kind in _UNSETTLED]

    def settled_further(self, batches: Iterable[pl.DataFrame]) -> "Decoder":
        """Reads on until the columns that begin empty show their kind."""
        decoder, rest = self, map(without_binary, batches)
        for batch in rest:
            fields = {
                alias: decoder._resolved(spec, values_of(batch, spec.column)) if spec.kind in _UNSETTLED else spec
                for alias, spec in decoder.fields.items()
            }
            fresh = {alias: spec for alias, spec in fields.items() if spec != decoder.fields[alias]}
            fresh, orders = with_conventions(fresh, [batch], self.source, wants_order=not self.date_order)
            decoder = replace(decoder, fields=fields | fresh, orders={**orders, **decoder.orders})
            if not decoder.unsettled:
                break
        return decoder

    def _resolved(self, spec: Field, values: pl.Series) -> Field:
        if spec.kind not in (*_UNSETTLED, "key"):
            return spec
        as_number = spec if spec.kind == "key" else replace(spec, kind="number")
        as_date = replace(spec, kind="date") if spec.kind == "key" else replace(as_number, is_date=True)
        if values.dtype in (pl.Date, pl.Datetime):
            return as_date
        if values.dtype.is_numeric():
            return as_number
        text = as_text(values.unique(maintain_order=True)).drop_nulls()
        text = text.filter(~is_missing(text))
        if text.is_empty():
            return spec
        if holds_dates(text):
            return replace(as_date, guessed=spec.kind == "feature")
        if spec.kind != "feature":
            return as_number
        is_number = holds_numbers(text, self.decimal or decimal_shown(text) or self.usual_decimal)
        # Beside a few codes, "None" is a level of its own and no missing number.
        is_number &= len(text) > _FEW_CODES or not (as_text(values).str.to_lowercase() == "none").any()
        return replace(spec, kind="number" if is_number else "category", guessed=True)

    def decode(self, raw: pl.DataFrame, first_row: int) -> pl.DataFrame:
        raw = without_binary(raw)
        return raw.select(**{alias: self._column(raw, spec, first_row) for alias, spec in self.fields.items()})

    def _column(self, raw: pl.DataFrame, spec: Field, first_row: int) -> pl.Series | pl.Expr:
        if spec.kind in ("category", "period") and raw.schema.get(spec.column) == pl.String:
            at = raw.get_column_index(spec.column)
            if spec.kind == "category":
                # As an expression, so that it keeps any dictionary.
                return pl.nth(at)
            # In a file that is in order of period, most batches have only one.
            if len(labels := numbered_text(raw, at)[0]) == 1:
                return self._months(labels, spec, first_row).new_from_index(0, raw.height)
        values = values_of(raw, spec.column)
        match spec.kind:
            case "number" if spec.is_date:
                return self._days(values, spec, first_row, dates.read_date).cast(pl.Float64)
            case "number" | "time":
                return self._numbers(values, spec, first_row)
            case "outcome":
                is_text = values.dtype in (pl.String, pl.Categorical, pl.Enum)
                return self._numbers(outcomes_as_digits(values.cast(pl.String)) if is_text else values, spec, first_row)
            case "date":
                return self._days(values, spec, first_row, dates.read_date)
            case "period":
                return self._months(values, spec, first_row)
            case "key":
                return _keys(values)
        # A feature is left unsettled only by a column that is empty. Text is left untrimmed here, since it is far
        # quicker to trim each distinct level later.
        return values if values.dtype == pl.String else as_text(values)

    def _numbers(self, values: pl.Series, spec: Field, first_row: int) -> pl.Series:
        if values.dtype.is_numeric() or values.dtype in (pl.Boolean, pl.Null):
            numbers = values.cast(pl.Float64).rechunk()
            # Or one file's 0.1 would be another's 0.10000000149.
            numbers = numbers.round_sig_figs(7) if values.dtype == pl.Float32 and not spec.is_exact else numbers
            has_nan = values.dtype.is_float() and isnan(numbers.sum())
            return numbers.fill_nan(None) if has_nan else numbers
        text = values.cast(pl.String)
        text = text.set(text.str.contains(UNKNOWN), None) if spec.guessed else text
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

    def _months(self, values: pl.Series, spec: Field, first_row: int) -> pl.Series:
        """Each period's first month or, for a date, its own, counted from year 0."""
        # In a column called FY or the like, 2024 is FY2024.
        is_fiscal = self.year_starts and re.match(r"(?i)\s*(fy|fiscal|fin\w*[ _]?y)", spec.column)

        def first_day(text: str, order: DateOrder | None) -> date | None:
            label = f"FY{text}" if is_fiscal and re.fullmatch(r"\d{4}(\W*[qQ].)?", text) else text
            try:
                period = read_label(label, self.year_starts, among_months=spec.has_months)
            except ValueError as error:
                raise InputError(f"{self.source}, column '{spec.column}': {error}.") from None
            if period and MONTHS_IN[period.grain] > MONTHS_IN[self.grain]:
                raise InputError(
                    f"{self.source}: the column '{spec.column}' holds {period.grain}s, such as '{text}', but the "
                    f"spec's periods are {self.grain}s. Give the spec's periods as {period.grain}s."
                )
            return period.first_day if period else dates.read_date(text, order)

        days = self._days(values, spec, first_row, first_day)
        return pl.select(dates.month_of(pl.lit(days))).to_series()

    def _days(
        self, values: pl.Series, spec: Field, first_row: int, read: Callable[[str, DateOrder | None], date | None]
    ) -> pl.Series:
        if values.dtype in (pl.Date, pl.Datetime):
            days, clocks = values.dt.date(), dates.clocks_of(values)
        else:
            values = values if values.dtype.is_numeric() else values.cast(pl.String)
            distinct, positions = numbered(values)
            texts = dates.without_time(as_text(distinct)).fill_null("")
            order = self.date_order or self.orders.get(spec.column)
            meanings = {text: read(text, order) for text in texts.unique().sort()}
            if order is None and (doubtful := list(filter(is_two_way, meanings))):
                row = texts.is_in(doubtful)[positions].arg_true()[0]
                raise InputError(
                    f"{self._at(first_row + row, spec)}: '{values[row]}' could be day-first or month-first, and no "
                    "other date tells which. Set 'date_order: day_first' or 'date_order: month_first' under data."
                )
            known = pl.Series(list(meanings.values()), dtype=pl.Date)
            known = texts.replace_strict(list(meanings), known, return_dtype=pl.Date)
            if spec.guessed and (misfits := known.is_null() & ~is_missing(texts) & ~texts.str.contains(UNKNOWN)).any():
                row = misfits[positions].arg_true()[0]
                raise InputError(
                    f"{self._at(first_row + row, spec)}: '{values[row]}' is among many dates. Give the "
                    "feature 'kind: category', or 'kind: number' to read such text as missing."
                )
            days, clocks = known[positions], dates.clocks_of(distinct)
            clocks = None if clocks is None else clocks[positions]
        if clocks is not None and self.time_zone:
            return dates.days_in(self.time_zone, days, clocks, has_times=spec.has_times)
        if clocks is not None and not spec.has_times and (late := dates.foreign_midnight(clocks)) is not None:
            raise InputError(
                f"{self._at(first_row + late, spec)}: timestamps such as '{values[late]}' look like midnight in "
                "another time zone, where it is the next day. Set 'time_zone' under data to the book's own, such as "
                "Europe/Berlin, or to UTC if the dates are right as they stand."
            )
        return days

    def _at(self, row: int, spec: Field) -> str:
        return f"{self.source}, row {row}, column '{spec.column}'"


def is_plain(dtype: pl.DataType) -> bool:
    """Whether it can be read as text, a number or a date."""
    return not (dtype.is_nested() or isinstance(dtype, pl.BaseExtension | pl.Object | pl.Duration))


def _keys(values: pl.Series) -> pl.Series:
    """The same text for an id, whether it was stored as text, an integer, a float or a decimal."""
    text = as_text(values)
    if values.dtype.is_integer():
        return text
    text = normalised(text).str.to_uppercase()
    return text.str.replace(r"\.0+$", "") if text.str.contains(".0", literal=True).any() else text
