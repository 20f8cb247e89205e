"""Counts policies by addition: each row counts as its share of its policy."""

import numpy as np
import polars as pl

from reportgen.book.plan import Plan
from reportgen.stats.cells import Ints

WHOLE_POLICY = 1 << 30
"""One policy in fixed point."""


def policy_columns(plan: Plan) -> list[str]:
    """The columns that tell a policy in any period: its id, or else the key of the claims file."""
    data = plan.spec.data
    if data.columns.policy_id:
        return ["id"]
    keys = plan.key_fields("k", data.claims.match_on if data.claims else ())
    return [alias for alias, field in keys.items() if field.kind != "period"]


def shares_of(rows_of_policy: Ints) -> Ints:
    """Rounded up, so that a policy's rows add up to a whole one."""
    return -(-WHOLE_POLICY // rows_of_policy.astype(np.int64))


def shares_by_key(keys: pl.DataFrame) -> Ints:
    """Each row's share of the rows that have its key. A row without a key stands alone."""
    rows = pl.when(pl.all_horizontal(pl.all().is_null())).then(1).otherwise(pl.len().over(keys.columns))
    return shares_of(keys.select(rows).to_series().to_numpy())
