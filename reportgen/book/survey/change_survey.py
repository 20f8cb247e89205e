"""The sums that the first pass keeps of a model with declared changes: as priced, and around each change's date."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from math import log

import numpy as np

from reportgen.book.plan import Plan
from reportgen.book.prepare.restating import SCORED_FROM, SCORED_TO, as_priced_column, move_column, share_scored_before
from reportgen.book.screen.measures import expected, log_odds, log_rate
from reportgen.book.sums import Formula, Key, Measure, Rows, Sums, SumTable, every_table, product_of
from reportgen.spec.changes import Change, in_months, window_months
from reportgen.stats.cells import Floats
from reportgen.stats.prices.take_up import SLIGHT_SHARE, ChangeRecord, Moments

_FURTHEST_WINDOW = 1000
"""No row is scored this many quarters or years from a change."""


@dataclass(frozen=True)
class ChangeHistory:
    """A model's declared changes, oldest first, and what its rows say of each."""

    changes: Sequence[Change] = ()
    records: Sequence[ChangeRecord] = ()
    as_priced: Mapping[int, float] = field(default_factory=dict)
    """By period index, what the predictions expected as they were priced, over what they expect once restated."""
    predecessor_periods: frozenset[int] = frozenset()
    """The indexes of the periods that an earlier model scored, wholly or in part."""
    horizon: date = date.max


@dataclass(frozen=True)
class ChangeSurvey:
    """One model's tables. A model that has no changes has none."""

    aliases: Sequence[str] = ()
    """The columns of the batch that its tables read, beside the model's own."""
    by_period: Sums | None = None
    scored_before: list[Sums] = field(default_factory=list)
    """For each change, the weight in each period that was scored before it."""
    by_window: list[Sums] = field(default_factory=list)
    """For each change, the moments of its move x and of the prediction y, by window of time from its date."""

    @classmethod
    def empty(cls, plan: Plan, model_index: int) -> "ChangeSurvey":
        """Declare the model's tables."""
        model = plan.spec.models[model_index]
        if not (changes := plan.changes_of(model)):
            return cls()
        periods, ratio = [Key("period_index", plan.timeline.size)], as_priced_column(model_index)
        totals = {"weight": Measure("weight", is_positive=True), "restated": Measure(expected, is_positive=True)}
        totals["as_priced"] = totals["restated"] if model.is_rescored else Measure(product_of(expected, ratio))
        level = log_odds if model.measure.is_probability else log_rate
        moves = [move_column(model_index, change_index) for change_index in range(len(changes))]
        scored_before, by_window = [], []
        for change, move_alias in zip(changes, moves, strict=True):
            month = in_months(change.first_day)
            scored_before.append(Sums(SumTable(periods, {"weight": Measure(partial(_weight_before, month))})))
            move = _move(change, move_alias, level)
            by_window.append(Sums(_moments_table(month, window_months(plan.timeline.grain), move, level)))
        return cls([SCORED_FROM, SCORED_TO, ratio, *moves], Sums(SumTable(periods, totals)), scored_before, by_window)

    def add(self, rows: Rows) -> None:
        """Take in the model's rows, with the columns of `aliases` beside them."""
        for sums in every_table(self):
            sums.add(rows)

    def history(self, plan: Plan, model_index: int) -> ChangeHistory:
        """Return what all the batches say of the model's changes."""
        if self.by_period is None:
            return ChangeHistory(horizon=plan.horizon)
        model = plan.spec.models[model_index]
        changes, periods = (
            plan.changes_of(model),
            self.by_period.frame.rows_by_key("period_index", named=True, unique=True),
        )
        records = [
            ChangeRecord(
                {cell["window"]: _moments(cell) for cell in windows.frame.iter_rows(named=True) if cell["w"]},
                {index: before.cell(index)["weight"] / totals["weight"] for index, totals in periods.items()},
            )
            for before, windows in zip(self.scored_before, self.by_window, strict=True)
        ]
        predecessor_periods = frozenset(
            period_index
            for change, record in zip(changes, records, strict=True)
            if change.is_new_model and change.state == "live" and not model.is_rescored
            for period_index, share in record.share_before.items()
            if share > SLIGHT_SHARE
        )
        as_priced = {index: totals["as_priced"] / totals["restated"] for index, totals in periods.items()}
        return ChangeHistory(changes, records, as_priced, predecessor_periods, plan.horizon)


def _weight_before(month: float, rows: Rows) -> Floats:
    return rows["weight"] * share_scored_before(month, rows[SCORED_FROM], rows[SCORED_TO])


def _move(change: Change, by_table: Formula, level: Formula) -> Formula:
    """Return what the change adds to each row's prediction, on the scale of the link."""
    if change.has_table or change.where:
        return by_table
    if slope := change.slope:
        return lambda rows: (change.intercept or 0) + (slope - 1) * rows[level]
    return lambda rows: np.full(rows.height, log(change.factor or 1))


def _moments_table(month: float, months_in_window: int, move: Formula, level: Formula) -> SumTable:
    def window(rows: Rows) -> Floats:
        return np.floor((rows[SCORED_FROM] - month) / months_in_window + 1e-9).clip(-_FURTHEST_WINDOW, _FURTHEST_WINDOW)

    terms = {
        "ww": "weight",
        "x": move,
        "y": level,
        "xx": product_of(move, move),
        "yy": product_of(level, level),
        "xy": product_of(move, level),
    }
    return SumTable(
        [Key("window", 2 * _FURTHEST_WINDOW + 1, first=-_FURTHEST_WINDOW, code=window)],
        {"w": Measure("weight")} | {name: Measure(product_of("weight", term)) for name, term in terms.items()},
        # A row that spans the date belongs to neither side.
        where=lambda rows: (rows[SCORED_FROM] >= month) | (rows[SCORED_TO] <= month),
    )


def _moments(sums: Mapping[str, float]) -> Moments:
    mean = {name: total / sums["w"] for name, total in sums.items()}
    return Moments(
        rows=sums["w"] / mean["ww"] if mean["ww"] else 1.0,
        move=mean["x"],
        level=mean["y"],
        move_variance=max(mean["xx"] - mean["x"] ** 2, 0),
        level_variance=max(mean["yy"] - mean["y"] ** 2, 0),
        covariance=mean["xy"] - mean["x"] * mean["y"],
    )
