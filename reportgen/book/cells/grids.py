"""The keys by which predictions are tabulated: a fine grid, and coarser steps."""

from dataclasses import dataclass

import numpy as np

from reportgen.book.sums import Formula, Key
from reportgen.book.survey.sizes import Size
from reportgen.stats.cells import GRID_STEP, grid_key


def grid_over(rates: Size, log_rate: Formula) -> Key:
    """Return the key whose code is the point of the fine grid that is nearest to each ln m."""
    low, high = grid_key(np.log([rates.least, rates.greatest])).tolist() if rates.greatest else (0, 0)
    # There is a point to spare at each end, since a logarithm's last bit may differ between machines.
    return Key("key", size=high - low + 3, first=low - 1, code=lambda rows: grid_key(rows[log_rate]))


@dataclass(frozen=True)
class Steps:
    """Equal steps of a logarithm."""

    low: float
    step: float
    size: int

    @classmethod
    def over(cls, values: Size, size: int, furthest: float = np.inf) -> "Steps":
        """Return so many steps over these values, whose logarithms are held within `furthest` of zero."""
        logs = np.log([values.least, values.greatest]) if values.greatest else np.zeros(2)
        low, high = np.clip(logs, -furthest, furthest)
        # The ends are rounded, so that a change in the last bits of the outermost row moves no other row.
        low, high = np.floor(low * 64 - 0.3) / 64, np.ceil(high * 64 + 0.3) / 64
        return cls(float(low), max(float(high - low) / size, GRID_STEP), size)

    def key(self, name: str, logarithm: Formula) -> Key:
        """Return the key whose code is each row's step. Rows beyond the ends go into the outermost."""
        # Dividing by the step would move a value that lies on an edge across it, and stored packs would not reproduce.
        low, steps_in_one, last = self.low, 1 / self.step, self.size - 1
        return Key(name, self.size, code=lambda rows: np.floor((rows[logarithm] - low) * steps_in_one).clip(0, last))
