"""Sums for every two bands of several columns, which are all that a main-effects fit needs."""

from collections.abc import Mapping, Sequence
from math import isqrt, prod

import numpy as np

from reportgen.book.sums.declarations import Key, Measure, SumTable
from reportgen.book.sums.kernel import Sums
from reportgen.book.sums.rows import Formula, Rows
from reportgen.book.sums.storage import CellList
from reportgen.stats.cells import Floats, Ints

_MOST_CODES_IN_A_RUN = 200


class BandPairSums(Sums):
    """A square of `first_band` by `second_band` for each code of `stratum`, with the bands of all `columns` end to end.

    A row falls in one cell for every two of its bands. The measures in `by_band` fill only the diagonal, which is
    much quicker. Every measure must have a scale.
    """

    def __init__(
        self,
        stratum: Key,
        columns: Sequence[Key],
        by_pair: Mapping[str, Measure],
        by_band: Mapping[str, Measure],
        where: Formula | None = None,
    ) -> None:
        band_count = sum(column.size for column in columns)
        keys = [stratum, Key("first_band", band_count), Key("second_band", band_count)]
        super().__init__(SumTable(keys, {**by_pair, **by_band}, where))
        self.crossed_columns, self.paired_measures = columns, list(by_pair.values())

    def __getstate__(self) -> dict[str, object]:
        """Keep the declaration too."""
        declared = {"crossed_columns": self.crossed_columns, "paired_measures": self.paired_measures}
        return super().__getstate__() | declared

    def square(self, measure: str, stratum: int) -> Floats:
        """Return one measure of one stratum, in every two bands."""
        cells, square = self.within(stratum), np.zeros(self.table.shape[1:])
        square[cells["first_band"], cells["second_band"]] = cells[measure]
        return square

    def add(self, rows: Rows, sign: int = 1) -> None:
        """Add a batch's rows, stratum by stratum."""
        rows, (stratum_key, band_key, _) = rows.where(self.table.where), self.table.keys
        if not rows.height:
            return
        strata = rows[stratum_key.positions]
        for stratum in range(strata.min(), int(strata.max()) + 1):
            is_chosen = strata == stratum
            if not is_chosen.any():
                continue
            chosen = slice(None) if is_chosen.all() else np.flatnonzero(is_chosen)
            crossing = _Crossing([rows[key.positions][chosen] for key in self.crossed_columns], self.crossed_columns)
            squares = []
            for measure in self.table.lines:
                units = np.asarray(rows[measure.units][0])
                if measure.where is not None:
                    units = _summed(rows.indexes_where(measure.where), units, len(strata))
                is_paired = measure in self.paired_measures
                squares.append(
                    crossing.by_pair(units[chosen]) if is_paired else np.diag(crossing.by_band(units[chosen]))
                )
            sums = np.reshape(squares, (len(squares), -1))
            filled = np.flatnonzero(sums.any(axis=0))
            self.add_cells(CellList(stratum * band_key.size**2 + filled, sign * sums[:, filled]))


class _Crossing:
    """Some rows' bands. A run of neighbouring columns shares one code, so that each row is added to fewer tables."""

    def __init__(self, bands: Sequence[Ints], columns: Sequence[Key]) -> None:
        most_codes = min(_MOST_CODES_IN_A_RUN, isqrt(len(bands[0])))
        self.shapes: list[list[int]] = []
        self.codes: list[Ints] = []
        for band, column in zip(bands, columns, strict=True):
            if self.shapes and prod(self.shapes[-1]) * column.size <= most_codes:
                self.shapes[-1].append(column.size)
                self.codes[-1] = self.codes[-1] * column.size + band
            else:
                self.shapes.append([column.size])
                self.codes.append(band.astype(np.int64))

    def by_band(self, units: Ints) -> Ints:
        """Return the sum in each band."""
        runs = zip(self.codes, self.shapes, strict=True)
        return np.concatenate([_margins(_summed(code, units, prod(shape)), shape) for code, shape in runs])

    def by_pair(self, units: Ints) -> Ints:
        """Return the square of sums in every two bands."""
        sizes, strips = [prod(shape) for shape in self.shapes], []
        starts = np.cumsum([0, *sizes])
        for first, (shape, size) in enumerate(zip(self.shapes, sizes, strict=True)):
            # This run's codes, by those of itself and of each later run. The other half of the square mirrors these.
            strip, cells_in_row = np.zeros((size, starts[-1]), np.int64), self.codes[first] * starts[-1]
            for start, codes in zip(starts[first:], self.codes[first:], strict=False):
                np.add.at(strip.ravel()[start:], cells_in_row + codes, units)
            strips.append(_margins(strip, shape))
        by_run = np.split(np.concatenate(strips).T, starts[1:-1])
        half = np.tril(np.concatenate(list(map(_margins, by_run, self.shapes))))
        return half + np.tril(half, -1).T


def _summed(cells: Ints, units: Ints, size: int) -> Ints:
    sums = np.zeros(size, np.int64)
    np.add.at(sums, cells, units)
    return sums


def _margins(joint: Ints, shape: Sequence[int]) -> Ints:
    """Turn the first axis from a run's code into the bands of each of its columns in turn."""
    if len(shape) == 1:
        return joint
    cube, axes = joint.reshape(*shape, *joint.shape[1:]), range(len(shape))
    return np.concatenate([cube.sum(axis=tuple(other for other in axes if other != axis)) for axis in axes])
