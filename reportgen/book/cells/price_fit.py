"""The tables from which ln m is fitted on the bands of several columns, to say what drives the prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.book.cells.measures import ScaledMeasures
from reportgen.book.sums import POLICIES, Formula, Key, Measure, Sums, SumTable, product_of
from reportgen.book.sums.band_pairs import BandPairSums
from reportgen.stats.segments.effects import TwoWaySums, owners


@dataclass(frozen=True)
class PriceFitTables:
    """One fit for each code of a stratum, such as each period."""

    pairs: BandPairSums
    totals: Sums

    @classmethod
    def declare(
        cls, measures: ScaledMeasures, stratum: Key, columns: Sequence[Key], where: Formula
    ) -> "PriceFitTables":
        """Declare the tables of a fit on these columns, for the rows that meet `where`."""
        logs = measures.log_moments("weight")
        squares = Measure(product_of("weight", "weight"), scale=measures.product_scale("weight", "weight"))
        totals = {"rows": POLICIES, "ww": squares, "log_square": logs["log_square"]}
        pairs = BandPairSums(stratum, columns, {"weight": measures["weight"]}, {"log": logs["log"]}, where)
        return cls(pairs, Sums(SumTable([stratum], totals, where)))

    def read(self, stratum: int) -> TwoWaySums | None:
        """Return the sums of one stratum's fit, or None if it has no rows."""
        totals, widths = self.totals.cell(stratum), [column.size for column in self.pairs.crossed_columns]
        if not totals["rows"]:
            return None
        weight, logs = self.pairs.square("weight", stratum), np.diag(self.pairs.square("log", stratum)).copy()
        total = float(weight.diagonal()[: widths[0]].sum())
        mean = float(logs[: widths[0]].sum()) / total
        variance = max(totals["log_square"] / total - mean**2, 0)
        policies = min(totals["rows"], total**2 / totals["ww"]) if totals["ww"] else totals["rows"]
        return TwoWaySums(owners(widths), weight, logs, total, mean, variance, policies)
