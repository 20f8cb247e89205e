"""Shifts in the mix of business."""

from collections.abc import Sequence

import numpy as np

from reportgen.figures import fixed
from reportgen.render.charts.canvas import Canvas, tick_labels
from reportgen.results.checks import Bin, FeatureStability, PredictionStability

__all__ = ["csi", "distributions", "psi_bins"]
_FILLS = {"amber": "amber", "red": "red"}


def distributions(
    canvas: Canvas, psi: PredictionStability, reference: str, current: str, unit: str, weight: str
) -> None:
    assert psi.medians
    old, new, axes, colours = psi.distributions["reference"], psi.distributions["current"], canvas.axes, canvas.colours
    canvas.y_axis(f"Share of {weight}", [*old.y, *new.y], from_zero=True, percent=True)
    edges = np.log10(old.x)
    axes.stairs(old.y, edges, fill=True, color=colours["bar"], label=canvas.text(reference, 20))
    axes.stairs(new.y, edges, color=colours["primary"], linewidth=1.2, label=canvas.text(current, 20))
    for median, colour, label in zip(psi.medians, ("accent", "primary"), (None, "Medians"), strict=True):
        axes.axvline(np.log10(median), color=colours[colour], linestyle="--", linewidth=0.9, label=label)
    span = edges[-1] - edges[0]
    steps = (1,) if span > 2.5 else (1, 2, 5) if span > 0.9 else (1, 1.5, 2, 3, 4, 5, 7)
    ticks = [step * 10.0**power for power in range(int(edges[0]) - 1, int(edges[-1]) + 2) for step in steps]
    ticks = [tick for tick in ticks if old.x[0] <= tick <= old.x[-1]]
    ticks = ticks if len(ticks) > 1 else [float(f"{edge:.3g}") for edge in old.x[2::12]]
    ticks = ticks[:: len(ticks) // 8 + 1]
    axes.set_xticks(np.log10(ticks), [tick_labels([tick])[0] for tick in ticks])
    axes.set_xlim(edges[0], edges[-1])
    canvas.right = 12
    canvas.x_title(f"Predicted {unit[0].lower()}{unit[1:]} (log scale)")


def psi_bins(canvas: Canvas, bins: Sequence[Bin], amber: float, red: float) -> None:
    canvas.y_axis("Contribution to PSI", [amber * 1.1, *(own.contribution for own in bins)], from_zero=True)
    for colour in ("primary", *_FILLS):
        canvas.bars([own.contribution * (_FILLS.get(own.status, "primary") == colour) for own in bins], colour)
    canvas.level(amber, "amber", linestyle="--", label="Amber")
    if red < canvas.axes.get_ylim()[1]:
        canvas.level(red, "red", linestyle="-.", label="Red")
    canvas.categories([own.label for own in bins])
    canvas.x_title("Band of prediction in the reference, lowest first")


def csi(canvas: Canvas, features: Sequence[FeatureStability], amber: float, red: float) -> None:
    values, axes = [feature.value or 0 for feature in features], canvas.axes
    colours = [canvas.colours[_FILLS.get(feature.status, "primary")] for feature in features]
    axes.barh(range(len(values)), values, 0.62, color=colours)
    reach = 1.16 * max([*values, amber * 1.1])
    for at, value in enumerate(values):
        axes.text(value + reach / 90, at, fixed(value), va="center", bbox={"color": "white", "pad": 0.6})
    for limit, name, dashes in ((amber, "amber", "--"), (red, "red", "-.")):
        if limit < reach:
            axes.axvline(limit, color=canvas.colours[name], linestyle=dashes, linewidth=0.7, label=name.capitalize())
    canvas.rows([feature.label for feature in features], 26 if canvas.width < 300 else 50)
    canvas.x_axis("CSI", (0, reach))
