"""Restates each row's prediction as today's model would have given it, from the changes that were declared.

This is on-levelling by extension of exposures: every change made since a row was scored is applied to that row.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from math import inf, log

import numpy as np
import polars as pl
from scipy.special import expit, logit

from reportgen.book.extract.fields import Field
from reportgen.book.plan import Plan
from reportgen.book.scoring.remedy_table import RemedyTable, read_remedy_table, remedy_table_of
from reportgen.common.errors import InputError
from reportgen.spec import BookSpec, MonitoringSpec, Run
from reportgen.spec.changes import Change, in_months
from reportgen.spec.labels import MONTHS_IN, Period
from reportgen.stats.cells import Floats

SCORED_FROM, SCORED_TO = "scored_from", "scored_to"
"""The columns that bound when a row was scored, in months from January of year 0."""


def as_priced_column(model_index: int) -> str:
    """Return the name of the column that holds a row's prediction as it was priced, over the restated one."""
    return f"as_priced_{model_index}"


def move_column(model_index: int, change_index: int) -> str:
    """Return the name of the column that holds the logarithm of a table's multiplier for each row."""
    return f"move_{model_index}_{change_index}"


@dataclass(frozen=True)
class Restatement:
    """One model's changes with their tables. It is picklable, so that it can go to a Spark partition."""

    model_index: int
    changes: Sequence[Change]
    tables: Sequence[RemedyTable | None]
    """One for each change. None where the change treats all rows alike."""

    @classmethod
    def of_models(cls, run: Run[BookSpec], plan: Plan) -> list["Restatement"]:
        """Read the tables of each model that has changes."""
        spec, restatements = run.spec, []
        for model_index, model in enumerate(spec.models):
            if model.changes and not isinstance(spec, MonitoringSpec):
                raise InputError(
                    f"{run.document.where('models', model_index, 'changes')}: a validation judges the predictions as "
                    "they are given. Remove 'changes', and score both samples with the model that is to be validated."
                )
            if changes := plan.changes_of(model):
                tables = [_table(change, model_index, run) for change in changes]
                restatements.append(cls(model_index, changes, tables))
        return restatements

    @property
    def fields(self) -> dict[str, Field]:
        """The columns of the extract that its tables rate on."""
        return {alias: field for table in self.tables if table for alias, field in table.fields.items()}

    def columns(self, rows: pl.DataFrame, plan: Plan) -> list[pl.Series]:
        """Return the restated predictions, their ratio as priced, and each table's move."""
        model = plan.spec.models[self.model_index]
        alias, is_odds = plan.alias(model, model.predicted), model.measure.is_probability
        moves = {index: np.log(table.factors(rows)) for index, table in enumerate(self.tables) if table}
        columns = [pl.Series(move_column(self.model_index, index), move) for index, move in moves.items()]
        if model.is_rescored:
            return columns
        priced = rows[alias].to_numpy()
        # A prediction that is missing or impossible stays as it is, to be set aside and counted.
        with np.errstate(all="ignore"):
            before = logit(priced) if is_odds else np.log(priced)
            after = self._restated(before, moves, rows, plan.horizon)
            is_moved = np.isfinite(before) & (after != before)
            restated = expit(after) if is_odds else np.exp(after)
            ratio = np.where(is_moved, priced / restated, 1.0)
        predictions = pl.Series(alias, restated).zip_with(pl.Series(is_moved), rows[alias])
        return [*columns, predictions, pl.Series(as_priced_column(self.model_index), ratio)]

    def _restated(self, linear: Floats, moves: dict[int, Floats], rows: pl.DataFrame, horizon: date) -> Floats:
        """Apply each change, and undo each that was withdrawn, in order of date and on the scale of the link."""
        live = [(index, change) for index, change in enumerate(self.changes) if change.state == "live"]
        new_models = [change.first_day for _, change in live if change.is_new_model]
        events = [(change.first_day, True, index) for index, change in live if not change.is_new_model]
        events += [(day, False, index) for index, change in live if (day := change.withdrawn_on) and day <= horizon]
        for day, is_applied, index in sorted(events):
            change = self.changes[index]
            slope = change.slope or 1.0
            shift = moves[index] if index in moves else log(change.factor or 1) + (change.intercept or 0)
            moved = shift + slope * linear if is_applied else (linear - shift) / slope
            # A change to one model says nothing of how its predecessor would have scored a row.
            model_began = max((in_months(began) for began in new_models if began <= day), default=-inf)
            scored = rows[SCORED_FROM].to_numpy(), rows[SCORED_TO].to_numpy()
            share = share_scored_before(in_months(day), *scored) - share_scored_before(model_began, *scored)
            # Where a row spans the day, its prediction is taken to be a blend of those before and after.
            linear = np.where(share > 0, moved - np.log1p((1 - share) * np.expm1(moved - linear)), linear)
        return linear


def _table(change: Change, model_index: int, run: Run[BookSpec]) -> RemedyTable | None:
    model = run.spec.models[model_index]
    if change.table:
        change_index = model.changes.index(change)
        return read_remedy_table(change.table, run, role=f"models.{model_index}.changes.{change_index}.table")
    name = f"The change to '{model.id}' from {change.start}"
    rows = [(row.factor, row.level, row.relativity) for row in change.rows]
    if change.where and change.factor:
        levels = " × ".join(" or ".join(levels) for levels in change.where.values())
        rows = [(" × ".join(change.where), levels, change.factor)]
    return remedy_table_of(rows, name, run) if rows else None


def share_scored_before(month: float, first: Floats, last: Floats) -> Floats:
    """Return the share of each row that was scored before a time, given the `first` and `last` times of its scoring."""
    with np.errstate(all="ignore"):
        return np.where(last > first, np.clip((month - first) / (last - first), 0, 1), first < month)


def with_cover_start(rows: pl.DataFrame) -> pl.DataFrame:
    """Note when each policy's cover began, before its cover is split over periods. That is when it was scored."""
    if "start" not in rows:
        return rows.with_columns(pl.lit(None, pl.Float64).alias(SCORED_FROM))
    start = pl.col("start")
    year, month, day = (part.cast(pl.Float64) for part in (start.dt.year(), start.dt.month(), start.dt.day()))
    months = year * 12 + month - 1 + (day - 1) / start.dt.days_in_month()
    return rows.with_columns(months.alias(SCORED_FROM))


def restated(rows: pl.DataFrame, restatements: Sequence[Restatement], plan: Plan) -> pl.DataFrame:
    """Return the rows with today's models' predictions. A row with no cover date was scored within its period."""
    timeline, began, month = plan.timeline, pl.col(SCORED_FROM), pl.col("month")
    first = month if plan.has_months else timeline.first_month(timeline.period_number_of(month))
    length = 1 if plan.has_months else MONTHS_IN[timeline.grain]
    rows = rows.with_columns(began.fill_null(first), began.fill_null(first + length).alias(SCORED_TO))
    return rows.with_columns(column for restatement in restatements for column in restatement.columns(rows, plan))


def needs_months(plan: Plan, months: Collection[int]) -> bool:
    """Return whether a change falls within a period, and the `months` that the rows have can place them about it."""
    timeline = plan.timeline
    changes = (change for model in plan.spec.models for change in plan.changes_of(model))
    days = [day for change in changes for day in (change.first_day, change.withdrawn_on) if day]
    is_within = any((in_months(day) - timeline.first_month(0)) % MONTHS_IN[timeline.grain] for day in days)
    return is_within and len({Period.holding(month, timeline.grain, timeline.year_starts) for month in months}) < len(
        months
    )
