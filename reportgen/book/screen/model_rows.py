"""Picks the rows that one model is judged on, and gives them the figures that it needs."""

import numpy as np
import polars as pl

from reportgen.book.exact import LARGEST
from reportgen.book.prepare.treatment import treated
from reportgen.book.screen.reasons import REASONS, USED
from reportgen.book.screen.usable_rows import ScopeRows, UsableRows
from reportgen.book.sums import Array, Columns
from reportgen.book_results.reconciliation import Reason
from reportgen.spec.models import Model
from reportgen.spec.scoring import SCORED
from reportgen.stats.cells import Floats

SMALLEST_RATE = 1e-12
SUREST = 1 - 1e-9
"""A probability must be below this, or one customer who did otherwise would make the loss infinite."""


def model_rows(usable: UsableRows, model_index: int) -> tuple[Columns, pl.DataFrame]:
    """Return the model's rows, and the usable rows that it sets aside, with their `reason`.

    The first has `weight`, `rate`, `count` and `amount`, and where they apply `challenger_rate`, `approved_rate` and
    `premium`. Unless it holds every usable row, it also has each one's `row_index` among them.
    """
    plan = usable.plan
    model, scope = plan.spec.models[model_index], usable.within(plan.of_model(model_index))
    figures, target = scope.figures, model.measure
    claims = treated(scope.claims, model, model_index)
    columns = {name: scope.on_every_row(claims[name]) for name in ("count", "amount")}
    columns["weight"] = columns["count"] if target.is_per_claim else figures[target.weight]
    columns["rate"] = usable.frame[plan.alias(model, model.predicted)].to_numpy()
    if model.challenger:
        rates = usable.frame[plan.alias(model, model.challenger)].to_numpy()
        columns["challenger_rate"] = np.where(_is_between_limits(rates, _highest_rate(model)), rates, np.nan)
    if model.is_compared:
        columns["approved_rate"] = usable.frame[plan.alias(model, SCORED)].to_numpy()
    if plan.compares_premiums(model):
        columns["premium"] = figures["premium"]

    reasons, faults = figures["scope_fault"], _faults(model, columns, scope)
    if any(applies.any() for applies in faults.values()):
        of_model = np.select(list(faults.values()), list(map(REASONS.index, faults)), USED)
        reasons = np.where(reasons == USED, of_model, reasons)
    is_kept = reasons == USED
    set_aside = figures.frame.clear()
    if not is_kept.all():
        set_aside = figures.frame.with_columns(reason=reasons.astype(np.uint8)).filter(~is_kept)
    if target.is_per_claim:
        is_kept &= columns["weight"] > 0
    if is_kept.all():
        return columns, set_aside
    kept = np.flatnonzero(is_kept)
    kept_columns = {name: values.take(kept) for name, values in columns.items()}
    return kept_columns | {"row_index": kept.astype(np.int32)}, set_aside


def _faults(model: Model, columns: Columns, scope: ScopeRows) -> dict[Reason, Array]:
    """Return whether each reason applies to each row, in order of precedence."""
    target, weight, rate, faults = model.measure, columns["weight"], columns["rate"], dict[Reason, Array]()
    if target.is_money:
        faults["no_amount"] = scope.on_every_row(scope.claims["unpriced"] > 0)
    if target.is_per_claim:
        faults["amount_without_claim"] = (weight <= 0) & (columns["amount"] != 0)
    elif target.weight == "premium":
        faults["no_premium"] = ~_is_between_limits(weight, LARGEST)
    # A model of the cost of a claim says nothing of a row that has none.
    is_judged = weight > 0
    faults["impossible_prediction"] = is_judged & (rate >= _highest_rate(model))
    faults["no_prediction"] = is_judged & ~(rate >= SMALLEST_RATE)
    return faults


def _highest_rate(model: Model) -> float:
    return SUREST if model.measure.is_probability else LARGEST


def _is_between_limits(values: Floats, highest: float) -> Array:
    return (values >= SMALLEST_RATE) & (values < highest)
