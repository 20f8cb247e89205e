"""Sets the live price beside the approved model's, row by row, and sums the differences by period and band."""

from dataclasses import dataclass

import numpy as np

from reportgen.book.cells.layout import ModelLayout
from reportgen.book.exact import UNIT
from reportgen.book.screen.measures import expected, has_approved_rate, price_gap
from reportgen.book.sums import Array, Key, Measure, Rows, Sums, SumTable, product_of
from reportgen.spec.models import Model
from reportgen.stats.prices.implementation import BOOK, PriceGaps

PLACES_OF_MONEY, PLACES_OF_A_RATE = 2, 4
"""A live price may have been rounded to this many decimals, or to one or two more."""


@dataclass(frozen=True)
class PriceGapTables:
    """The implementation test's tables."""

    by_feature: dict[int, Sums]
    """By feature index, or `BOOK`. Each is keyed by period and band."""

    @classmethod
    def declare(cls, layout: ModelLayout) -> "PriceGapTables":
        """Declare the tables of a model that has both a live price and a file."""
        model, tolerance = layout.model, layout.book.plan.spec.thresholds.implementation_tolerance
        approved = product_of("weight", "approved_rate")

        def differs(rows: Rows) -> Array:
            return rows[has_approved_rate] & (rows[price_gap] > tolerance) & ~_is_rounding(model, rows)

        measures = {
            "rows": Measure(where=has_approved_rate),
            "unscored": Measure(where=lambda rows: ~rows[has_approved_rate]),
            "differing": Measure(where=differs),
            "affected": Measure(approved, differs),
            "net": Measure(lambda rows: rows[expected] - rows[approved], differs),
            "gross": Measure(lambda rows: np.abs(rows[expected] - rows[approved]), differs),
        }
        period, of_book = layout.book.period_key, {"expected": Measure(approved, has_approved_rate)}
        tables = {index: SumTable([period, band], measures) for index, band in enumerate(layout.book.band_keys)}
        tables[BOOK] = SumTable([period, Key.single("band")], measures | of_book)
        return cls({index: Sums(table) for index, table in tables.items()})

    def read(self, layout: ModelLayout) -> PriceGaps:
        """Return all the sums."""
        gaps = PriceGaps(largest=layout.measures.sizes["price_gap"].greatest)
        for feature_index, sums in self.by_feature.items():
            for period_index, band, *totals in sums.frame.iter_rows():
                for name, total in zip(sums.table.measures, totals, strict=True):
                    gaps.sums[name, feature_index, band, period_index] = (
                        total if isinstance(total, int) else round(total * UNIT)
                    )
        return gaps


def _is_rounding(model: Model, rows: Rows) -> Array:
    """Return whether the live price, as the extract has it, is the approved one to fewer decimals."""
    weight = rows["weight"] if model.predicted_is == "total" else 1
    live, approved = rows["rate"] * weight, rows["approved_rate"] * weight
    fewest = PLACES_OF_MONEY if model.measure.is_money else PLACES_OF_A_RATE
    by_places = [
        (np.abs(live - live.round(places)) <= 1e-9 * live) & (np.abs(live - approved) < 0.501 * 10.0**-places)
        for places in range(fewest, fewest + 3)
    ]
    return np.any(by_places, axis=0)
