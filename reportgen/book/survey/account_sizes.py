"""Counts the rows of each account, to choose those that are large enough to follow."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reportgen.book.screen.accounts import NO_ACCOUNT
from reportgen.book.screen.batch import Batch
from reportgen.stats.cells import Ints

MOST_ACCOUNTS = 1000
"""Only the largest are followed. What an account adds to a variance goes with the square of its size."""
_MOST_PARTS = 16


@dataclass
class AccountSizes:
    """The number of rows of each account, in parts that add up."""

    parts: list[pl.DataFrame] = field(default_factory=list)

    def add(self, batch: Batch) -> None:
        """Count a batch's rows."""
        if "account" in batch.book:
            in_accounts = pl.DataFrame({"account": batch.book["account"]}).filter(pl.col("account") != NO_ACCOUNT)
            self.merge(AccountSizes([in_accounts.group_by("account").agg(rows=pl.len().cast(pl.Int64))]))

    def merge(self, other: "AccountSizes") -> None:
        """Add another thread's or task's counts."""
        self.parts += other.parts
        if len(self.parts) > _MOST_PARTS:
            self.parts = [self._total()]

    def _total(self) -> pl.DataFrame:
        return pl.concat(self.parts).group_by("account").sum()

    def largest(self) -> Ints:
        """Return the sorted ids of the accounts to follow. Those that tie for the last place are all left out."""
        if not self.parts:
            return np.zeros(0, np.int64)
        sizes = self._total().sort("rows", descending=True)
        too_few = sizes["rows"][MOST_ACCOUNTS] if sizes.height > MOST_ACCOUNTS else 1
        return sizes.filter(pl.col("rows") > too_few)["account"].sort().to_numpy()
