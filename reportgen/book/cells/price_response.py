"""A demand model's sums by change in price and predicted log odds. A feature's own bands are too coarse for a fit."""

import numpy as np
import polars as pl

from reportgen.book.cells.grids import Steps
from reportgen.book.cells.layout import ModelLayout
from reportgen.book.screen.measures import log_odds
from reportgen.book.sums import Key, Measure, Rows, Sums, SumTable, product_of
from reportgen.book.survey.histogram import Histogram
from reportgen.stats.cells import Floats
from reportgen.stats.prices.price_response import PriceCells

_PRICE_STEPS, _LOG_ODDS = 48, Steps(-8.0, 0.25, 64)
_TAILS = (0.005, 0.995)


def fitted_price_range(histogram: Histogram) -> tuple[float, float] | None:
    """Return the range of changes in price that is fitted, or None if they are no number that varies."""
    if histogram.is_empty:
        return None
    table = histogram.table().sort("low").filter(pl.col("low").is_finite())
    if table.is_empty():
        return None
    weight_so_far = table["weight"].cum_sum().to_numpy()
    low, high = table["low"].to_numpy()[np.searchsorted(weight_so_far, weight_so_far[-1] * np.array(_TAILS))]
    # It is wide enough for prices a little beyond those seen, and no wider, or a typing slip would steer the fit.
    if not (room := float(high - low) / 2):
        return None
    places = 1 - int(np.floor(np.log10(room)))
    return round(float(low) - room, places), round(float(high) + room, places)


def price_response_table(layout: ModelLayout, price_range: tuple[float, float]) -> SumTable:
    """Declare the table of the rows whose change in price is known. `position` is where that lies in the range."""
    (low, high), measures = price_range, layout.measures

    def position(rows: Rows) -> Floats:
        # Round changes lie on steps' edges. Dividing would move some across, and stored packs would not reproduce.
        return ((rows["price_change"] - low) * (1 / (high - low))).clip(0, 1)

    def step(rows: Rows) -> Floats:
        return np.floor(rows[position] * _PRICE_STEPS).clip(0, _PRICE_STEPS - 1)

    return SumTable(
        [layout.book.period_key, Key("price_step", _PRICE_STEPS, code=step), _LOG_ODDS.key("odds_step", log_odds)],
        measures.basic() | {"position": Measure(product_of("weight", position), scale=measures.scale("weight"))},
        where=lambda rows: ~np.isnan(rows["price_change"]),
    )


def read_price_cells(sums: Sums, price_range: tuple[float, float], period_index: int) -> PriceCells | None:
    """Return one period's cells, or None if none of its rows has a change in price."""
    cells, (low, high) = sums.within(period_index), price_range
    if not len(cells["weight"]):
        return None
    changes = low + (high - low) * cells["position"] / cells["weight"]
    return PriceCells(price_range, cells["weight"], cells["actual"], cells["expected"], changes)
