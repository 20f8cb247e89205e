"""The rows from which a loss ratio is worked out: premium beside claims as they stand, whatever the models."""

import numpy as np

from reportgen.book.exact import LARGEST
from reportgen.book.plan import Plan
from reportgen.book.screen.measures import has_claims
from reportgen.book.screen.usable_rows import ScopeRows
from reportgen.book.sums import Array, Columns, Measure, Rows


def is_priced(rows: Rows) -> Array:
    """Return whether each row's premium is known. A refund is."""
    return np.abs(rows["premium"]) < LARGEST


def is_priced_with_claims(rows: Rows) -> Array:
    """Return whether each row has both a premium and claims, even if their amount is not known."""
    return rows[is_priced] & (rows[has_claims] | (rows["unpriced"] != 0))


PREMIUM_MEASURES = {
    "premium": Measure(lambda rows: np.where(rows[is_priced], rows["premium"], 0.0)),
    "cost": Measure("amount", is_priced_with_claims),
}
"""The figures whose sizes the survey finds."""


def premium_plans(plan: Plan) -> list[Plan]:
    """Return the book's plan if it has premium and cost, and that of each peril with a premium of its own."""
    perils = {
        (scope.perils, scoped.columns.premium, scoped.columns.claim_amount): scoped
        for scope, scoped in plan.scoped.items()
    }
    plans = [scoped for scoped in perils.values() if "premium" in scoped.scope_fields]
    # Where some perils' cost is unknown, the book's ratio would read low.
    if "amount" not in plan.summed_from_scopes or all(scoped.has_amounts for scoped in plan.scoped.values()):
        plans.insert(0, plan)
    return [scoped for scoped in plans if scoped.columns.premium and scoped.has_amounts]


def premium_rows(scope: ScopeRows) -> Columns:
    """Return each usable row's `exposure`, `premium`, `count`, `amount` and number of claims that are `unpriced`."""
    claims = scope.claims
    count = claims["count"] if "count" in claims else (claims["cost"] != 0) + claims["unpriced"]
    of_claims = {"count": count, "amount": claims["cost"], "unpriced": claims["unpriced"]}
    figures = {"exposure": scope.figures.frame["exposure"].fill_null(0).to_numpy(), "premium": scope.figures["premium"]}
    return figures | {name: scope.on_every_row(values) for name, values in of_claims.items()}
