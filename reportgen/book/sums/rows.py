"""A batch of rows as the kernel sees it: columns of numbers, and the figures that are worked out from them.

The work is numpy's. One call of Polars takes several times as long on a batch, and a hundred times on a few rows.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, TypeVar, overload

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.stats.cells import Ints

T = TypeVar("T")
NO_OTHER_ROWS = -1
"""In the column `policy`, this marks a row that is its policy's only one in the period."""
Array = NDArray[Any]
Columns = dict[str, Array]
Formula = str | Callable[["Rows"], Array]
"""A value for each row: the name of a column, or a function of the rows."""


class Rows:
    """All the rows of some columns, or those at `indexes`. `rows[formula]` is worked out once, for all that use it.

    A missing number is NaN. If there is a column `policy`, rows that share a number in it are one policy's in one
    period.
    """

    def __init__(self, columns: pl.DataFrame | Mapping[str, Array], indexes: Ints | None = None) -> None:
        self._columns, self._indexes = columns, indexes
        if indexes is not None:
            self.height = len(indexes)
        else:
            self.height = columns.height if isinstance(columns, pl.DataFrame) else len(next(iter(columns.values())))
        self._values: dict[object, Any] = {}
        self._indexes_where: dict[Formula, Ints] = {}
        self._subsets: dict[Formula, Rows] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    @overload
    def __getitem__(self, formula: str) -> Array: ...
    @overload
    def __getitem__(self, formula: Callable[["Rows"], T]) -> T: ...
    def __getitem__(self, formula: str | Callable[["Rows"], Any]) -> Any:
        if formula not in self._values:
            self._values[formula] = self._column(formula) if isinstance(formula, str) else self._worked_out(formula)
        return self._values[formula]

    def _column(self, name: str) -> Array:
        column = self._columns[name]
        values = column.to_numpy() if isinstance(column, pl.Series) else column
        return values if self._indexes is None else values.take(self._indexes)

    def _worked_out(self, formula: Callable[["Rows"], T]) -> T:
        # A formula is worked out on rows whose value no table takes, such as those that have no premium.
        with np.errstate(all="ignore"):
            return formula(self)

    def indexes_where(self, condition: Formula) -> Ints:
        """Return the indexes, among these rows, of those that meet the condition."""
        if condition not in self._indexes_where:
            self._indexes_where[condition] = np.flatnonzero(self[condition])
        return self._indexes_where[condition]

    def where(self, condition: Formula | None) -> "Rows":
        """Return the rows that meet the condition."""
        if condition in self._subsets:
            return self._subsets[condition]
        if condition is None or self[condition].all():
            return self
        return self._subsets.setdefault(condition, self.chosen(self.indexes_where(condition)))

    def chosen(self, indexes: Ints) -> "Rows":
        """Return the rows at these indexes. No column is copied until it is asked for."""
        return Rows(self._columns, indexes if self._indexes is None else self._indexes.take(indexes))

    @cached_property
    def frame(self) -> pl.DataFrame:
        """The rows with all their columns."""
        if isinstance(self._columns, pl.DataFrame):
            return self._columns if self._indexes is None else self._columns[self._indexes]
        return pl.DataFrame([pl.Series(name, self[name]) for name in self._columns])


def shares_its_policy(rows: Rows) -> Array:
    """Return whether each row's policy has other rows in the period."""
    return rows["policy"] != NO_OTHER_ROWS if "policy" in rows else no_rows(rows)


def no_rows(rows: Rows) -> Array:
    """Return a condition that no row meets."""
    return np.zeros(rows.height, bool)


def product_of(first: Formula, second: Formula) -> Formula:
    """Return the formula that multiplies two others."""
    return lambda rows: rows[first] * rows[second]


def in_polars(expression: pl.Expr) -> Formula:
    """Return an expression as a formula, for what numpy cannot do: dates, and telling a blank from unreadable text."""

    def worked_out(rows: Rows) -> Array:
        values = rows.frame.select(expression).to_series()
        return (values.fill_null(False) if values.dtype == pl.Boolean and values.has_nulls() else values).to_numpy()

    return worked_out
