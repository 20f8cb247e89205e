"""Puts each row in a slot: a period of a monitoring pack, or a sample of a validation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.book.extract.distinct import is_constant, numbered
from reportgen.errors import InputError
from reportgen.spec import MonitoringSpec, ValidationSpec
from reportgen.spec.periods import MAX_PERIODS, MONTHS_IN, Grain, Period
from reportgen.stats.cells import Ints

TRAIN, HOLDOUT = 0, 1
BEFORE = -1
"""The slot of rows before the first period, or in neither sample. Later rows take the slot after the last."""
UNKNOWN = -2


@dataclass(frozen=True)
class Timeline:
    grain: Grain
    labels: tuple[str, ...]
    reference: range
    periods: range
    """The periods within which cover is split."""
    sample_periods: tuple[range, range] | None = None
    sample_values: tuple[str, str] | None = None

    @classmethod
    def of(cls, spec: MonitoringSpec | ValidationSpec) -> "Timeline":
        if isinstance(spec, MonitoringSpec):
            grain, current = spec.periods.grain, Period.of(spec.periods.current).index
            periods = range(current + 1 - MAX_PERIODS, current + 1)
            chosen = spec.periods.reference.indices(grain) if spec.periods.reference else range(0)
            reference = range(chosen.start - periods.start, chosen.stop - periods.start) if chosen else range(0)
            return cls(grain, tuple(str(Period(grain, index)) for index in periods), reference, periods)
        samples, labels, reference = spec.samples, ("Train", "Holdout"), range(TRAIN, TRAIN + 1)
        if spec.data.columns.sample:
            return cls("year", labels, reference, range(0), sample_values=(str(samples.train), str(samples.holdout)))
        train, holdout = (span.indices(samples.grain) for span in samples.spans())
        periods = range(min(train.start, holdout.start), max(train.stop, holdout.stop))
        return cls(samples.grain, labels, reference, periods, sample_periods=(train, holdout))

    def slot_after(self, label: str) -> int:
        return Period.of(label).indices(self.grain).stop - self.periods.start

    def after(self, label: str) -> "Timeline":
        """With an empty reference that ends with this period, so that only later ones are judged."""
        first = max(self.slot_after(label), 0)
        if first > self.current:
            raise InputError(f"The baseline runs to {label}, so the current period must come after that.")
        return replace(self, reference=range(first, first))

    @property
    def size(self) -> int:
        return len(self.labels)

    @property
    def current(self) -> int:
        return self.size - 1

    @property
    def is_sampled(self) -> bool:
        return bool(self.sample_periods or self.sample_values)

    def period(self, slot: int) -> Period:
        return Period(self.grain, self.periods[slot])

    def index_of(self, month: pl.Expr) -> pl.Expr:
        return month // MONTHS_IN[self.grain]

    def slot_of(self, month: pl.Expr) -> pl.Expr:
        index = self.index_of(month)
        if self.sample_periods is None:
            return (index - self.periods.start).clip(BEFORE, self.size).fill_null(UNKNOWN)
        train, holdout = (index.is_between(span.start, span.stop - 1) for span in self.sample_periods)
        return _sample_slot(train, holdout, index.is_null())

    def slots(self, rows: pl.DataFrame) -> pl.Series:
        if self.sample_values is None:
            return pl.Series("slot", self._slots_of_months(rows["month"]))
        distinct, positions = numbered(rows, "sample")
        value = pl.first().str.strip_chars().str.to_lowercase()
        train, holdout = (value == name.lower() for name in self.sample_values)
        slot = _sample_slot(train, holdout, value.fill_null("") == "").cast(pl.Int64)
        return distinct.to_frame().select(slot=slot).to_series()[positions]

    def _slots_of_months(self, months: pl.Series) -> Ints:
        listed, slots = self._slots_by_month
        if is_constant(months):
            return np.full(len(months), slots.take(months[0] - listed.start, mode="clip"))
        own = slots.take(months.fill_null(0).to_numpy() - listed.start, mode="clip")
        own[months.is_null().to_numpy()] = UNKNOWN
        return own

    @cached_property
    def _slots_by_month(self) -> tuple[range, Ints]:
        """From the month before the periods to the month after them."""
        size = MONTHS_IN[self.grain]
        months = range(self.periods.start * size - 1, self.periods.stop * size + 1)
        slots = pl.select(self.slot_of(pl.lit(pl.Series(months)))).to_series()
        return months, slots.cast(pl.Int64).to_numpy()


def _sample_slot(train: pl.Expr, holdout: pl.Expr, unknown: pl.Expr) -> pl.Expr:
    return pl.when(unknown).then(UNKNOWN).when(train).then(TRAIN).when(holdout).then(HOLDOUT).otherwise(BEFORE)
