"""The reference's exposure by the value of a feature."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from reportgen.book.cells.batches import CompactBatch, FeatureValues
from reportgen.book.exact import WHOLE_POLICY, shares_of
from reportgen.book.extract.distinct import Positions, numbered, texts_of
from reportgen.book.plan import Plan
from reportgen.book.quality.screening import Usable
from reportgen.stats.cells import Floats, Ints

_KEPT_BITS = ~np.int64((1 << 38) - 1)
"""About four significant figures of a float."""
_UNIT = 1 << 20
_LONGEST = 1e9
_RISK_UNIT = 1 << 12
_MOST_UNSUMMED, _MOST_PARTS = 100_000, 100


@dataclass(frozen=True)
class RowWeights:
    """What each row adds to its value's sums, as integers, whose sums do not depend on the order of rows."""

    weight: Ints
    shares: Ints | None
    """Of its policy. None where each row is a whole one."""
    risk: Ints | None = None
    """Its log prediction, or 0 for the rows at `unscored`."""
    unscored: Ints | slice = field(default_factory=lambda: slice(0))

    @classmethod
    def of(cls, exposure: Floats, shares: Ints | None, logs: Floats | None = None) -> "RowWeights":
        """`logs` are the log predictions, which are NaN where there is none."""
        weight = (np.minimum(exposure, _LONGEST) * _UNIT).astype(np.int64) + 1
        if logs is None:
            return cls(weight, shares)
        units, unscored = logs * _RISK_UNIT, np.flatnonzero(np.isnan(logs))
        units[unscored] = 0
        return cls(weight, shares, units.astype(np.int64), unscored)

    def summed(self, positions: Positions, *, with_risk: bool) -> dict[str, Ints]:
        """For each position up to the highest."""
        size, positions = int(positions.max(initial=0)) + 1, positions.astype(np.intp)
        rows = np.zeros(size, np.int64)
        np.add.at(rows, positions, 1)
        sums = {"rows": rows, "weight": np.zeros_like(rows), "policies": rows * WHOLE_POLICY * (self.shares is None)}
        if with_risk:
            lacking = np.bincount(positions[self.unscored], minlength=len(rows))
            sums |= {"risk": np.zeros_like(rows), "scored": rows - lacking}
        for name, units in (("weight", self.weight), ("policies", self.shares), ("risk", self.risk)):
            if name in sums and units is not None:
                np.add.at(sums[name], positions, units)
        return sums


class Histogram:
    """Numbers that are not whole are pooled with their near neighbours, so that it stays small."""

    def __init__(self) -> None:
        self.parts: list[dict[str, Any]] = []
        """Columns, in which a category's `key` is its position in `dictionary`."""
        self.dictionary: pl.Series | None = None
        self.merged: list[pl.DataFrame] = []
        """Those of other processes, with texts for keys."""

    def add(self, feature: FeatureValues, weights: RowWeights) -> None:
        """Adds a batch's rows."""
        distinct, positions = feature.values, feature.positions
        if positions is None:
            varied, positions = numbered(pl.Series(distinct))
            distinct = varied.to_numpy()
        sums = weights.summed(positions, with_risk=isinstance(distinct, pl.Series))
        held = np.flatnonzero(sums["rows"])
        if isinstance(distinct, pl.Series):
            self.dictionary, columns = distinct, dict[str, Any](key=held)
        else:
            numbers = distinct[held] + 0.0
            pooled = (numbers.view(np.int64) & _KEPT_BITS).view(np.float64)
            columns = {"key": np.where(numbers == np.rint(numbers), numbers, pooled), "low": numbers, "high": numbers}
        self._extend([columns | {name: values[held] for name, values in sums.items()}])

    def merge(self, other: "Histogram") -> None:
        """Adds another thread's or process's rows."""
        self.dictionary = other.dictionary if self.dictionary is None else self.dictionary
        self._extend(other.parts)
        self.merged += other.merged
        if sum(map(len, self.merged)) > max(_MOST_UNSUMMED, *(2 * len(first) for first in self.merged[:1]), 0):
            self.merged = [_summed(pl.concat(self.merged))]

    def __getstate__(self) -> dict[str, Any]:
        """Another process would not know the codes."""
        return {"parts": [], "dictionary": None, "merged": self._spelt()}

    def _extend(self, parts: list[dict[str, Any]]) -> None:
        self.parts += parts
        sizes = [len(part["key"]) for part in self.parts]
        if sum(sizes) > _MOST_UNSUMMED + 4 * sum(sizes[:1]) or len(sizes) > _MOST_PARTS:
            self.parts = [{column.name: column.to_numpy() for column in self._own()}]

    def _own(self) -> pl.DataFrame:
        columns = {name: np.concatenate([own[name] for own in self.parts]) for name in self.parts[0]}
        return _summed(pl.DataFrame(columns))

    def _spelt(self) -> list[pl.DataFrame]:
        if not self.parts:
            return self.merged
        own = self._own()
        keys = own["key"] if self.dictionary is None else texts_of(self.dictionary)[own["key"]]
        return [own.with_columns(key=keys), *self.merged]

    def table(self) -> pl.DataFrame:
        """By `key`: `rows`, `policies` and `weight`.

        A number has its `low` and `high` values, and a level the sum of log predictions, `risk`, over `scored` rows.
        """
        parts = self._spelt()
        whole = _summed(pl.concat(parts)) if len(parts) > 1 else parts[0]
        return whole.with_columns(pl.col("policies") / WHOLE_POLICY)


def _summed(table: pl.DataFrame) -> pl.DataFrame:
    sums = (pl.col("^low$").min(), pl.col("^high$").max(), pl.exclude("key", "low", "high").sum())
    return table.group_by("key").agg(*sums).select(table.columns)


def add_reference(histograms: Sequence[Histogram], rows: Usable, compact: CompactBatch, plan: Plan) -> None:
    """Adds those of a batch's rows that lie in the reference."""
    reference = plan.timeline.reference
    if histograms and (within := (rows.slot >= reference.start) & (rows.slot < reference.stop)).any():
        take = slice(None) if within.all() else np.flatnonzero(within)
        keys = plan.policy_columns
        shares = shares_by_key(rows.frame.select(keys)[take]) if keys else None
        has_levels = any(isinstance(feature.values, pl.Series) for feature in compact.features)
        logs = _log_predictions(compact, len(within))[take] if has_levels else None
        weights = RowWeights.of(rows.exposure[take], shares, logs)
        for feature, histogram in zip(compact.features, histograms, strict=True):
            histogram.add(feature.within(take), weights)


def _log_predictions(compact: CompactBatch, size: int) -> Floats:
    """Of the first model, for each usable row."""
    scored = compact.models[0]
    if len(scored.rate) == size:
        return np.log(scored.rate)
    logs = np.full(size, np.nan)
    logs[scored.take] = np.log(scored.rate)
    return logs


def shares_by_key(keys: pl.DataFrame) -> Ints:
    """Each row's share of the rows that have its key. A row without a key stands alone."""
    rows = pl.when(pl.all_horizontal(pl.all().is_null())).then(1).otherwise(pl.len().over(keys.columns))
    return shares_of(keys.select(rows).to_series().to_numpy())
