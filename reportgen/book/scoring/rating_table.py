"""A multiplicative tariff: a base rate, times one relativity from each factor."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.book.extract.fields import Field
from reportgen.book.extract.header import fold
from reportgen.book.extract.reader import open_extract
from reportgen.book.scoring.base import Columns, Reading, Scores, level_key
from reportgen.book.scoring.ranges import Range, read_range, without_shared_ends
from reportgen.errors import InputError
from reportgen.spec import BookSpec, Run
from reportgen.spec.data import Source
from reportgen.spec.scoring import ModelFile

ANY = "*"
_FIELDS = {
    "factor": Field("factor", "category"),
    "level": Field("level", "category"),
    "value": Field("relativity", "number"),
}
_BLANKS = ("missing", "blank")
_CROSSES = (r"\s+[xX]\s+", "×", r"\|", ":", r"\s+\*\s+", r"\*")


@dataclass(frozen=True)
class _Axis:
    """One input of a factor, and the levels that the table gives it."""

    name: str
    levels: frozenset[str]
    ranges: Mapping[str, Range]

    def matches(self, text: pl.Series, numbers: pl.Series | None) -> pl.DataFrame:
        """The `entry` of each value, beside each `level` that it has. A level's own words come before its range."""
        distinct = text.unique().drop_nulls()
        keys = text.replace_strict(distinct, pl.Series(map(level_key, distinct), dtype=pl.String), default="")
        keys = keys.replace("", next((word for word in _BLANKS if word in self.levels), ""))
        named = keys.is_in(list(self.levels))
        found = [pl.DataFrame({"entry": named.arg_true(), "level": keys.filter(named)})]
        if numbers is not None:
            values = numbers.set(named, None).to_numpy()
            inside = {level: pl.Series(own.holds(values)).arg_true() for level, own in self.ranges.items()}
            found += [pl.DataFrame({"entry": at}).with_columns(level=pl.lit(own)) for own, at in inside.items()]
        if ANY in self.levels:
            found.append(text.to_frame().with_row_index("entry").select("entry", level=pl.lit(ANY)))
        return pl.concat(found).unique()


@dataclass(frozen=True)
class _Factor:
    """A one-way table, or one that crosses several inputs."""

    name: str
    axes: Sequence[_Axis]
    cells: pl.DataFrame
    """`level0`, `level1` and so on, `value`, `written`, and how many of the levels are `wild`."""

    def relativities(self, columns: Columns, file: str) -> pl.Series:
        """Null for a row that no cell holds."""
        rows = pl.DataFrame(
            {f"text{at}": columns[axis.name, "category"] for at, axis in enumerate(self.axes)}
            | {f"number{at}": columns[axis.name, "number"] for at, axis in enumerate(self.axes) if axis.ranges}
        )
        texts = [f"text{at}" for at in range(len(self.axes))]
        distinct = rows.unique(texts).with_row_index("entry")
        found = distinct.select("entry")
        for at, axis in enumerate(self.axes):
            matches = axis.matches(distinct[f"text{at}"], distinct.get_column(f"number{at}", default=None))
            found = found.join(matches.rename({"level": f"level{at}"}), "entry")
        found = found.join(self.cells, [f"level{at}" for at in range(len(self.axes))])
        found = found.filter(pl.col("wild") == pl.col("wild").min().over("entry"))
        if (twice := found.filter(pl.col("entry").is_duplicated())).height:
            first, second = twice.filter(pl.col("entry") == pl.col("entry").min())["written"].sort()[:2]
            raise InputError(f"{file}: '{first}' and '{second}' of '{self.name}' overlap. Give each value one level.")
        known = distinct.join(found.select("entry", "value"), "entry")
        return rows.join(known, texts, "left", nulls_equal=True, maintain_order="left")["value"]


