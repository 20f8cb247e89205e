"""Fills a declared table from batches of rows, merges it with others, and reads it back."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import cached_property
from threading import Lock
from typing import Any, Self

import numpy as np
import polars as pl

from reportgen.book.refusal import EXAMPLES, remember
from reportgen.book.sums.adding import add_batch, add_policy_products, carry
from reportgen.book.sums.declarations import Measure, SumTable
from reportgen.book.sums.rows import Array, Columns, Rows, shares_its_policy
from reportgen.book.sums.storage import CellList, HeldCells
from reportgen.stats.cells import Floats, Ints

CELLS_A_ROW = 32
"""A table with more cells than this for each row of a batch is not held, and only lists the cells that have rows."""
_MOST_LISTS, _MOST_CELLS_UNMERGED = 32, 1_500_000


class Sums:
    """The sums of one table. Any thread may add to them. Read them only when every batch has been added."""

    def __init__(self, table: SumTable) -> None:
        self.table = table
        self._held: HeldCells | None = None
        self._lists: list[CellList] = []
        self._examples: dict[tuple[str, int], list[int]] = {}
        self._lock = Lock()

    def add(self, rows: Rows, sign: int = 1) -> None:
        """Add a batch's rows or, with a `sign` of −1, take out rows that were added."""
        table, rows = self.table, rows.where(self.table.where)
        if not rows.height:
            return
        cells = table.cells(rows)
        self._keep_examples(rows, cells)
        if sign > 0 and table.size <= CELLS_A_ROW * rows.height:
            # The values are worked out first, so that another thread waits only for the adding.
            for measure in table.lines:
                rows[measure.units]
            with self._lock:
                held = self._held = self._held or HeldCells(table)
                places = held.places(cells)
                add_batch(held.sums, places, rows, table)
        else:
            filled, cells = np.unique(cells, return_inverse=True)
            sums = np.zeros((table.line_count, len(filled)), np.int64)
            add_batch(sums, cells, rows, table)
            self.add_cells(CellList(filled.astype(np.int64), sign * sums))

    def add_margin(self, sums: Ints, rows: Rows) -> None:
        """Add the sums that `add_row_by_row` gave a batch in every cell, and the products that it left out."""
        if (shared := rows.where(shares_its_policy)).height:
            add_policy_products(sums, self.table.cells(shared), shared, self.table)
        with self._lock:
            held = self._held = self._held or HeldCells(self.table)
            places = held.places(np.arange(self.table.size))
            held.sums[:, places] += sums

    def add_cells(self, listed: CellList) -> None:
        """Add cells that have been summed already. They must be in order, and each given once."""
        with self._lock:
            self._lists.append(listed)
            first, *others = (len(cell_list.cells) for cell_list in self._lists)
            if len(others) >= _MOST_LISTS or sum(others) > max(first, _MOST_CELLS_UNMERGED):
                self._lists = [CellList.merged(self._lists)]

    def _keep_examples(self, rows: Rows, cells: Array) -> None:
        for name, measure in self.table.measures.items():
            if measure.keeps_examples and measure.where and len(taken := rows.indexes_where(measure.where)):
                source_rows, its_cells = rows["source_row"][taken], cells[taken]
                for cell in np.unique(its_cells).tolist():
                    first_few = np.sort(source_rows[its_cells == cell])[:EXAMPLES].tolist()
                    with self._lock:
                        remember(self._examples, {(name, cell): first_few})

    def merge(self, other: Self) -> None:
        """Add the sums of another thread or Spark task."""
        self._lists += other._listed()
        remember(self._examples, other._examples)

    def _listed(self) -> list[CellList]:
        if self._held:
            self._lists.append(self._held.listed())
            self._held = None
        return self._lists

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the empty cells, since a Spark task sends its sums back, and anything that has been read."""
        return {"table": self.table, "_lists": list(self._listed()), "_held": None, "_examples": dict(self._examples)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _lock=Lock())

    @cached_property
    def columns(self) -> Columns:
        """The keys and measures of every cell that holds anything, in order of the keys."""
        table = self.table
        empty = CellList(np.zeros(0, np.int64), np.zeros((table.line_count, 0), np.int64))
        self._lists = [CellList.merged(self._listed() or [empty])]
        cells, sums = self._lists[0]
        codes = np.unravel_index(cells, table.shape) if table.keys else ()
        values = {measure: _values(sums[lines.start : lines.stop], measure) for measure, lines in table.lines.items()}
        keys = {
            key.name: (code + key.first).astype(
                np.result_type(np.int16, np.min_scalar_type(-abs(key.first) - key.size))
            )
            for key, code in zip(table.keys, codes, strict=True)
        }
        return keys | {name: values[measure] for name, measure in table.measures.items()}

    @property
    def frame(self) -> pl.DataFrame:
        """The same as a frame."""
        return pl.DataFrame(self.columns)

    def within(self, code: int) -> Columns:
        """Return the columns of the cells that have this code for the first key, such as one period's."""
        start, stop = np.searchsorted(self.columns[self.table.keys[0].name], [code, code + 1])
        return {name: values[start:stop] for name, values in self.columns.items()}

    def dense(self, measure: str) -> Floats:
        """Return one measure in every cell, with an axis for each key."""
        filled, values = self.columns[measure], np.zeros(self.table.size)
        values[self._lists[0].cells] = filled
        return values.reshape(self.table.shape)

    def cell(self, *codes: int) -> dict[str, Any]:
        """Return every measure in the cell that has these codes. An empty cell has zeros."""
        columns = self.columns
        (index,) = np.nonzero(self._lists[0].cells == self._cell_number(codes))
        return {name: columns[name][index].sum().item() for name in self.table.measures}

    def total(self, measure: str) -> Any:
        """Return one measure over all cells."""
        return self.columns[measure].sum().item()

    def examples(self, measure: str, *codes: int) -> list[int]:
        """Return the source rows of the first few rows that a measure took in one cell."""
        return self._examples.get((measure, self._cell_number(codes)), [])

    def _cell_number(self, codes: Sequence[int]) -> int:
        number = 0
        for key, code in zip(self.table.keys, codes, strict=True):
            number = number * key.size + code - key.first
        return number


def every_table(holder: object) -> Iterator[Sums]:
    """Yield every table within a dataclass, and within its lists and dictionaries, always in the same order."""
    if isinstance(holder, Sums):
        yield holder
    elif isinstance(holder, Mapping | list):
        for member in holder.values() if isinstance(holder, Mapping) else holder:
            yield from every_table(member)
    elif is_dataclass(holder):
        for field in fields(holder):
            yield from every_table(getattr(holder, field.name))


def _values(sums: Ints, measure: Measure) -> Array:
    if measure.value is None:
        return sums[0]
    carry(sums)
    values = sums[0] / measure.scales[0]
    if len(sums) > 1:
        values += sums[1] / measure.scales[1]
    return np.maximum(values, 1 / measure.scales[-1]) if measure.is_positive else values
