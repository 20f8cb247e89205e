"""Sums that do not depend on the order of rows, which sums of floats do in their last bits."""

from typing import Any

import numpy as np
import polars as pl

from reportgen.stats.cells import Floats, Ints

UNIT = 1 << 32
WHOLE_POLICY = 1 << 30
"""One policy in fixed point."""
LARGEST = 1e13
"""A larger value is no real exposure, amount or prediction, and could overflow a sum."""
_LOW_BITS = 38
"""Large values are summed in two parts, split here, so that neither overflows."""


def accumulate(operation: np.ufunc, totals: Any, group: Ints, values: Any) -> None:
    """As `operation.at`, which is at its slowest where every row is in one group, as a batch's rows often are."""
    if len(group) and group[0] == group[-1] and group.min() == group.max():
        is_constant = operation is np.add and isinstance(values, int | float)
        whole = values * len(group) if is_constant else operation.reduce(values)
        totals[group[0]] = operation(totals[group[0]], whole)
    else:
        operation.at(totals, group, values)


def whole_sums(group: Ints, values: Floats, groups: int) -> list[int]:
    """Each group's sum in units of 1 / `UNIT`. Values that are missing or absurd count as nothing."""
    peak = max(values.max(initial=0), -values.min(initial=0))
    if not peak <= LARGEST:
        return whole_sums(group, np.where(np.abs(values) <= LARGEST, values, 0), groups)
    units = values * UNIT
    np.rint(units, out=units)
    if peak * len(values) < 1 << 30:
        return _summed(group, units, groups)
    high = np.floor(units / (1 << _LOW_BITS))
    parts = zip(_summed(group, high, groups), _summed(group, units - high * (1 << _LOW_BITS), groups), strict=True)
    return [(upper << _LOW_BITS) + lower for upper, lower in parts]


def whole_sum(rows: pl.DataFrame, name: str) -> int:
    """As `whole_sums`, of a whole column that may be absent."""
    return whole_sums(np.zeros(rows.height, np.int64), rows[name].to_numpy(), 1)[0] if name in rows else 0


def _summed(group: Ints, units: Floats, groups: int) -> list[int]:
    sums = np.zeros(groups, np.int64)
    accumulate(np.add, sums, group, units.astype(np.int64))
    return sums.tolist()


def as_units(value: pl.Expr) -> pl.Expr:
    """round(value × `UNIT`), or 0 where the value is missing or absurd."""
    return pl.when(value.abs() <= LARGEST).then(value * UNIT).round().cast(pl.Int128).fill_null(0)


def exact_sum(value: pl.Expr) -> pl.Expr:
    """For a grouped frame. A value that is unreadable makes the sum so."""
    unreadable = (value.abs() > LARGEST).any()
    return pl.when(unreadable).then(float("nan")).otherwise(as_units(value).sum().cast(pl.Float64) / UNIT)


def shares_of(rows_of_policy: Ints) -> Ints:
    """What each row counts for: 1 / n of its policy, rounded up so that a policy's rows add up to a whole one."""
    return -(-WHOLE_POLICY // rows_of_policy.astype(np.int64))
