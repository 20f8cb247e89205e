"""Who would pay more or less if this model replaced the one that it is benchmarked against."""

from collections.abc import Sequence

import numpy as np

from reportgen.checks.case import Case
from reportgen.results.validation import Dislocation, Move
from reportgen.stats.cells import FEWEST_ROWS, BandCells
from reportgen.stats.withholding import Pooling

_CUTS = (-0.25, -0.10, -0.025, 0.025, 0.10, 0.25)
_LABELS = (
    "Down over 25%", "Down 10% to 25%", "Down 2.5% to 10%", "Within 2.5%", "Up 2.5% to 10%", "Up 10% to 25%",
    "Up over 25%",
)  # fmt: skip
MOVERS_EACH_WAY = 4
SMALLEST_MOVE = 0.025


def check_dislocation(case: Case) -> Dislocation | None:
    """How far predictions would move, and for which bands most. None without a challenger."""
    sample = case.current.sample
    if sample.contest is None:
        return None
    steps = sample.contest.by_ratio(case.noise.power)
    change = steps.expected / steps.rival - 1
    groups = steps.grouped(np.searchsorted(_CUTS, change), len(_LABELS))
    bands = [
        move
        for factor, cells in zip(case.setting.factors, sample.bands, strict=True)
        for move in _moves(cells, Pooling.of(cells.rows), factor.bands, f"{factor.label}: ")
    ]
    return Dislocation(
        overall=steps.expected.sum() / steps.rival.sum() - 1,
        beyond_ten_percent=steps.weight[np.abs(change) > 0.1].sum() / steps.weight.sum(),
        moves=_moves(groups, Pooling.of(groups.rows, in_order=True), _LABELS),
        movers=_largest(bands),
    )


def _moves(cells: BandCells, pooling: Pooling, labels: Sequence[str], prefix: str = "") -> list[Move]:
    cells, labels = pooling.pooled(cells), pooling.labels(labels)
    return [
        Move(
            label=prefix + labels[at],
            share=cells.weight[at] / cells.weight.sum(),
            change=cells.expected[at] / cells.rival[at] - 1,
            benchmark_ae=cells.actual[at] / cells.rival[at],
        )
        for at in np.flatnonzero(cells.rows >= FEWEST_ROWS)
    ]


def _largest(moves: Sequence[Move]) -> list[Move]:
    """The largest each way, highest first. One gives up its place only to a move the other way of twice its size."""
    ranked = []
    for sign in (1, -1):
        own = sorted((move for move in moves if sign * move.change > SMALLEST_MOVE), key=lambda m: -abs(m.change))
        ranked += [(abs(move.change) * (2 if at < MOVERS_EACH_WAY else 1), move) for at, move in enumerate(own)]
    ranked.sort(key=lambda entry: -entry[0])
    return sorted((move for _, move in ranked[: 2 * MOVERS_EACH_WAY]), key=lambda move: -move.change)
