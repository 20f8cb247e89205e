"""What follows from the implementation test."""

from reportgen.blocks.words import Words
from reportgen.checks.implementation import Implementation, implementation_finding
from reportgen.decision.rule import status_of
from reportgen.results.monitoring import MonitoringResult, PeriodResult
from reportgen.results.validation import Judgement


def with_implementation(model: MonitoringResult) -> MonitoringResult:
    """Every other test judges the live price. If that is not the approved model's, no change to the model mends it."""
    if not (model.implementation and model.implementation.is_material):
        return model
    decision = model.decision.model_copy(
        update={"recommendation": "INVESTIGATE", "cause": "implementation", "remedy": None}
    )
    verdict = {"recommendation": decision.recommendation, "status": status_of(decision)}

    def overruled(trend: list[PeriodResult]) -> list[PeriodResult]:
        return [own.model_copy(update=verdict) if own.period == model.assessed_period else own for own in trend]

    steadied = model.steadied and model.steadied.model_copy(
        update={"trend": overruled(model.steadied.trend), "whole_verdict": decision.recommendation}
    )
    money = model.money.model_copy(update={"at_stake": None})
    rest = {"decision": decision, "trend": overruled(model.trend), "steadied": steadied, "money": money}
    return model.model_copy(update=verdict | rest | {"rating_change": None, "bridge": None})


def with_evidence(judgement: Judgement, test: Implementation | None, say: Words) -> Judgement:
    """The test is set beside the validator's judgement of the implementation, and never takes its place."""
    if judgement.matter != "implementation" or test is None:
        return judgement
    return judgement.model_copy(update={"evidence": implementation_finding(test, say)})