@dataclass(frozen=True)
class RatingTable:
    """A `Scorer`."""

    file: str
    base: float
    factors: Sequence[_Factor]
    notes: Sequence[tuple[str, str]]
    kind = "rating table"

    @property
    def wanted(self) -> list[tuple[str, Reading]]:
        """Each factor's column, and how it is to be read."""
        axes = [axis for factor in self.factors for axis in factor.axes]
        numbers: list[tuple[str, Reading]] = [(axis.name, "number") for axis in axes if axis.ranges]
        return [*((axis.name, "category") for axis in axes), *numbers]

    def score(self, columns: Columns) -> Scores:
        """The base rate times each factor's relativity, and which rows have a level that the table lacks."""
        found = {factor.name: factor.relativities(columns, self.file) for factor in self.factors}
        values = self.base * np.prod([own.to_numpy() for own in found.values()], axis=0)
        return Scores(values, {tuple(a.name for a in f.axes): found[f.name].is_null() for f in self.factors})


def _split(factor: str) -> tuple[str | None, list[str]]:
    cross = next((cross for cross in _CROSSES if re.search(cross, factor)), None)
    return cross, [name.strip() for name in re.split(cross, factor)] if cross else [factor]


def read_tariff(given: ModelFile, run: Run[BookSpec]) -> RatingTable:
    """From a CSV or a workbook with the columns `factor`, `level` and `relativity`."""
    extract = open_extract("models.score_with", [Source(file=given.model, sheet=given.sheet)], _FIELDS, run)
    by_factor: dict[str, list[tuple[str, str, float, str]]] = defaultdict(list)
    for factor, level, value, place in extract.collect().iter_rows():
        if not (factor or "").strip():
            raise InputError(f"{extract.where(place)}: give the factor on every row.")
        if value is None or not 1e-12 < value < 1e12:
            raise InputError(f"{extract.quote(place, ['value'])}. Give a relativity above zero, and not its logarithm.")
        by_factor[fold(factor)].append((factor.strip(), (level or "").strip(), value, extract.where(place)))
    base = by_factor.pop("base", [])
    if len(base) != 1:
        raise InputError(f"{extract.name}: give one row whose factor is 'base', with the base rate as its relativity.")
    factors, notes = [], []
    for rows in by_factor.values():
        factor, has_shared_ends = _factor(rows, given, has_decimal_comma=run.spec.data.decimal == "comma")
        factors.append(factor)
        notes += [("shared ends", factor.name)] * has_shared_ends
    return RatingTable(extract.name, base[0][2], factors, notes + [("wrapped", "")] * bool(given.origin))


def _factor(
    rows: Sequence[tuple[str, str, float, str]], given: ModelFile, *, has_decimal_comma: bool
) -> tuple[_Factor, bool]:
    name = rows[0][0]
    cross, inputs = (None, [name]) if name in given.columns else _split(name)
    cells: dict[tuple[str, ...], tuple[float, str]] = {}
    for _, level, value, where in rows:
        parts = next((own for c in (cross, *_CROSSES) if c and len(own := re.split(c, level)) == len(inputs)), [])
        if not (key := tuple(level_key(part) or _BLANKS[0] for part in (parts if cross else [level]))):
            raise InputError(f"{where}: '{name}' crosses {len(inputs)} inputs. Write its level as in '18-24 x North'.")
        if key in cells:
            raise InputError(f"{where}: '{level}' of '{name}' is given twice. Remove one.")
        cells[key] = value, level
    axes, has_shared_ends = [], False
    for axis, levels in zip(inputs, map(frozenset, zip(*cells, strict=True)), strict=True):
        written = {level: span for level in levels if (span := read_range(level, has_decimal_comma=has_decimal_comma))}
        ranges = without_shared_ends(written)
        has_shared_ends |= ranges != written
        # A whole number is found by its words, however many codes there are.
        axes.append(_Axis(axis, levels, {level: span for level, span in ranges.items() if not level.isdigit()}))
    schema = [*(f"level{at}" for at in range(len(inputs))), "value", "written", "wild"]
    table = pl.DataFrame([(*key, *cell, key.count(ANY)) for key, cell in cells.items()], schema, orient="row")
    return _Factor(name, axes, table), has_shared_ends
