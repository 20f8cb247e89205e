"""Books whose claims are reported, and paid, some time after the loss."""

from datetime import date

import numpy as np
import polars as pl

from reportgen.spec.periods import Period
from tests.books import book, merged, spec

QUARTERS = [f"{year}Q{quarter}" for year in (2022, 2023) for quarter in (1, 2, 3, 4)]
AS_AT = date(2023, 12, 31)


def late_book(rows=3000, periods=QUARTERS, seed=1, truth=None, delay=60.0):
    """Policies, and all their claims, however late. `delay` is the mean days to report, or an expression for it."""
    policies, random = book(rows, periods, seed, truth), np.random.default_rng([seed, 1])
    claims = policies.select(pl.all().gather(np.repeat(np.arange(policies.height), policies["claims"])))
    first, last = (
        claims["period"].replace_strict({p: getattr(Period.of(p), end) for p in periods}).to_numpy()
        for end in ("first_day", "last_day")
    )
    lost = first + random.integers(0, (last - first).astype(int) + 1)
    days = random.exponential(claims.with_columns(mean=delay)["mean"].to_numpy()).astype(int)
    claims = claims.select("policy", "period", amount=(pl.col("amount") / pl.col("claims")).round(2))
    return policies.drop("claims", "amount"), claims.with_row_index("claim").with_columns(lost=lost, told=lost + days)


def paid_in_two(claims, days=120):
    """Half of each claim on the day of its report, and half later."""
    half = claims.with_columns(pl.col("amount") / 2)
    return pl.concat(half.with_columns(paid=pl.col("told") + pl.duration(days=after)) for after in (0, days))


def late_spec(model=None, dates=None, **changes):
    claims = {"match_on": "policy", "loss_date": "lost", "report_date": "told"} | (dates or {})
    plain = {
        "as_at": AS_AT,
        "data": {"columns": {"claim_count": None}, "claims": claims},
        "periods": {"reference": {"from": "2022Q1", "to": "2023Q3"}, "current": "2023Q4"},
    }
    return spec(model, **merged(plain, changes))
