"""The second pass, which bands each batch and adds it to every table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from reportgen.book.cells.bands import row_bands
from reportgen.book.cells.factors import SummedFeatures
from reportgen.book.cells.layout import Layout, ModelLayout
from reportgen.book.cells.levels import LevelBands
from reportgen.book.cells.model_tables import ModelTables
from reportgen.book.cells.premiums import PremiumLayout, PremiumTables
from reportgen.book.screen.batch import Batch
from reportgen.book.sums import Columns, Rows, Sums, every_table
from reportgen.book.sums.margins import add_as_margins


@dataclass(frozen=True)
class ModelSums:
    """One model's tables, and the few of its rows that are kept."""

    layout: ModelLayout
    tables: ModelTables
    influential_rows: list[pl.DataFrame] = field(default_factory=list)
    """Each batch's rows of the policies that could sway a figure."""
    observed_rows: list[pl.DataFrame] = field(default_factory=list)
    """Each batch's rows of its `observed_period`."""

    def add(self, batch: Batch, bands: Columns) -> None:
        """Add the model's rows of a batch, given the bands and groups of all its rows."""
        layout = self.layout
        if layout.price_change:
            changes = batch.features[layout.price_change[0]]
            bands = bands | {"price_change": changes.by_row(changes.values)}  # type: ignore[arg-type]
        rows = Rows(batch.with_book_columns(batch.models[layout.model_index], bands))
        self.tables.add(rows)
        if (influential := layout.influence.candidates(rows)).height:
            self.influential_rows.append(influential.frame)
        if layout.observed_period is not None:
            self.observed_rows.append(observed(rows.frame, layout))


class BookContents(NamedTuple):
    """The tables of `BookSums`, each model's influential and observed rows, and the new levels."""

    tables: list[Sums]
    kept_rows: list[tuple[list[pl.DataFrame], list[pl.DataFrame]]]
    new_levels: list[list[Counter[str]]]


@dataclass(frozen=True)
class BookSums:
    """All that the second pass learns."""

    layout: Layout
    models: list[ModelSums]
    premiums: list[PremiumTables]
    new_levels: list[list[Counter[str]]] = field(default_factory=list)
    """From each thread or task, and for each feature, the rows of each level that the reference lacked."""

    @classmethod
    def declare(cls, layout: Layout, models: Sequence[ModelLayout], premiums: Sequence[PremiumLayout]) -> "BookSums":
        """Declare every table, empty."""
        by_model = [ModelSums(model, ModelTables.declare(model)) for model in models]
        return cls(layout, by_model, [PremiumTables.declare(scope, layout) for scope in premiums])

    def add(self, batches: Iterator[Batch]) -> "BookSums":
        """Add some batches, and return these sums. Several threads may do so at once."""
        layout, new_levels = self.layout, [Counter[str]() for _ in self.layout.bands]
        for batch in batches:
            bands = _banded(batch, layout, new_levels)
            for tables, rows in zip(self.premiums, batch.premiums, strict=True):
                add_as_margins([tables.totals, *tables.by_feature], Rows(batch.with_book_columns(rows, bands)))
            groups = {alias: column.of_rows(batch.groups[alias]) for alias, column in layout.groups.items()}
            for model in self.models:
                model.add(batch, bands | groups)
        self.new_levels.append(new_levels)
        return self

    def contents(self) -> BookContents:
        """Return what has been added, without the layouts, for a Spark task to send back."""
        kept_rows = [(model.influential_rows, model.observed_rows) for model in self.models]
        return BookContents(list(self._tables()), kept_rows, self.new_levels)

    def merge(self, other: BookContents) -> None:
        """Add a Spark task's contents."""
        for sums, other_sums in zip(self._tables(), other.tables, strict=True):
            sums.merge(other_sums)
        for model, (influential_rows, observed_rows) in zip(self.models, other.kept_rows, strict=True):
            model.influential_rows.extend(influential_rows)
            model.observed_rows.extend(observed_rows)
        self.new_levels.extend(other.new_levels)

    def _tables(self) -> Iterator[Sums]:
        return every_table([[model.tables for model in self.models], self.premiums])

    def features(self) -> SummedFeatures:
        """Return the features, as the model with the most rows has them."""
        fullest = max((model.tables for model in self.models), key=lambda tables: tables.totals.total("rows"))
        new_levels = [sum(counts, Counter[str]()) for counts in zip(*self.new_levels, strict=True)]
        return SummedFeatures(self.layout, fullest.by_feature, new_levels)


def _banded(batch: Batch, layout: Layout, new_levels: Sequence[Counter[str]]) -> Columns:
    """Return each row's band by the feature's alias, and count any new levels."""
    columns = {}
    for index, (alias, bands) in enumerate(zip(layout.plan.features, layout.bands, strict=True)):
        columns[alias] = row_bands(bands, batch.features[index])
        if isinstance(bands, LevelBands):
            bands.count_new(batch.features[index], columns[alias], new_levels[index])
    return columns


def observed(rows: pl.DataFrame, layout: ModelLayout) -> pl.DataFrame:
    """Return the bare figures of those of a model's rows that are in its `observed_period`."""
    # Rows without a time go last, together.
    time = pl.col("time").fill_nan(float("inf")) if "time" in rows else pl.lit(0.0)
    chosen = rows.filter(pl.col("period_index") == layout.observed_period)
    return chosen.select("weight", pl.col(layout.model.measure.actual).alias("actual"), "rate", time=time)
