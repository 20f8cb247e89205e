"""The tables by customer group, over the periods whose evidence is pooled."""

from dataclasses import dataclass

from reportgen.book.cells.layout import ModelLayout, is_in_periods, position_key
from reportgen.book.cells.price_fit import PriceFitTables
from reportgen.book.screen.measures import has_premium
from reportgen.book.sums import Array, Key, Rows, Sums, SumTable
from reportgen.book.sums.band_pairs import BandPairSums

_OF_RENEWALS = ("tenure", "channel")
"""The aliases of the columns that compare renewals with new business. The others are groups of customers."""


@dataclass(frozen=True)
class OneGroupTables:
    """The tables of one column, each keyed by its groups first."""

    outcomes: Sums
    """Then by period, and by fine step of the prediction."""
    rating_factors: BandPairSums
    """The expected in every two bands of the rating factors and the periods, and the actual in each band."""
    loss_ratios: Sums | None
    """Then by period, with premium as the weight and as what is expected."""


@dataclass(frozen=True)
class GroupTables:
    """One model's tables for every column under `fairness`."""

    by_column: dict[str, OneGroupTables]
    price_fit: PriceFitTables
    """Of the rating factors, the groups and the periods together."""
    margins: Sums | None
    """By channel, tenure, period and coarse step of the prediction, with premium as the actual."""

    @classmethod
    def declare(cls, layout: ModelLayout) -> "GroupTables":
        """Declare the tables of a model that has some period to judge."""
        book, measures, periods = layout.book, layout.measures, list(layout.reported)
        period, is_pooled = position_key("period", "period_index", periods), is_in_periods(periods)
        keys = {alias: Key(alias, len(bands.labels)) for alias, bands in book.groups.items()}
        groups = {alias: key for alias, key in keys.items() if alias not in _OF_RENEWALS}
        factors = [book.band_keys[index] for index in book.fitted_features]
        compares_premiums = book.plan.compares_premiums(layout.model)

        def is_paid(rows: Rows) -> Array:
            return rows[is_pooled] & rows[has_premium]

        by_column = {}
        for alias, group in groups.items():
            outcomes = SumTable(
                [group, period, layout.fine_rate_key], measures.of_bands() | {"count": measures["count"]}, is_pooled
            )
            by_pair, by_band = {"expected": measures["expected"]}, {"actual": measures["actual"]}
            loss_ratios = None
            if compares_premiums and book.plan.of_model(layout.model_index).has_amounts:
                of_cost = measures.of_bands(weight="premium", actual="amount", expected="premium", spread="premium")
                loss_ratios = Sums(SumTable([group, period], of_cost, is_paid))
            rating_factors = BandPairSums(group, [*factors, period], by_pair, by_band, is_pooled)
            by_column[alias] = OneGroupTables(Sums(outcomes), rating_factors, loss_ratios)
        margins = None
        if compares_premiums and "tenure" in keys:
            margin_keys = [keys.get("channel", Key.single("channel")), keys["tenure"], period, layout.coarse_rate_key]
            margins = Sums(SumTable(margin_keys, measures.of_bands(actual="premium"), is_paid))
        price_fit = PriceFitTables.declare(measures, Key.single("all"), [*factors, *groups.values(), period], is_pooled)
        return cls(by_column, price_fit, margins)
