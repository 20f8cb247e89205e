"""Adds a batch's rows to a table's whole-number sums, which are an array of lines by cells."""

import numpy as np

from reportgen.book.sums.declarations import FRACTION_SCALE, PolicyProduct, SumTable
from reportgen.book.sums.rows import Array, Formula, Rows, shares_its_policy
from reportgen.stats.cells import Ints

_ROWS_IN_A_STRETCH = 16
"""Where neighbouring rows share a cell for this long on average, as periods often do, they are summed first."""


class _Destinations:
    """The cells that some rows are added to."""

    def __init__(self, cells: Array) -> None:
        is_new_cell = cells[1:] != cells[:-1]
        self._starts, self._row_count = None, len(cells)
        if np.count_nonzero(is_new_cell) < len(cells) // _ROWS_IN_A_STRETCH:
            self._starts = np.append(0, np.flatnonzero(is_new_cell) + 1)
        self._cells = (cells if self._starts is None else cells[self._starts]).astype(np.intp, copy=False)

    def add(self, line: Ints, units: Ints | int) -> None:
        if self._starts is not None and isinstance(units, int):
            units = units * np.diff(self._starts, append=self._row_count)
        elif self._starts is not None:
            units = np.add.reduceat(units, self._starts)
        np.add.at(line, self._cells, units)


def add_row_by_row(sums: Ints, cells: Array, rows: Rows, table: SumTable) -> None:
    """Add each row to its cell, but for the products of the policies that have several rows."""
    destinations: dict[Formula | None, _Destinations] = {}
    for measure, lines in table.lines.items():
        if not (taken := rows.where(measure.where)).height:
            continue
        if (condition := None if taken is rows else measure.where) not in destinations:
            destinations[condition] = _Destinations(cells.take(rows.indexes_where(condition)) if condition else cells)
        for line, units in zip(lines, rows[measure.units], strict=True):
            if not isinstance(units, int) or units:
                destinations[condition].add(sums[line], units)
        carry(sums[lines.start : lines.stop])


def add_policy_products(sums: Ints, cells: Array, rows: Rows, table: SumTable) -> None:
    """Add the products that `add_row_by_row` leaves out. `rows` are those that share their policy, and no others."""
    products = [measure for measure in table.lines if isinstance(measure, PolicyProduct)]
    if not (products and rows.height):
        return
    width = sums.shape[1]
    pairs, pair_of_row = np.unique(rows["policy"].astype(np.int64) * width + cells, return_inverse=True)
    totals = {}
    for factor in {factor for product in products for factor in product.factors}:
        taken = pair_of_row if factor.where is None else pair_of_row[rows.indexes_where(factor.where)]
        factor_sums = np.zeros((len(factor.scales), len(pairs)), np.int64)
        for line, units in zip(factor_sums, rows[factor.units], strict=True):
            np.add.at(line, taken, units)
        totals[factor] = (factor_sums / np.array(factor.scales)[:, None]).sum(axis=0)
    for product in products:
        first, second = product.factors
        units = np.rint(totals[first] * totals[second] * product.scales[0]).astype(np.int64)
        np.add.at(sums[table.lines[product].start], pairs % width, units)


def add_batch(sums: Ints, cells: Array, rows: Rows, table: SumTable) -> None:
    """Add all that the rows give."""
    add_row_by_row(sums, cells, rows, table)
    if "policy" in rows:
        add_policy_products(sums, cells[rows.indexes_where(shares_its_policy)], rows.where(shares_its_policy), table)


def carry(sums: Ints) -> None:
    """Move whole ones from a measure's fractions to its whole parts, so that a sum has only one form."""
    if len(sums) > 1:
        ones, sums[1] = np.divmod(sums[1], int(FRACTION_SCALE))
        sums[0] += ones
