"""The model against its challenger."""

from collections.abc import Sequence

import numpy as np

from reportgen.figures import fixed, percent
from reportgen.render.charts.canvas import Canvas
from reportgen.results.checks import Challenger, LiftBand
from reportgen.results.validation import Move

__all__ = ["dislocation", "double_lift", "evidence"]


def double_lift(canvas: Canvas, bands: Sequence[LiftBand], unit: str) -> None:
    places, actual = range(len(bands)), [band.actual_rate for band in bands]
    ours, theirs = [band.champion_rate for band in bands], [band.challenger_rate for band in bands]
    canvas.y_axis(unit, [*ours, *theirs, *(end for rate in actual for end in (rate.lower, rate.upper))])
    canvas.estimates(places, actual, "ink", label="Actual", zorder=3)
    canvas.line(places, ours, "primary", label="This model", marker="_")
    canvas.line(places, theirs, "accent", linestyle="--", label="Challenger", marker="_")
    canvas.categories([fixed(band.ratio, 2) for band in bands], skip=True)
    canvas.x_title("Challenger ÷ this model, in bands of equal size")


def evidence(canvas: Canvas, challenger: Challenger) -> None:
    looks, places = challenger.looks, range(len(challenger.looks))
    if challenger.method == "score":
        scores = [look.score for look in looks]
        canvas.y_axis("Deviance saved by the challenger", [0, *(end for s in scores for end in (s.lower, s.upper))])
        canvas.level(0)
        canvas.estimates(places, scores, linestyle="-")
    else:
        adopt, keep = [look.log10_adopt or 0 for look in looks], [look.log10_keep or 0 for look in looks]
        needed = -np.log10(challenger.alpha or 1)
        canvas.y_axis("Evidence so far, in powers of ten", [0, needed, *adopt, *keep])
        canvas.line(places, adopt, "accent", marker="s", linestyle="--", label="For challenger")
        canvas.line(places, keep, "primary", marker="o", label="For this model")
        canvas.level(needed, "ink", linestyle=":", label="Win")
    canvas.categories([look.period for look in looks], skip=True)


def dislocation(canvas: Canvas, moves: Sequence[Move], weight: str) -> None:
    shares = [move.share for move in moves]
    canvas.axes.barh(range(len(moves)), shares, 0.62, color=canvas.colours["primary"])
    for at, share in enumerate(shares):
        canvas.axes.text(share + max(shares) / 60, at, percent(share), va="center")
    canvas.rows([move.label for move in moves])
    canvas.x_axis(f"Share of {weight}", (0, 1.2 * max(shares)), percent=True)
