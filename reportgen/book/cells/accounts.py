"""Premium beside claims as they stand, by period and band: all that the loss ratio needs, whatever the models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.book.cells.fixed_point import Table
from reportgen.book.exact import LARGEST, WHOLE_POLICY, shares_of
from reportgen.book.extract.distinct import Positions
from reportgen.book.plan import Plan
from reportgen.book.quality.screening import Usable
from reportgen.book.quality.survey import Survey
from reportgen.spec.scopes import Scope
from reportgen.stats.cells import Cells, Floats, Ints

_FINE = float(1 << 20)
_ON_CLAIM_ROWS = ("actual", "count", "aa")


@dataclass(frozen=True)
class AccountCells(Cells):
    """Of the rows that have a premium, which is their `weight`. `expected` is zero until the models give it."""

    exposure: Floats
    count: Floats
    aa: Floats
    unpriced: Floats
    """The exposure of the rows that have no premium."""


@dataclass(frozen=True)
class Account:
    """A scope that has both premium and cost."""

    scope: Scope
    totals: dict[int, AccountCells]
    bands: dict[int, list[AccountCells]]
    """By slot, as is `totals`, and then by feature."""


def account_plans(plan: Plan) -> list[Plan]:
    """The book's if it has premium and cost, and that of each peril with a premium of its own."""
    own = {(scope.perils, plan.columns.premium, plan.columns.claim_amount): plan for scope, plan in plan.scoped.items()}
    plans = [plan, *(scoped for scoped in own.values() if "premium" in dict(scoped.scope.columns))]
    if "amount" in plan.summed and not all(scoped.has_amounts for scoped in plan.scoped.values()):
        # Some perils' cost is unknown, so the book's ratio would read low.
        plans.remove(plan)
    return [scoped for scoped in plans if scoped.columns.premium and scoped.has_amounts]


def account_scales(survey: Survey, plan: Plan) -> dict[str, float]:
    """What each sum is multiplied by, to be a whole number."""
    totals = survey.within(plan).row_totals.sums.values()
    # With room for recoveries, which hide some of the cost in these totals.
    bound = 16 * max(sum(abs(sums["amount"]) for sums in totals), 1)
    money = 2.0 ** (60 - int(np.frexp(max(bound, 16 * sum(abs(sums["premium"]) for sums in totals)))[1]))
    squares = 2.0 ** (62 - 2 * int(np.frexp(bound)[1]))
    fine = dict.fromkeys(("exposure", "count", "unpriced"), _FINE)
    return fine | {"rows": float(WHOLE_POLICY), "weight": money, "actual": money, "aa": squares}


@dataclass(frozen=True)
class AccountRows:
    """One batch's. `count` and `actual` are given for the rows at `hit` only."""

    slot: Ints
    exposure: Floats
    premium: Floats
    hit: Ints
    count: Floats
    actual: Floats

    @classmethod
    def of(cls, rows: Usable) -> "AccountRows":
        """From a scope's usable rows."""
        cost = rows.claims["cost"].to_numpy()
        count = rows.claims["count"].to_numpy() if "count" in rows.claims else (cost != 0) * 1.0
        return cls(rows.slot.astype(np.int16), rows.exposure, rows.frame["premium"].to_numpy(), rows.hit, count, cost)

    def deposit(
        self, tables: Sequence[Table], cells: Sequence[Positions], policy: Ints | None, scales: dict[str, float]
    ) -> None:
        """Into each table, at that table's cells."""
        has = np.abs(self.premium) < LARGEST
        exposure, actual = _finite(self.exposure), self.actual * has[self.hit]
        figures = {
            "weight": _finite(self.premium),
            "exposure": exposure * has,
            "actual": actual,
            "count": _finite(self.count) * has[self.hit],
            "aa": actual**2,
        } | ({} if has.all() else {"unpriced": exposure * ~has})
        units = {name: np.rint(values * scales[name]).astype(np.int64) for name, values in figures.items()}
        rows = 1 if policy is None else np.where(policy < 0, 1, np.bincount(policy + 1)[policy + 1])
        # A row without a premium counts for next to nothing, which is enough to keep its cell.
        units["rows"] = np.maximum(shares_of(np.asarray(rows)) * has, 1)
        for table, at in zip(tables, cells, strict=True):
            for name, values in units.items():
                np.add.at(table.sums[name], at[self.hit] if name in _ON_CLAIM_ROWS else at, values)


def _finite(values: Floats) -> Floats:
    return np.where(np.abs(values) < LARGEST, values, 0)
