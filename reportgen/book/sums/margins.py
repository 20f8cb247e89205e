"""Fills several like tables, such as one for each feature, with fewer passes over the rows than one for each."""

from collections.abc import Iterator, Sequence
from math import prod

import numpy as np

from reportgen.book.sums.adding import add_row_by_row
from reportgen.book.sums.declarations import SumTable
from reportgen.book.sums.kernel import Sums
from reportgen.book.sums.rows import Rows
from reportgen.stats.cells import Ints

MOST_JOINT_CELLS = 20_000
"""A table of this size stays in the processor's cache."""
ROWS_A_CELL = 10
"""With fewer rows than this for each joint cell, taking the margins would cost more than it saves."""


def add_as_margins(tables: Sequence[Sums], rows: Rows) -> None:
    """Add the rows to tables that differ only in the second of their two keys.

    A run of them is summed as one table, by all their keys together, of which each is then a margin.
    """
    for run in _runs(tables, min(MOST_JOINT_CELLS, rows.height // ROWS_A_CELL)):
        if len(run) == 1:
            run[0].add(rows)
            continue
        first = run[0].table
        joint = SumTable([first.keys[0], *(sums.table.keys[1] for sums in run)], first.measures)
        cube: Ints = np.zeros((joint.line_count, joint.size), np.int64)
        add_row_by_row(cube, joint.cells(rows), rows, joint)
        for sums in run:
            # Each feature's bands are summed out in turn, so that the cube shrinks as it goes.
            cube = cube.reshape(joint.line_count * first.shape[0], sums.table.shape[1], -1)
            sums.add_margin(np.einsum("pbr->pb", cube).reshape(joint.line_count, -1), rows)
            cube = np.einsum("pbr->pr", cube)


def _runs(tables: Sequence[Sums], most_cells: int) -> Iterator[list[Sums]]:
    run: list[Sums] = []
    for sums in tables:
        if run and prod(other.table.shape[1] for other in run) * sums.table.size > most_cells:
            yield run
            run = []
        run.append(sums)
    if run:
        yield run
