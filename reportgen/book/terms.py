"""The part of each loss that depends on the outcome alone, and so has to be summed over rows."""

from reportgen.book.screen import Scored
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats
from reportgen.stats.losses import Loss
from reportgen.targets import LossName


def smooth_losses(model: Model) -> list[LossName]:
    return [name for name in dict.fromkeys((model.measure.loss, *model.extra_losses)) if name != "pinball"]


def outcome_terms(rows: Scored, model: Model) -> dict[str, Floats]:
    """By the loss's name, for the rows with a claim. The term is zero for the others."""
    weight, rate = rows.weight[rows.hit], rows.rate[rows.hit]
    return {name: Loss(model.power_of(name)).outcome_term(weight, rows.actual, rate) for name in smooth_losses(model)}
