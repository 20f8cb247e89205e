"""The two ways to keep a table's whole-number sums: as a sorted list of cells, or held ready for more rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from reportgen.book.sums.declarations import SumTable
from reportgen.book.sums.rows import Array
from reportgen.stats.cells import Ints

_MOST_CELLS_IN_ORDER = 50_000
_NO_PLACE, _GROWTH = -1, 8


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
    """The `sums` of any cell, as lines by places, to which rows can be added without sorting them.

    A small table's places are its cells. Most of a large one's cells stay empty, so each takes the next place when its
    first row comes.
    """

    def __init__(self, table: SumTable) -> None:
        is_small = table.size <= _MOST_CELLS_IN_ORDER
        self._room = np.zeros((table.line_count, table.size if is_small else 0), np.int64)
        self._place_of_cell = None if is_small else np.full(table.size, _NO_PLACE, np.int32)
        self._places_taken, self._cell_count = self._room.shape[1], table.size

    @property
    def sums(self) -> Ints:
        """The sums at every place that has been taken so far."""
        return self._room[:, : self._places_taken]

    def places(self, cells: Array) -> Array:
        """Return the place of each of these cells. Take `sums` only afterwards, since it may grow."""
        if self._place_of_cell is None:
            return cells
        places = self._place_of_cell.take(cells)
        if len(placeless := np.flatnonzero(places == _NO_PLACE)):
            newcomers = np.sort(cells[placeless])
            newcomers = newcomers[np.diff(newcomers, prepend=-1) > 0]
            self._place_of_cell[newcomers] = self._new_places(len(newcomers))
            places[placeless] = self._place_of_cell.take(cells[placeless])
        return places

    def _new_places(self, count: int) -> Ints:
        filled, first = self.sums, self._places_taken
        self._places_taken += count
        if self._places_taken > self._room.shape[1]:
            # Room that is never written to costs nothing, and each move does.
            self._room = np.zeros((len(filled), min(_GROWTH * self._places_taken, self._cell_count)), np.int64)
            self._room[:, :first] = filled
        return np.arange(first, self._places_taken)

    def listed(self) -> CellList:
        """Return the cells that may hold anything."""
        in_order = self._place_of_cell is None
        cells = np.flatnonzero(self.sums.any(axis=0) if in_order else self._place_of_cell != _NO_PLACE)
        return CellList(cells, self._room.take(self.places(cells), axis=1))
