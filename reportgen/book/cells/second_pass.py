"""The second pass, which bands each batch and adds it to every table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from reportgen.book.cells.bands import row_bands
from reportgen.book.cells.layout import Layout, ModelLayout
from reportgen.book.cells.levels import LevelBands
from reportgen.book.cells.model_tables import ModelTables
from reportgen.book.cells.premiums import PremiumLayout, PremiumTables
from reportgen.book.screen.batch import Batch
from reportgen.book.sums import Columns, Rows, Sums, every_table
from reportgen.book.sums.margins import add_as_margins


@dataclass
class BookSums:
    """The tables of some batches, and the few rows that are kept from them."""

    layout: Layout
    model_layouts: Sequence[ModelLayout]
    models: list[ModelTables]
    premiums: list[PremiumTables]
    new_levels: list[list[Counter[str]]]
    """For each feature, each thread's or task's count of the rows of each level that the reference lacked."""
    influential_rows: list[list[pl.DataFrame]]
    """For each model, each batch's rows of the policies that could sway a figure."""
    observed_rows: list[list[pl.DataFrame]]
    """For each model, each batch's rows of its `observed_period`."""

    @classmethod
    def declare(cls, layout: Layout, models: Sequence[ModelLayout], premiums: Sequence[PremiumLayout]) -> "BookSums":
        """Declare every table, empty."""
        return cls(
            layout,
            models,
            [ModelTables.declare(model) for model in models],
            [PremiumTables.declare(scope, layout) for scope in premiums],
            new_levels=[[] for _ in layout.bands],
            influential_rows=[[] for _ in models],
            observed_rows=[[] for _ in models],
        )

    def add(self, batches: Iterator[Batch]) -> "BookSums":
        """Add some batches, and return these sums. Several threads may do so at once."""
        layout, new_levels = self.layout, [Counter[str]() for _ in self.new_levels]
        for batch in batches:
            bands = _banded(batch, layout, new_levels)
            for tables, rows in zip(self.premiums, batch.premiums, strict=True):
                add_as_margins([tables.totals, *tables.by_feature], Rows(batch.with_book_columns(rows, bands)))
            groups = {alias: column.of_rows(batch.groups[alias]) for alias, column in layout.groups.items()}
            for model in self.model_layouts:
                self._add_model(batch, model, bands | groups)
        for counts, count in zip(self.new_levels, new_levels, strict=True):
            counts.append(count)
        return self

    def _add_model(self, batch: Batch, layout: ModelLayout, columns: Columns) -> None:
        index = layout.model_index
        if layout.price_change:
            changes = batch.features[layout.price_change[0]]
            columns = columns | {"price_change": changes.by_row(changes.values)}  # type: ignore[arg-type]
        rows = Rows(batch.with_book_columns(batch.models[index], columns))
        self.models[index].add(rows)
        if (influential := layout.influence.candidates(rows)).height:
            self.influential_rows[index].append(influential.frame)
        if layout.observed_period is not None:
            self.observed_rows[index].append(observed(rows.frame, layout))

    def merge(self, other: "BookSums") -> "BookSums":
        """Add another Spark task's, and return these."""
        for sums, other_sums in zip(self._tables(), other._tables(), strict=True):
            sums.merge(other_sums)
        for name in ("new_levels", "influential_rows", "observed_rows"):
            for ours, theirs in zip(getattr(self, name), getattr(other, name), strict=True):
                ours += theirs
        return self

    def _tables(self) -> Iterator[Sums]:
        return every_table([self.models, self.premiums])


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
