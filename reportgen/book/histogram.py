"""The reference's exposure by the value of a feature."""

import numpy as np
import polars as pl

from reportgen.book.extract.distinct import numbered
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

    def add(self, values: pl.Series, weight: Ints) -> None:
        distinct, positions = numbered(values)
        sums = np.zeros(len(distinct), np.int64)
        np.add.at(sums, positions, weight)
        columns = {"key": distinct, "rows": np.bincount(positions), "weight": sums}
        if values.dtype != pl.String:
            numbers = distinct.to_numpy() + 0.0
            pooled = (numbers.view(np.int64) & _KEPT_BITS).view(np.float64)
            columns |= {"key": np.where(numbers == np.rint(numbers), numbers, pooled), "low": numbers, "high": numbers}
        self._extend([pl.DataFrame(columns)])

    def merge(self, other: "Histogram") -> None:
        self._extend(other.parts)

    def _extend(self, parts: list[pl.DataFrame]) -> None:
        self.parts += parts
        if sum(map(len, self.parts[1:])) > max(100_000, sum(map(len, self.parts[:1]))):
            self.parts = [self.table()]

    def table(self) -> pl.DataFrame:
        """By ascending `key`: `rows`, `weight` and, for a number, its `low` and `high` values."""
        sums = (pl.col("rows", "weight").sum(), pl.col("^low$").min(), pl.col("^high$").max())
        return pl.concat(self.parts).group_by("key").agg(*sums).sort("key")
