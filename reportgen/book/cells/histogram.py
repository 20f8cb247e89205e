"""The reference's exposure by the value of a feature."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.book.cells.batches import CompactBatch, FeatureValues
from reportgen.book.exact import WHOLE_POLICY, shares_of
from reportgen.book.extract.distinct import numbered
from reportgen.book.plan import Plan
from reportgen.book.quality.screening import Usable
from reportgen.stats.cells import Floats, Ints

_KEPT_BITS = ~np.int64((1 << 38) - 1)
"""About four significant figures of a float."""
_UNIT = 1 << 20
_LONGEST = 1e9
_RISK_UNIT = 1 << 12
_MOST_UNSUMMED = 100_000


def weights_of(exposure: Floats) -> Ints:
    """As integers, whose sums do not depend on the order of rows."""
    return (np.minimum(exposure, _LONGEST) * _UNIT).astype(np.int64) + 1


class Histogram:
    """Numbers that are not whole are pooled with their near neighbours, so that it stays small."""

    def __init__(self) -> None:
        self.parts: list[pl.DataFrame] = []
        self.size = 0

    def add(self, feature: FeatureValues, weight: Ints, shares: Ints | None = None, risk: Floats | None = None) -> None:
        """Adds rows, with each one's share of its policy and its log prediction, which is NaN where it has none."""
        if feature.positions is None:
            varied, positions = numbered(pl.Series(feature.values))
            distinct = varied.to_numpy()
        else:
            distinct, positions = feature.values, feature.positions.astype(np.int64)
        rows = np.bincount(positions, minlength=len(distinct))
        held = np.flatnonzero(rows)

        def summed(values: Ints) -> Ints:
            sums = np.zeros(len(distinct), np.int64)
            np.add.at(sums, positions, values)
            return sums[held]

        sums = {"rows": rows[held], "weight": summed(weight)}
        sums["policies"] = rows[held] * WHOLE_POLICY if shares is None else summed(shares)
        if isinstance(distinct, list):
            columns = {"key": pl.Series([distinct[position] for position in held.tolist()], dtype=pl.String)}
            risk = np.zeros(len(weight)) if risk is None else risk
            lacking = np.isnan(risk)
            sums["risk"] = summed((np.where(lacking, 0, risk) * _RISK_UNIT).astype(np.int64))
            sums["scored"] = (rows - np.bincount(positions[lacking], minlength=len(distinct)))[held]
        else:
            numbers = distinct[held] + 0.0
            pooled = (numbers.view(np.int64) & _KEPT_BITS).view(np.float64)
            columns = {"key": np.where(numbers == np.rint(numbers), numbers, pooled), "low": numbers, "high": numbers}
        self._extend([pl.DataFrame([pl.Series(*column) for column in (columns | sums).items()])])

    def merge(self, other: "Histogram") -> None:
        self._extend(other.parts)

    def _extend(self, parts: list[pl.DataFrame]) -> None:
        self.parts += parts
        self.size += sum(map(len, parts))
        if self.size > _MOST_UNSUMMED and self.size > 2 * len(self.parts[0]):
            self.parts = [self._summed()]
            self.size = len(self.parts[0])

    def _summed(self) -> pl.DataFrame:
        sums = (pl.col("^low$").min(), pl.col("^high$").max(), pl.exclude("key", "low", "high").sum())
        return pl.concat(self.parts).group_by("key").agg(*sums).select(self.parts[0].columns)

    def table(self) -> pl.DataFrame:
        """By ascending `key`: `rows`, `policies` and `weight`.

        A number has its `low` and `high` values, and a level the sum of log predictions, `risk`, over `scored` rows.
        """
        return self._summed().sort("key").with_columns(pl.col("policies") / WHOLE_POLICY)


def add_reference(histograms: Sequence[Histogram], rows: Usable, compact: CompactBatch, plan: Plan) -> None:
    """Adds those of a batch's rows that lie in the reference."""
    reference = plan.timeline.reference
    if histograms and (within := (rows.slot >= reference.start) & (rows.slot < reference.stop)).any():
        take = slice(None) if within.all() else np.flatnonzero(within)
        weights = weights_of(rows.exposure[take])
        keys = plan.policy_columns
        shares = shares_by_key(rows.frame.select(keys)[take]) if keys else None
        has_levels = any(isinstance(feature.values, list) for feature in compact.features)
        risk = _log_predictions(compact, len(within))[take] if has_levels else None
        for feature, histogram in zip(compact.features, histograms, strict=True):
            histogram.add(feature.within(take), weights, shares, risk)


def _log_predictions(compact: CompactBatch, size: int) -> Floats:
    """Of the first model, for each usable row."""
    scored, logs = compact.models[0], np.full(size, np.nan)
    logs[scored.take] = np.log(scored.rate)
    return logs


def shares_by_key(keys: pl.DataFrame) -> Ints:
    """Each row's share of the rows that have its key. A row without a key stands alone."""
    rows = pl.when(pl.all_horizontal(pl.all().is_null())).then(1).otherwise(pl.len().over(keys.columns))
    return shares_of(keys.select(rows).to_series().to_numpy())
