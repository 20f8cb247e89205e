"""The plain figures of a model's rows, from which every table's measures are made."""

from functools import partial

import numpy as np

from reportgen.book.exact import LARGEST
from reportgen.book.plan import Plan
from reportgen.book.sums import Array, Formula, Measure, Rows
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats
from reportgen.stats.losses import POISSON, Loss
from reportgen.targets import AnyLoss


def expected(rows: Rows) -> Floats:
    """Return what the model expects of each row."""
    return rows["weight"] * rows["rate"]


def log_rate(rows: Rows) -> Floats:
    """Return ln m, the logarithm of each row's prediction."""
    return np.log(rows["rate"])


def log_challenger_rate(rows: Rows) -> Floats:
    """Return the logarithm of the challenger's prediction."""
    return np.log(rows["challenger_rate"])


def log_odds(rows: Rows) -> Floats:
    """Return the log odds of each row's predicted probability."""
    return np.log(rows["rate"] / (1 - rows["rate"]))


def cost_of_a_claim(rows: Rows) -> Floats:
    """Return the cost of each row's claims, which are taken to cost the same."""
    return rows["amount"] / np.maximum(rows["count"], 1)


def capped_at(cap: float, figure: str) -> Formula:
    """Return a figure of the claims, with each claim held to the cap."""
    return lambda rows: np.fmin(rows[figure], cap * np.maximum(rows["count"], 1))


def has_claims(rows: Rows) -> Array:
    """Return whether each row has a claim or an amount."""
    return (rows["count"] != 0) | (rows["amount"] != 0)


def has_challenger(rows: Rows) -> Array:
    """Return whether the challenger has scored each row."""
    return ~np.isnan(rows["challenger_rate"])


def has_approved_rate(rows: Rows) -> Array:
    """Return whether the approved model's file has given each row a price."""
    return np.isfinite(rows["approved_rate"]) & (rows["approved_rate"] > 0)


def price_gap(rows: Rows) -> Floats:
    """Return how far each row's live price is from the approved one, as a share of that."""
    return np.abs(rows["rate"] / rows["approved_rate"] - 1)


def has_premium(rows: Rows) -> Array:
    """Return whether a premium was paid for each row."""
    return (rows["premium"] > 0) & (rows["premium"] < LARGEST)


def loss_of(model: Model, name: AnyLoss | None = None) -> Loss:
    """Return one of the model's losses, by default that of its target."""
    name = name or model.measure.loss
    return Loss.named(name, model.power_of(name))


def smooth_losses(model: Model) -> list[AnyLoss]:
    """Return all the model's losses but pinball, which needs rows."""
    return [name for name in dict.fromkeys((model.measure.loss, *model.extra_losses)) if name != "pinball"]


def model_measures(model: Model, plan: Plan) -> dict[str, Measure]:
    """Return the figures of a model's rows, by name. The survey finds the size of each.

    Under each loss's name is the part of that loss which depends on the outcome alone.
    """
    loss = loss_of(model)
    measures = {
        "weight": Measure("weight", is_positive=True),
        "expected": Measure(expected, is_positive=True),
        "count": Measure("count", has_claims),
        "amount": Measure("amount", has_claims),
        "rate": Measure("rate"),
    }
    measures["actual"] = measures[model.measure.actual]
    spread = Measure(lambda rows: rows["weight"] * loss.variance(rows["rate"]))
    measures["spread"] = measures["expected"] if loss == POISSON else spread
    for name in smooth_losses(model):
        measures[name] = Measure(partial(_outcome_term, loss_of(model, name), model.measure.actual), has_claims)
    if model.challenger:
        measures["challenger_expected"] = Measure(_challenger_expected, is_positive=True)
        measures["challenger_rate"] = Measure("challenger_rate", has_challenger)
        measures["challenger_ratio"] = Measure(lambda rows: rows["challenger_rate"] / rows["rate"], has_challenger)
    if model.is_compared:
        measures["price_gap"] = Measure(price_gap, has_approved_rate)
    if plan.compares_premiums(model):
        measures["premium"] = Measure(lambda rows: np.where(rows[has_premium], rows["premium"], 0.0))
    return measures


def _challenger_expected(rows: Rows) -> Floats:
    return rows["weight"] * np.where(rows[has_challenger], rows["challenger_rate"], rows["rate"])


def _outcome_term(loss: Loss, actual: str, rows: Rows) -> Floats:
    return loss.outcome_term(rows["weight"], rows[actual], rows["rate"])
