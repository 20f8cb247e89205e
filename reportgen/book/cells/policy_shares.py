"""Counts policies by addition: each row counts as its share of its policy."""

import numpy as np
import polars as pl

from reportgen.stats.cells import Ints

WHOLE_POLICY = 1 << 30
"""One policy in fixed point."""


def shares_of(rows_of_policy: Ints) -> Ints:
    """Rounded up, so that a policy's rows add up to a whole one."""
    return -(-WHOLE_POLICY // rows_of_policy.astype(np.int64))


def shares_by_key(keys: pl.DataFrame) -> Ints:
    """Each row's share of the rows that have its key. A row without a key stands alone."""
    rows = pl.when(pl.all_horizontal(pl.all().is_null())).then(1).otherwise(pl.len().over(keys.columns))
    return shares_of(keys.select(rows).to_series().to_numpy())
