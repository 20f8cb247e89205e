"""Every table that is summed for one model in the second pass, and the samples that are read from them."""

from dataclasses import dataclass
from itertools import combinations

import polars as pl

from reportgen.book.cells.accounts import AccountTables
from reportgen.book.cells.challenger import ChallengerTables
from reportgen.book.cells.grids import grid_over
from reportgen.book.cells.group_tables import GroupTables
from reportgen.book.cells.holdout import HoldoutTables
from reportgen.book.cells.layout import ModelLayout, is_in_periods
from reportgen.book.cells.measures import Measures
from reportgen.book.cells.price_fit import PriceFitTables
from reportgen.book.cells.price_gaps import PriceGapTables
from reportgen.book.cells.price_response import price_response_table
from reportgen.book.screen.measures import log_rate, smooth_losses
from reportgen.book.sums import Rows, Sums, SumTable, every_table
from reportgen.book.sums.margins import add_as_margins
from reportgen.stats.sample import MOST_CROSSED_FEATURES


@dataclass(frozen=True)
class ModelTables:
    """The first three are keyed by period first, and every model has them. The others are there if they apply."""

    totals: Sums
    by_rate: Sums
    by_feature: list[Sums]
    by_two_features: dict[tuple[int, int], Sums]
    """In a validation, by the indexes of two features."""
    price_fit: PriceFitTables | None
    challenger: ChallengerTables | None
    holdout: HoldoutTables | None
    groups: GroupTables | None
    accounts: AccountTables | None
    price_gaps: PriceGapTables | None
    by_price_change: Sums | None

    @classmethod
    def declare(cls, layout: ModelLayout) -> "ModelTables":
        """Declare all the model's tables, empty."""
        book, measures, model = layout.book, layout.measures, layout.model
        period, of_bands = book.period_key, _measures_by_feature(layout)
        totals = measures.of_bands() | {name: measures[name] for name in ("count", "amount", *smooth_losses(model))}
        return cls(
            totals=Sums(SumTable([period], totals)),
            by_rate=Sums(SumTable([period, grid_over(measures.sizes["rate"], log_rate)], measures.of_rates())),
            by_feature=[Sums(SumTable([period, band], of_bands)) for band in book.band_keys],
            by_two_features=_by_two_features(layout) if book.plan.timeline.is_sampled else {},
            price_fit=_price_fit(layout) if book.fitted_features else None,
            challenger=ChallengerTables.declare(layout) if model.challenger else None,
            holdout=HoldoutTables.declare(layout) if book.months else None,
            groups=GroupTables.declare(layout) if book.groups and layout.reported else None,
            accounts=AccountTables.declare(layout) if len(book.accounts) else None,
            price_gaps=PriceGapTables.declare(layout) if model.is_compared else None,
            by_price_change=layout.price_change and Sums(price_response_table(layout, layout.price_change[1])),
        )

    def add(self, rows: Rows) -> None:
        """Add the model's rows of one batch to every table."""
        add_as_margins(self.by_feature, rows)
        for sums in every_table(self):
            if sums not in self.by_feature:
                sums.add(rows)

    def with_rows_replaced(self, layout: ModelLayout, old: pl.DataFrame, new: pl.DataFrame) -> "ModelTables":
        """Return a copy with some rows taken out and others put in. The sums are whole numbers, so this is exact."""
        copy, taken_out, put_in = ModelTables.declare(layout), Rows(old), Rows(new)
        for sums, original in zip(every_table(copy), every_table(self), strict=True):
            sums.merge(original)
            sums.add(taken_out, sign=-1)
            sums.add(put_in)
        return copy


def _measures_by_feature(layout: ModelLayout) -> Measures:
    measures, timeline = layout.measures, layout.book.plan.timeline
    if not timeline.is_sampled:
        # Only the periods after the reference are searched for segments, which is what these moments are for.
        first = timeline.reference.stop
        return measures.of_bands() | measures.log_moments("expected", lambda rows: rows["period_index"] >= first)
    if layout.model.challenger:
        return measures.of_bands() | {"challenger_expected": measures["challenger_expected"]}
    return measures.of_bands()


def _by_two_features(layout: ModelLayout) -> dict[tuple[int, int], Sums]:
    bands, measures = layout.book.band_keys, layout.measures.basic() | {"spread": layout.measures["spread"]}
    if not layout.model.measure.is_probability:
        del measures["weight"]
    return {
        (first, second): Sums(SumTable([layout.book.period_key, bands[first], bands[second]], measures))
        for first, second in combinations(range(min(len(bands), MOST_CROSSED_FEATURES)), 2)
    }


def _price_fit(layout: ModelLayout) -> PriceFitTables:
    """Declare the fits of the judged period and, in a monitoring pack, of the reference's last and the current one."""
    book, timeline = layout.book, layout.book.plan.timeline
    periods = [] if layout.judged is None else [layout.judged]
    if not timeline.is_sampled:
        periods += [*[index for index in book.used_periods if index in timeline.reference][-1:], timeline.current]
    factors = [book.band_keys[index] for index in book.fitted_features]
    return PriceFitTables.declare(layout.measures, book.period_key, factors, is_in_periods(periods))
