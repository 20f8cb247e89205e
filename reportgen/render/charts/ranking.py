"""How well the model orders risks."""

from collections.abc import Mapping

from reportgen.render.charts.canvas import Canvas
from reportgen.results.checks import Curve, Ranking
from reportgen.results.validation import Fit

__all__ = ["gini_histogram", "lift", "lorenz"]


def gini_histogram(canvas: Canvas, ranking: Ranking, reference: str, current: str) -> None:
    histogram, interval = ranking.histogram, ranking.interval
    assert histogram and interval
    canvas.y_axis("Share of bootstrap samples", histogram.y, from_zero=True, percent=True)
    axes, colours = canvas.axes, canvas.colours
    axes.axvspan(interval.lower, interval.upper, color=colours["wash"], zorder=0)
    axes.stairs(histogram.y, histogram.x, fill=True, color=colours["bar"])
    inside = [
        share * (interval.lower <= edge < interval.upper) for edge, share in zip(histogram.x, histogram.y, strict=False)
    ]
    axes.stairs(inside, histogram.x, fill=True, color=colours["rule"], label="95% interval")
    axes.axvline(interval.value, color=colours["primary"], label=canvas.text(current, 20))
    ends = [histogram.x[0], histogram.x[-1]]
    if ranking.reference is not None:
        axes.axvline(ranking.reference, color=colours["accent"], linestyle="--", label=canvas.text(reference, 20))
        ends.append(ranking.reference)
    margin = 0.05 * (max(ends) - min(ends))
    canvas.x_axis("Gini", (min(ends) - margin, max(ends) + margin))


def lorenz(canvas: Canvas, curves: Mapping[str, Curve], reference: str, current: str, weight: str) -> None:
    canvas.y_axis(
        "Share of claims", [1, *(y for curve in curves.values() for y in curve.y)], from_zero=True, percent=True
    )
    canvas.line([0, 1], [0, 1], "muted", linewidth=0.8, linestyle=":", label="No ranking")
    canvas.line(curves["current"].x, curves["current"].y, "primary", label=current)
    if "reference" in curves:
        canvas.line(curves["reference"].x, curves["reference"].y, "accent", linestyle="--", label=reference)
    canvas.x_axis(f"Share of {weight}, lowest prediction first", (0, 1), percent=True)


def lift(canvas: Canvas, fit: Fit, unit: str) -> None:
    train, holdout = fit.train.decile_rates, fit.holdout.decile_rates
    canvas.y_axis(unit, [*train, *holdout], from_zero=True)
    canvas.line(range(len(holdout)), holdout, "primary", marker="o", label="Holdout")
    canvas.line(range(len(train)), train, "accent", marker="s", linestyle="--", label="Training")
    canvas.categories([str(position + 1) for position in range(max(len(train), len(holdout)))])
    canvas.x_title("Band of prediction, lowest first")
