"""What a table of sums is declared with: keys, measures and scales."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import frexp, pi, prod

import numpy as np

from reportgen.book.exact import LARGEST, WHOLE_POLICY, policy_shares
from reportgen.book.sums.rows import Array, Formula, Rows, shares_its_policy
from reportgen.stats.cells import Floats, Ints

FRACTION_SCALE = 2.0**32
_ROOM_FOR_WHOLE_PARTS = 1 << 29
"""While a batch's values add up to less than this, their whole parts can be summed with their fractions."""
Units = Sequence[Ints | int]
"""A measure's values as whole numbers, at each of its scales. A plain number stands for the same on every row."""


@dataclass(frozen=True, eq=False)
class Key:
    """One axis of a table. Its codes are the `size` whole numbers from `first` on."""

    name: str
    size: int
    first: int = 0
    code: Formula | None = None
    """Each row's code. By default it is the column that has the key's name."""

    @classmethod
    def single(cls, name: str) -> "Key":
        """Return a key with one code, which every row has."""
        return cls(name, 1, code=lambda rows: np.zeros(rows.height, np.uint8))

    def positions(self, rows: Rows) -> Array:
        """Return each row's code counted from 0, in the narrowest type that holds it."""
        codes = rows[self.code or self.name]
        if self.first:
            is_unsigned = codes.dtype.kind == "u" and self.first < 0
            codes = (codes.astype(np.int32) if is_unsigned else codes) - self.first
        return codes.astype(np.min_scalar_type(self.size), copy=False)


@dataclass(frozen=True, eq=False)
class Measure:
    """One figure that a table sums. With no `value`, it counts rows."""

    value: Formula | None = None
    where: Formula | None = None
    """The rows to take. Sums of claims are quicker for naming the few rows that have any."""
    scale: float | None = None
    """What a value is multiplied by to make it whole, from `scale_for`. Without one, a value's whole part and its
    fraction are summed apart, which is exact to 2⁻³² a row, and values that are missing or absurd count as zero."""
    is_positive: bool = False
    """Whether a cell that has rows must not read as zero, since it is a divisor."""
    keeps_examples: bool = False
    """Whether the first few rows of each cell are remembered, for an error message to quote."""

    @property
    def scales(self) -> tuple[float, ...]:
        """The scale of each whole number that a value is split into."""
        if self.value is None:
            return (1.0,)
        return (self.scale,) if self.scale else (1.0, FRACTION_SCALE)

    def units(self, rows: Rows) -> Units:
        """Return its values as whole numbers, for those of the rows that it takes."""
        if self.value is None:
            return [1]
        if self.value is _share_of_policy and "policy" not in rows:
            return [WHOLE_POLICY]
        values = rows.where(self.where)[self.value]
        return [_rounded(values * self.scale)] if self.scale else _whole_parts_and_fractions(values)


@dataclass(frozen=True, eq=False, kw_only=True)
class PolicyProduct(Measure):
    """The product of two measures, each summed over a policy's rows in the cell first.

    Variances come from such products, and must not shrink because a policy is cut into several rows.
    """

    factors: tuple[Measure, Measure]

    @classmethod
    def of(cls, first: Measure, second: Measure, scale: float) -> "PolicyProduct":
        """Return the product of two measures. It takes the rows that `first` takes."""

        def of_lone_rows(rows: Rows) -> Floats:
            assert first.value and second.value
            products = rows[first.value] * rows[second.value]
            # The other rows' products are taken after they have been summed by policy.
            return products * ~rows[shares_its_policy] if "policy" in rows else products

        return cls(of_lone_rows, first.where, scale, factors=(first, second))


@dataclass(frozen=True, eq=False)
class SumTable:
    """A table with a cell for each combination of its keys' codes, and the sum of each measure in every cell."""

    keys: Sequence[Key]
    measures: Mapping[str, Measure]
    where: Formula | None = None
    """The rows to take, for all its measures."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each key."""
        return tuple(key.size for key in self.keys)

    @property
    def size(self) -> int:
        """The number of cells."""
        return prod(self.shape)

    @cached_property
    def lines(self) -> dict[Measure, range]:
        """The lines that hold each measure, in an array of lines by cells. One with two names is summed once."""
        lines, start = {}, 0
        for measure in dict.fromkeys(self.measures.values()):
            lines[measure] = range(start, start := start + len(measure.scales))
        return lines

    @property
    def line_count(self) -> int:
        """The number of lines in that array."""
        return sum(map(len, self.lines.values()))

    def cells(self, rows: Rows) -> Array:
        """Return the number of each row's cell. The last key varies fastest."""
        # Narrow integers are several times quicker.
        cells = np.zeros(rows.height, np.min_scalar_type(-self.size - 1))
        for key in self.keys:
            cells *= key.size
            np.add(cells, rows[key.positions], out=cells, casting="unsafe")
        return cells


def scale_for(bound: float) -> float:
    """Return the largest power of two at which a sum of at most `bound` fits safely in a 64-bit integer.

    The bound is itself a sum of floats. The odd factor keeps round totals away from the step between two powers,
    where their last bits could change the scale.
    """
    return 2.0 ** (61 - frexp(max(bound, 1e-30) * pi / 3)[1])


def _whole_parts_and_fractions(values: Floats) -> Units:
    greatest = max(values.max(initial=0), -values.min(initial=0))
    if greatest * len(values) < _ROOM_FOR_WHOLE_PARTS:
        return [0, _rounded(values * FRACTION_SCALE)]
    if not greatest <= LARGEST:
        values = np.where(np.abs(values) <= LARGEST, values, 0)
    whole = np.rint(values)
    return [whole.astype(np.int64), _rounded((values - whole) * FRACTION_SCALE)]


def _rounded(scratch: Floats) -> Ints:
    return np.rint(scratch, out=scratch).astype(np.int64)


def _share_of_policy(rows: Rows) -> Floats:
    return policy_shares(rows["policy"]) / WHOLE_POLICY


POLICIES = Measure(_share_of_policy, scale=WHOLE_POLICY)
"""Counts each row as its share of its policy's rows, so that a sum of five or more is at least five policies."""
