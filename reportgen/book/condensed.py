"""A batch's usable rows, with only what the reduction needs of them, in as few bytes as hold it exactly."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from reportgen.book.extract.distinct import Positions, numbered_integers, numbered_text
from reportgen.book.extract.table import dtype_of
from reportgen.book.plan import Plan
from reportgen.book.prepare import Preparer
from reportgen.book.screen import Scored, Usable, score, screen
from reportgen.stats.cells import Floats, Ints


@dataclass(frozen=True)
class FeatureValues:
    values: Any
    """A list of texts, or an array of numbers in which NaN is missing. Some may be on no row."""
    positions: Positions | None
    """Each row's position in `values`. None where numbers are so varied that each row has its own."""

    @classmethod
    def of(cls, rows: pl.DataFrame, name: str) -> "FeatureValues":
        if dtype_of(rows, name) == pl.String:
            return cls(*numbered_text(rows, name))
        numbers = rows[name].to_numpy()
        return cls(*(numbered_integers(numbers) or (numbers, None)))

    def by_row(self, bands: Ints) -> Positions:
        """Each row's band, given that of each value."""
        narrow = bands.astype(np.int32)
        return narrow if self.positions is None else narrow.take(self.positions)

    def within(self, wanted: Any) -> "FeatureValues":
        if self.positions is None:
            return replace(self, values=self.values[wanted])
        return replace(self, positions=self.positions[wanted])


@dataclass(frozen=True)
class Condensed:
    models: Sequence[Scored]
    features: Sequence[FeatureValues]
    policy: Ints | None
    time: Floats | None
    month: Ints | None
    """Only in a back-test, whose holdout is also shown by period."""

    @classmethod
    def of(cls, rows: Usable, models: Sequence[Scored], plan: Plan) -> "Condensed":
        return cls(
            [replace(own, slot=own.slot.astype(np.min_scalar_type(plan.timeline.size))) for own in models],
            [FeatureValues.of(rows.frame, alias) for alias in plan.features],
            rows.policy,
            rows.frame["time"].cast(pl.Float64).to_numpy() if "time" in rows.frame else None,
            rows.frame["month"].fill_null(0).to_numpy() if plan.timeline.is_sampled and "month" in rows.frame else None,
        )

    @classmethod
    def afresh(cls, prepare: Preparer, batch: pl.DataFrame) -> "Condensed":
        plan = prepare.plan
        rows = screen(prepare(batch).rows, plan)[0]
        return cls.of(rows, [score(rows, plan, position) for position in range(len(plan.spec.models))], plan)
