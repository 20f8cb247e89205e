"""Who would pay more or less if this model replaced the one that it is benchmarked against."""

import numpy as np

from reportgen.checks.case import Case
from reportgen.results.validation import Dislocation, Move
from reportgen.stats.cells import FEWEST_ROWS

_CUTS = (-0.25, -0.10, -0.025, 0.025, 0.10, 0.25)
_LABELS = (
    "Down over 25%", "Down 10% to 25%", "Down 2.5% to 10%", "Within 2.5%", "Up 2.5% to 10%", "Up 10% to 25%",
    "Up over 25%",
)  # fmt: skip
MOVERS_EACH_WAY = 4
SMALLEST_MOVER = 0.01


def check_dislocation(case: Case) -> Dislocation | None:
    sample = case.current.sample
    if sample.contest is None:
        return None
    steps = sample.contest.by_ratio(case.noise.power)
    change, total = steps.expected / steps.rival - 1, steps.weight.sum()
    groups = steps.grouped(np.searchsorted(_CUTS, change), len(_LABELS))
    moves = [
        Move(
            label=_LABELS[at],
            share=groups.weight[at] / total,
            change=groups.expected[at] / groups.rival[at] - 1,
            benchmark_ae=groups.actual[at] / groups.rival[at],
        )
        for at in np.flatnonzero(groups.rows >= FEWEST_ROWS)
    ]
    movers = [
        Move(
            label=f"{factor.label}: {factor.bands[at]}",
            share=bands.weight[at] / sample.weight,
            change=bands.expected[at] / bands.rival[at] - 1,
            benchmark_ae=bands.actual[at] / bands.rival[at],
        )
        for factor, bands in zip(case.setting.factors, sample.bands, strict=True)
        for at in np.flatnonzero((bands.rows >= FEWEST_ROWS) & (bands.weight >= SMALLEST_MOVER * sample.weight))
    ]
    movers.sort(key=lambda move: -move.change)
    return Dislocation(
        overall=steps.expected.sum() / steps.rival.sum() - 1,
        beyond_ten_percent=steps.weight[np.abs(change) > 0.1].sum() / total,
        moves=moves,
        movers=[m for m in movers[:MOVERS_EACH_WAY] if m.change > 0]
        + [m for m in movers[-MOVERS_EACH_WAY:] if m.change < 0],
    )
