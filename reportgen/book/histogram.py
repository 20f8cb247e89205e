"""The reference's exposure by the value of a feature."""

import numpy as np
import polars as pl

_KEPT_BITS = ~np.int64((1 << 38) - 1)
"""About four significant figures of a float."""
_UNIT = 1 << 20
_LONGEST = 1e9


class Histogram:
    """Numbers that are not whole are pooled with their near neighbours, so that it stays small."""

    def __init__(self) -> None:
        self.parts: list[pl.DataFrame] = []

    def add(self, values: pl.Series, exposure: pl.Series) -> None:
        weight = (np.minimum(exposure.to_numpy(), _LONGEST) * _UNIT).astype(np.int64) + 1
        sums = [pl.len().cast(pl.Int64).alias("rows"), pl.col("weight").sum()]
        columns = {"key": values, "weight": weight}
        if values.dtype != pl.String:
            numbers = values.to_numpy() + 0.0
            pooled = (numbers.view(np.int64) & _KEPT_BITS).view(np.float64)
            columns |= {"key": np.where(numbers == np.rint(numbers), numbers, pooled), "value": numbers}
            sums += [pl.col("value").min().alias("low"), pl.col("value").max().alias("high")]
        self._extend([pl.DataFrame(columns).group_by("key").agg(sums)])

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
