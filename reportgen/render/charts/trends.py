"""Figures over time."""

from collections.abc import Sequence

from reportgen.estimates import Estimate
from reportgen.render.charts.canvas import Canvas
from reportgen.results.monitoring import PeriodResult

__all__ = ["ae_trend", "component_trend", "gini_trend"]


def _periods(canvas: Canvas, trend: Sequence[PeriodResult]) -> None:
    """The axis, with the reference marked above and immature periods hatched."""
    canvas.categories([period.period for period in trend], skip=True)
    axes = canvas.axes
    if reference := [at for at, period in enumerate(trend) if period.is_reference]:
        span = [reference[0] - 0.45, reference[-1] + 0.45]
        style = {"linewidth": 2.5, "solid_capstyle": "butt", "transform": axes.get_xaxis_transform()}
        canvas.line(span, [0.99, 0.99], "accent", label="Reference", **style)
    if young := [at for at, period in enumerate(trend) if not period.is_mature]:
        start, end, colour = young[0] - 0.5, young[-1] + 0.6, canvas.colours["rule"]
        axes.axvspan(start, end, label="Immature", facecolor="none", hatch="////", hatchcolor=colour, zorder=1.5)


def _series(canvas: Canvas, trend: Sequence[PeriodResult], points: dict[int, Estimate]) -> None:
    """Raw immature figures are hollow and stand off the line, since they are not comparable."""
    judged = {at: point for at, point in points.items() if trend[at].reported_share}
    raw = {at: point for at, point in points.items() if at not in judged}
    canvas.estimates(list(judged), list(judged.values()), linestyle="-", markersize=3.6 if len(trend) < 40 else 2)
    canvas.estimates(list(raw), list(raw.values()), "muted", markerfacecolor="white")


def _ends(points: Sequence[Estimate]) -> list[float]:
    """Every point, and the intervals as far as one thin period's cannot flatten the rest."""
    widths = sorted(point.upper - point.lower for point in points)
    reach = 2 * widths[len(widths) // 2] if widths else 0
    return [end for p in points for end in (max(p.lower, p.value - reach), min(p.upper, p.value + reach))]


def ae_trend(canvas: Canvas, trend: Sequence[PeriodResult], green: float, amber: float) -> None:
    levels = {at: period.ae for at, period in enumerate(trend) if period.ae.ratio is not None}
    points = {at: Estimate(value=ae.ratio, lower=ae.lower, upper=ae.upper) for at, ae in levels.items()}
    canvas.y_axis("Actual ÷ expected", [1 - amber, 1 + amber, *_ends(list(points.values()))])
    canvas.axes.axhspan(1 - amber, 1 + amber, color=canvas.colours["amber-wash"], zorder=0)
    canvas.axes.axhspan(1 - green, 1 + green, color=canvas.colours["green-wash"], zorder=0, label="Accepted")
    for edge in (1 - green, 1 + green):
        canvas.level(edge, "green", linewidth=0.4)
    canvas.level(1)
    _series(canvas, trend, points)
    _periods(canvas, trend)


def gini_trend(canvas: Canvas, trend: Sequence[PeriodResult], reference: float | None) -> None:
    points = {at: period.gini for at, period in enumerate(trend) if period.gini}
    canvas.y_axis("Gini", [*([] if reference is None else [reference]), *_ends(list(points.values()))])
    if reference is not None:
        canvas.level(reference, "accent", linestyle="--")
    _series(canvas, trend, points)
    _periods(canvas, trend)


def component_trend(canvas: Canvas, trend: Sequence[PeriodResult], name: str) -> None:
    points = {at: part for at, period in enumerate(trend) if period.reported_share and (part := getattr(period, name))}
    floors = [trend[at].noise_floor or 0 for at in points] if name == "mcb" else []
    canvas.y_axis(f"{name.upper()}, in units of deviance", [*floors, *_ends(list(points.values()))], from_zero=True)
    canvas.estimates(list(points), list(points.values()), linestyle="-", markerfacecolor="white")
    if clear := [at for at, part in points.items() if part.p_value < 0.05]:
        canvas.line(
            clear, [points[at].value for at in clear], "primary", marker="o", linestyle="none", label="Significant"
        )
    if floors:
        canvas.line(list(points), floors, "muted", linestyle="--", linewidth=0.9, label="Noise floor")
    _periods(canvas, trend)
