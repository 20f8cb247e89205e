"""The two ways in which a table's whole-number sums are kept: as a list of some cells, or with room for them all."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.book.sums.declarations import SumTable
from reportgen.book.sums.rows import Array
from reportgen.stats.cells import Ints

_MOST_CELLS_IN_ORDER = 50_000
_NO_PLACE = -1


class CellList(NamedTuple):
    """Some of a table's cells in order, with their sums as lines by cells."""

    cells: Ints
    sums: Ints

    @classmethod
    def merged(cls, lists: Sequence["CellList"]) -> "CellList":
        """Add lists up cell by cell, and drop any cell whose rows have all been taken out."""
        cells, sums = lists[0]
        if len(lists) > 1:
            cells, places = np.unique(np.concatenate([cell_list.cells for cell_list in lists]), return_inverse=True)
            sums = np.zeros((len(sums), len(cells)), np.int64)
            for index, line in enumerate(sums):
                np.add.at(line, places, np.concatenate([cell_list.sums[index] for cell_list in lists]))
        is_filled = sums.any(axis=0)
        return cls(cells, sums) if is_filled.all() else cls(cells[is_filled], sums[:, is_filled])


class HeldCells:
    """Room for the `sums` of every cell, as lines by places.

    A small table's places are its cells. A large one gives each cell the next place when its first row comes. Most of
    its cells stay empty, and memory that is never written to costs nothing.
    """

    def __init__(self, table: SumTable) -> None:
        self.sums = np.zeros((table.line_count, table.size), np.int64)
        self._place_of_cell = np.full(table.size, _NO_PLACE, np.int32) if table.size > _MOST_CELLS_IN_ORDER else None
        self._places_taken = 0

    def places(self, cells: Array) -> Array:
        """Return the place of each of these cells."""
        if self._place_of_cell is None:
            return cells
        places = self._place_of_cell.take(cells)
        if len(placeless := np.flatnonzero(places == _NO_PLACE)):
            newcomers = np.sort(cells[placeless])
            newcomers = newcomers[np.diff(newcomers, prepend=-1) > 0]
            self._place_of_cell[newcomers] = self._places_taken + np.arange(len(newcomers))
            self._places_taken += len(newcomers)
            places[placeless] = self._place_of_cell.take(cells[placeless])
        return places

    def listed(self) -> CellList:
        """Return the cells that may hold anything."""
        in_order = self._place_of_cell is None
        cells = np.flatnonzero(self.sums.any(axis=0) if in_order else self._place_of_cell != _NO_PLACE)
        return CellList(cells, self.sums.take(self.places(cells), axis=1))
