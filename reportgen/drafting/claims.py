"""Guesses how a claims file matches the policies, and which of its perils the predictions are for."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import polars as pl

from reportgen.book.extract.header import fold
from reportgen.drafting.preview import Preview, spelt

MOST_PERILS = 30
_PERIL = r"peril|guarantee|garantie|^cover(age)?(_(type|code))?$|cause|(claim|loss)_?type|head_of"


@dataclass(frozen=True)
class GuessedClaims:
    """The keys of `data.claims`, and the claims of the policies that were looked at."""

    match_on: list[str]
    amount: str | None
    loss_date: str | None
    claim_id: str | None
    peril: str | None
    rows: pl.DataFrame
    """Each claim's `peril` and `amount`."""

    @classmethod
    def of(cls, policies: Preview, claims: Preview) -> "GuessedClaims":
        theirs = {fold(name): name for name in claims.rows.columns}
        shared = [name for name in policies.rows.columns if fold(name) in theirs]
        unshared = [name for name in claims.rows.columns if fold(name) not in map(fold, shared)]

        def named(among: Iterable[str], *patterns: str) -> str | None:
            free = [name for name in among if name in unshared]
            return next((name for pattern in patterns for name in free if re.search(pattern, spelt(name))), None)

        amount = named(claims.numbers, "incurred", "amount|amt|cost|charge|paid|payment|indemnity|^loss$")
        peril = named((name for name in unshared if claims.rows[name].n_unique() <= MOST_PERILS), _PERIL)
        rows = pl.DataFrame(
            {
                "peril": claims.read(peril, "category").str.strip_chars() if peril else [""] * claims.rows.height,
                "amount": claims.numbers[amount] if amount else [0.0] * claims.rows.height,
            }
        )
        for key in shared[:1]:
            rows = rows.filter(
                claims.read(theirs[fold(key)], "key").cast(str).is_in(policies.read(key, "key").cast(str).implode())
            )
        loss_date = named(unshared, r"(loss|accident|incident|occur\w*|claim)_?date|date_?of_?loss")
        claim_id = named(unshared, r"(claim|clm)_?(id|no|number|ref)$|^id_?(claim|clm)")
        return cls(shared or ["CHANGE_ME"], amount, loss_date, claim_id, peril, rows)

    @property
    def perils(self) -> list[str]:
        return sorted(set(self.rows["peril"]) - {None, ""})

    def totals(self, peril: str | None) -> dict[str, float]:
        """Of one peril or of all, by the role that a column of the policies would have."""
        rows = self.rows.filter(peril=peril) if peril else self.rows
        return {"claim_count": rows.height, "claim_amount": float(rows["amount"].sum())}

    def peril_named_in(self, column: str) -> str | None:
        """As `Windscreen` is in `windscreen_freq`."""
        named = [peril for peril in self.perils if f"_{spelt(peril)}_" in f"_{spelt(column)}_"]
        return max(named, key=len, default=None)
