"""How large some figures run, from which the second pass chooses its scales and its grids."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.book.sums import Measure, Rows


@dataclass(frozen=True)
class Size:
    """The sum, the least and the greatest of a figure's absolute values."""

    total: float = 0.0
    """It only chooses a scale, so its last bits do not matter."""
    least: float = np.inf
    greatest: float = 0.0

    def __add__(self, other: "Size") -> "Size":
        return Size(self.total + other.total, min(self.least, other.least), max(self.greatest, other.greatest))


@dataclass
class Sizes:
    """The size of each of some measures."""

    measures: Mapping[str, Measure]
    _sizes: dict[str, Size] = field(default_factory=dict)

    def __getitem__(self, name: str) -> Size:
        return self._sizes.get(name, Size())

    def add(self, rows: Rows) -> None:
        """Take in a batch."""
        by_measure = {}
        for measure in dict.fromkeys(self.measures.values()):
            assert measure.value is not None
            values = rows.where(measure.where)[measure.value]
            if (least := values.min(initial=np.inf)) < 0:
                least = (values := np.abs(values)).min()
            by_measure[measure] = Size(float(values.sum()), least, values.max(initial=0))
        self._sizes = {name: self[name] + by_measure[measure] for name, measure in self.measures.items()}

    def merge(self, other: "Sizes") -> None:
        """Take in another thread's or task's."""
        self._sizes = {name: self[name] + other[name] for name in self.measures}
