"""Actual against expected, band by band."""

import re
from collections.abc import Sequence

import numpy as np
from matplotlib.colors import LinearSegmentedColormap

from reportgen.figures import fixed
from reportgen.render.charts.canvas import Canvas
from reportgen.results.checks import Band, ReliabilityPoint
from reportgen.results.validation import Interaction, Relativities

__all__ = ["heat_map", "one_way", "relativities", "reliability"]
HEAT_REACH = 0.4


def _short(label: str) -> str:
    return re.sub(r" \([\d,]+ levels\)$", "", label).replace(" to under ", " to ")


def one_way(
    canvas: Canvas, bands: Sequence[Band], unit: str, weight: str, ordered: bool = True, x_title: str = ""
) -> None:
    places, expected = range(len(bands)), [band.expected_rate for band in bands]
    actual = [band.actual_rate for band in bands]
    # A tiny band's interval may run off the top, or the others could not be read.
    solid = [band.actual_rate.upper for band in bands if band.share > 0.02]
    ceiling = 1.6 * max([*expected, *(rate.value for rate in actual)], default=1)
    canvas.y_axis(
        unit, [*expected, *(rate.value for rate in actual), *(min(end, ceiling) for end in solid)], from_zero=True
    )
    low, high = canvas.axes.get_ylim()
    largest = max((band.share for band in bands), default=1)
    canvas.estimates(places, actual, label="Actual", zorder=3)
    style = {"linestyle": "-" if ordered else "none", "marker": "_", "markersize": 9, "markeredgewidth": 1.5}
    canvas.line(places, expected, "accent", label="Expected", **({} if ordered and len(bands) > 1 else style))
    canvas.bars([band.share / largest * 0.3 * (high - low) for band in bands], "bar", f"Share of {weight}", low)
    canvas.categories([_short(band.label) for band in bands])
    if x_title:
        canvas.x_title(x_title)


def reliability(canvas: Canvas, points: Sequence[ReliabilityPoint], unit: str) -> None:
    predicted, observed = [point.predicted for point in points], [point.observed for point in points]
    low, high = min(predicted), max(predicted)
    canvas.y_axis(
        f"Actual: {unit[0].lower()}{unit[1:]}", [low, high, *(end for o in observed for end in (o.lower, o.upper))]
    )
    canvas.line([low, high], [low, high], "muted", linewidth=0.8, linestyle=":", label="Perfect")
    canvas.line(predicted, [point.isotonic for point in points], "accent", drawstyle="steps-mid", label="Isotonic fit")
    canvas.line(predicted, [point.fitted for point in points], "ink", linewidth=0.8, linestyle="--", label="Smooth fit")
    canvas.estimates(predicted, observed, label="Actual")
    margin = 0.04 * ((high - low) or high)
    canvas.x_axis(f"Predicted: {unit[0].lower()}{unit[1:]}", (low - margin, high + margin))


def relativities(canvas: Canvas, factor: Relativities) -> None:
    places, implied = range(len(factor.bands)), [band.implied for band in factor.bands]
    observed = [band.observed for band in factor.bands]
    ceiling = 1.5 * max([*implied, *(own.value for own in observed)])
    canvas.y_axis(
        "Rate ÷ the book’s rate", [1, *implied, *(min(e, ceiling) for o in observed for e in (o.lower, o.upper))]
    )
    canvas.level(1)
    canvas.estimates(places, observed, label="Observed", zorder=3)
    canvas.line(
        places, implied, "accent", label="Implied", linestyle="none", marker="_", markersize=9, markeredgewidth=1.5
    )
    canvas.categories([_short(band.band) for band in factor.bands])


def heat_map(canvas: Canvas, pair: Interaction) -> None:
    ratios = np.array([[np.nan if value is None else value for value in row] for row in pair.ratios])
    colours = LinearSegmentedColormap.from_list("", [canvas.colours["accent"], "white", canvas.colours["amber"]])
    # Twice the reach, so that the deepest cell is still pale enough to carry its figure.
    shown = np.ma.masked_invalid(np.clip(ratios - 1, -HEAT_REACH, HEAT_REACH))
    edges = (np.arange(size + 1) - 0.5 for size in ratios.shape[::-1])
    canvas.axes.pcolormesh(*edges, shown, cmap=colours, vmin=-1.6 * HEAT_REACH, vmax=1.6 * HEAT_REACH)
    for (row, column), ratio in np.ndenumerate(ratios):
        if not np.isnan(ratio) and (ratios.shape[1] <= 20 or abs(ratio - 1) > HEAT_REACH / 2):
            canvas.axes.text(
                column, row, fixed(ratio, 2 if ratios.shape[1] <= 20 else 1), ha="center", va="center", size=7
            )
    canvas.rows(pair.down)
    canvas.y_title = pair.labels[0]
    canvas.categories(pair.across)
    canvas.x_title(pair.labels[1])
