"""The reference's exposure by the value of a feature."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from reportgen.book.condensed import Condensed, FeatureValues
from reportgen.book.extract.distinct import numbered_by_hash
from reportgen.book.plan import Plan
from reportgen.book.screen import Usable
from reportgen.stats.cells import Floats, Ints

_KEPT_BITS = ~np.int64((1 << 38) - 1)
"""About four significant figures of a float."""
_UNIT = 1 << 20
_LONGEST = 1e9


def weights_of(exposure: Floats) -> Ints:
    """As integers, whose sums do not depend on the order of rows."""
    return (np.minimum(exposure, _LONGEST) * _UNIT).astype(np.int64) + 1


class Histogram:
    """Numbers that are not whole are pooled with their near neighbours, so that it stays small."""

    def __init__(self) -> None:
        self.parts: list[pl.DataFrame] = []
        self.size = 0

    def add(self, feature: FeatureValues, weight: Ints) -> None:
        if feature.positions is None:
            varied, positions = numbered_by_hash(pl.Series(feature.values))
            distinct = varied.to_numpy()
        else:
            distinct, positions = feature.values, feature.positions.astype(np.int64)
        sums = np.zeros(len(distinct), np.int64)
        np.add.at(sums, positions, weight)
        held = np.flatnonzero(sums)
        if isinstance(distinct, list):
            columns = {"key": pl.Series([distinct[position] for position in held.tolist()], dtype=pl.String)}
        else:
            numbers = distinct[held] + 0.0
            pooled = (numbers.view(np.int64) & _KEPT_BITS).view(np.float64)
            columns = {"key": np.where(numbers == np.rint(numbers), numbers, pooled), "low": numbers, "high": numbers}
        columns |= {"rows": np.bincount(positions)[held], "weight": sums[held]}
        self._extend([pl.DataFrame([pl.Series(*column) for column in columns.items()])])

    def merge(self, other: "Histogram") -> None:
        self._extend(other.parts)

    def _extend(self, parts: list[pl.DataFrame]) -> None:
        self.parts += parts
        self.size += sum(map(len, parts))
        if self.size > 100_000 and self.size > 2 * len(self.parts[0]):
            self.parts = [self._summed()]
            self.size = len(self.parts[0])

    def _summed(self) -> pl.DataFrame:
        sums = (pl.col("^low$").min(), pl.col("^high$").max(), pl.col("rows", "weight").sum())
        return pl.concat(self.parts).group_by("key").agg(*sums).select(self.parts[0].columns)

    def table(self) -> pl.DataFrame:
        """By ascending `key`: `rows`, `weight` and, for a number, its `low` and `high` values."""
        return self._summed().sort("key")


def add_reference(histograms: Sequence[Histogram], rows: Usable, condensed: Condensed, plan: Plan) -> None:
    """Adds those of a batch's rows that lie in the reference."""
    reference = plan.timeline.reference
    if histograms and (within := (rows.slot >= reference.start) & (rows.slot < reference.stop)).any():
        take = slice(None) if within.all() else np.flatnonzero(within)
        weights = weights_of(rows.exposure[take])
        for feature, histogram in zip(condensed.features, histograms, strict=True):
            histogram.add(feature.within(take), weights)
