"""An extract: one or more tables, read as one stream of typed batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from reportgen import progress
from reportgen.book.extract.decoder import Decoder
from reportgen.book.extract.distinct import new_dictionary
from reportgen.book.extract.fields import Field
from reportgen.book.extract.files import InputFile, find_files
from reportgen.book.extract.formats import open_file, open_frame
from reportgen.book.extract.header import Wanted
from reportgen.book.extract.table import RawTable
from reportgen.errors import InputError
from reportgen.spec import BookSpec, Run
from reportgen.spec.data import Source
from reportgen.spec.periods import Grain

ROWS_PER_TABLE = 1 << 40
"""A row's `place` is its table's position times this, plus its row number."""
Pending = Callable[[], pl.DataFrame]
"""A batch that has been read but not yet decoded, so that any thread can decode it."""


@dataclass(frozen=True)
class Part:
    """One file or frame of an extract."""

    table: RawTable
    decoder: Decoder
    file: InputFile | None


@dataclass(frozen=True)
class Extract:
    role: str
    """Where the spec names it, such as `data.policies`."""
    parts: Sequence[Part]

    @property
    def name(self) -> str:
        first = self.parts[0].table.name
        return first if len(self.parts) == 1 else f"{first} and the other files of {self.role}"

    @property
    def fields(self) -> Mapping[str, Field]:
        return self.parts[0].decoder.fields

    def pending(self) -> Iterator[Pending]:
        for position, part in enumerate(self.parts):
            row = part.table.first_row
            for raw in part.table.batches():
                yield partial(typed_batch, raw, part.decoder, row, position)
                row += raw.height
                progress.report(f"Reading {part.table.name}: {row - part.table.first_row:,} rows")

    def collect(self) -> pl.DataFrame:
        """The rows that hold data."""
        batches = [batch().filter(~pl.col("blank")).drop("blank") for batch in self.pending()]
        if not any(batch.height for batch in batches):
            raise InputError(f"{self.name}: there are no rows under the header. Export it again.")
        return pl.concat(batches)

    def where(self, place: int) -> str:
        position, row = divmod(place, ROWS_PER_TABLE)
        return f"{self.parts[position].table.name}, row {row}"

    def quote(self, place: int, aliases: Sequence[str]) -> str:
        """A row's place and some of its values as stored, for an error message."""
        position, row = divmod(place, ROWS_PER_TABLE)
        table = self.parts[position].table
        columns = list(dict.fromkeys(self.fields[alias].column for alias in aliases if alias in self.fields))
        offset = row - table.first_row
        for raw in table.batches() if columns else ():
            if offset < raw.height:
                values = raw.row(offset, named=True)
                shown = (f"{c} is {'blank' if values[c] is None else repr(str(values[c])[:40])}" for c in columns)
                return f"{self.where(place)}: {', '.join(shown)}"
            offset -= raw.height
        return self.where(place)

    def reading_as(self, kinds: Mapping[str, Field]) -> "Extract":
        parts = []
        for part in self.parts:
            known = part.decoder.fields
            # Whether timestamps are midnights is for each file to show.
            fields = {alias: replace(field, has_times=known[alias].has_times) for alias, field in kinds.items()}
            parts.append(replace(part, decoder=replace(part.decoder, fields={**known, **fields})))
        return replace(self, parts=parts)

    def coding(self, aliases: Iterable[str]) -> "Extract":
        """With those of these fields that hold text given as codes, from one dictionary each for all the files."""
        coded = {alias: new_dictionary() for alias in aliases if self.fields[alias].kind in ("category", "feature")}
        return replace(self, parts=[replace(p, decoder=replace(p.decoder, dictionaries=coded)) for p in self.parts])

    def in_calendar_of(self, spec: BookSpec) -> "Extract":
        """With labels read in the spec's year, and timestamps in its zone."""
        year_starts, zone = spec.periods.year_starts, spec.data.time_zone
        parts = [replace(p, decoder=replace(p.decoder, year_starts=year_starts, time_zone=zone)) for p in self.parts]
        return replace(self, parts=parts)


def typed_batch(raw: pl.DataFrame, decoder: Decoder, first_row: int, position: int = 0) -> pl.DataFrame:
    """Decoded, with each row's `place` and whether it is `blank`."""
    start = position * ROWS_PER_TABLE + first_row
    has_gaps = all(raw.null_count().row(0))
    blank = raw.select(pl.all_horizontal(pl.all().is_null())).to_series() if has_gaps else np.zeros(raw.height, bool)
    place = np.arange(start, start + raw.height)
    return decoder.decode(raw, first_row).hstack([pl.Series("blank", blank), pl.Series("place", place)])


def wanted_columns(fields: Mapping[str, Field], run: Run[BookSpec]) -> Wanted:
    return Wanted(tuple(dict.fromkeys(field.column for field in fields.values())), run.document.cite, fields)


def open_extract(
    role: str,
    sources: Sequence[Source],
    fields: Mapping[str, Field],
    run: Run[BookSpec],
    *,
    frame: Any = None,
    grain: Grain = "year",
) -> Extract:
    wanted, data = wanted_columns(fields, run), run.spec.data
    tables: list[tuple[RawTable, InputFile | None]]
    if frame is not None:
        tables = [(open_frame(frame, f"the {role.split('.')[1]} frame", wanted), None)]
    elif sources:
        tables = [(open_file(file, wanted), file) for file in find_files(sources, run)]
    else:
        raise InputError(f"{run.document.at(*role.split('.'))}: '{role}' is missing. Name a file, or pass a frame.")
    parts = []
    for table, file in tables:
        decoder = Decoder(table.name, fields, grain, data.decimal, data.date_order).settled(table.batches())
        parts.append(Part(table, decoder.settled_further(table.batches()) if decoder.unsettled else decoder, file))
    agreed = {alias: _agreed([part.decoder.fields[alias] for part in parts]) for alias in fields}
    return Extract(role, parts).reading_as(agreed).in_calendar_of(run.spec)


def read_table(role: str, file: str, fields: Mapping[str, Field], run: Run[BookSpec]) -> pl.DataFrame:
    """A small table of settings, in which every value must be given."""
    extract = open_extract(role, [Source(file=file)], fields, run)
    table = extract.collect()
    for alias in fields:
        values = table[alias]
        if len(gaps := (values.fill_nan(None) if values.dtype.is_float() else values).is_null().arg_true()):
            raise InputError(f"{extract.quote(table['place'][gaps[0]], [alias])}. Give it a value.")
    return table


def _agreed(readings: Sequence[Field]) -> Field:
    """One reading of a column for all files: text in any of them makes a feature a category in all."""
    order = ["date", "category", "number", "outcome", "key", "period", "feature", "time"]
    chosen = min(readings, key=lambda field: (order.index(field.kind), not field.is_date))
    return replace(chosen, has_months=any(field.has_months for field in readings))
