"""The whole rule. Of the checks' steps, the gravest that is met gives the recommendation."""

from typing import Any

from reportgen.checks.base import UNPROVEN, Recommendation, Step
from reportgen.checks.listing import Checked, Evidence, each
from reportgen.estimates import Status
from reportgen.results.monitoring import Decision
from reportgen.spec.thresholds import Thresholds

GRAVEST_FIRST = ("REFIT", "INVESTIGATE", "RECALIBRATE", "NO_ACTION")
IMPLAUSIBLE = 8.0
"""An A/E this many times out, either way, is a fault in the data before it is one in the model."""
NEEDED_FOR_GREEN = {"level", "ranking"}


def steps_of(evidence: Any, limits: Thresholds) -> list[tuple[Step, Checked]]:
    """Each step with its check, in the order in which they are taken. What lasts comes before one period's alarm."""
    steps = [(step, found) for found in each(evidence) for step in found.check.steps(found.own, evidence, limits)]
    steps = [(_held(step) if getattr(found.own, "is_alone", False) else step, found) for step, found in steps]
    return sorted(steps, key=lambda pair: (pair[0].is_held, GRAVEST_FIRST.index(pair[0].leads_to)))


def _held(step: Step) -> Step:
    """One quarter alone may be a storm, so it calls for a look and never for a change."""
    is_change = step.outcome == "met" and step.leads_to != "INVESTIGATE"
    return step.model_copy(update={"leads_to": "INVESTIGATE", "is_held": True}) if is_change else step


def decide(evidence: Evidence, limits: Thresholds, *, lacks_claims: bool = False) -> Decision:
    """The recommendation for one period, with its cause. Claims that are known to be lacking allow no price cut."""
    steps, cause = steps_of(evidence, limits), _fault_in_data(evidence)
    recommendation: Recommendation = "INVESTIGATE" if cause else "NO_ACTION"
    if not cause and (met := next((pair for pair in steps if pair[0].outcome == "met"), None)):
        step, (check, own) = met
        recommendation, cause = step.leads_to, "one_period" if step.is_held else check.cause(own, step)
    if lacks_claims and cause == "level" and ((evidence.lasting_level or evidence.ae).ratio or 0) < 1:
        recommendation, cause = "INVESTIGATE", "lost_claims"
    unproven = [check.name for check, own in each(evidence) if check.budget and own.status in UNPROVEN]
    return Decision(
        recommendation=recommendation, cause=cause or "none", steps=[s for s, _ in steps], unproven=unproven
    )


def _fault_in_data(evidence: Evidence) -> str | None:
    """No factor can mend a feed of claims that has failed."""
    level = evidence.ae
    if evidence.lasting_level and evidence.lasting_level.event:
        return None
    if level.p_value is None or level.p_value >= (level.alpha or 0) or level.detectable is None:
        return "no_period" if level.reason == "no_period" else None
    ratio = level.factor.value if level.factor and level.ratio else 0
    return "no_claims" if ratio <= 0 else None if 1 / IMPLAUSIBLE < ratio < IMPLAUSIBLE else "implausible"


def status_of(decision: Decision) -> Status:
    """Red for a refit or an escalation, amber for any other action, and green only if that was shown."""
    if decision.recommendation == "REFIT" or decision.escalation:
        return "red"
    if decision.recommendation != "NO_ACTION":
        return "amber"
    return "thin" if NEEDED_FOR_GREEN & set(decision.unproven) else "green"
