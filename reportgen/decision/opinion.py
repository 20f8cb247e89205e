"""A validation's graded findings, and the opinion that follows from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from reportgen.decision.rule import Evidence
from reportgen.errors import InputError
from reportgen.estimates import Status
from reportgen.reconciliation import Reconciliation
from reportgen.results.checks import Challenger
from reportgen.results.validation import (
    Finding,
    Fit,
    GivenOpinion,
    Grade,
    Interaction,
    Judgement,
    Opinion,
    Response,
    Unevenness,
    ValidationResult,
)
from reportgen.spec.models import Model
from reportgen.spec.review import ModelReview, Review
from reportgen.wording import words

MATTERS = ("conceptual_soundness", "implementation", "documentation")
STATUS: dict[Opinion, Status] = {"APPROVE": "green", "APPROVE_WITH_CONDITIONS": "amber", "REJECT": "red"}
_GRADES = ("high", "medium", "low")
Raised = tuple[str, Grade, str, tuple[Any, ...]]
"""A finding's key, its grade, the wording that describes it, and what that wording quotes."""


@dataclass(frozen=True)
class Tests:
    evidence: Evidence
    fit: Fit
    unevenness: Sequence[Unevenness]
    interactions: Sequence[Interaction]
    challenger: Challenger | None
    reconciliation: Reconciliation


def _from_tests(tests: Tests) -> Iterator[Raised]:
    level, ranking, calibration, segments = vars(tests.evidence).values()
    if calibration.test and calibration.test.has_no_skill:
        yield "no-skill", "high", "no_skill", (calibration,)
    elif ranking.reason == "constant":
        yield "no-skill", "high", "constant", ()
    if tests.fit.fall:
        is_halved = ranking.current < ranking.reference / 2
        grade: Grade = "low" if tests.fit.fall == "flattered" else "high" if is_halved else "medium"
        yield "overfitting" if tests.fit.is_overfitted else "ranking", grade, "fall", (tests.fit, ranking)
    if level.is_alarm:
        yield "level", "high" if level.status == "red" else "medium", "level", (level,)
    if calibration.is_alarm and calibration.test.slope_is_off:
        yield (
            "calibration",
            "medium" if calibration.test.flat_p_value is None else "high",
            "calibration",
            (calibration.test,),
        )
    for factor in sorted(tests.unevenness, key=lambda factor: -factor.gap):
        if factor.is_missed:
            yield f"factor-{factor.feature}", "medium", "factor", (factor,)
    if lead := segments.lead():
        yield "segment", "medium", "segment", (lead,)
    for pair in tests.interactions:
        if pair.is_significant:
            yield f"interaction-{'-'.join(pair.labels)}", "low", "interaction", (pair,)
    if tests.challenger and tests.challenger.verdict == "adopt":
        yield "challenger", "medium", "challenger", (tests.challenger,)
    checks = {"level": level} | ({} if ranking.reason == "constant" else {"ranking": ranking})
    if unproven := [name for name, check in checks.items() if check.status in ("thin", "untested")]:
        yield "thin-holdout", "medium", "thin", (unproven, level)
    if tests.reconciliation.status in ("red", "amber"):
        yield "data", "medium" if tests.reconciliation.status == "red" else "low", "data", (tests.reconciliation,)


def _from_people(model: Model, review: Review, judgements: Sequence[Judgement]) -> Iterator[Raised]:
    for judgement in judgements:
        if judgement.outcome not in (None, "satisfactory"):
            grade: Grade = "high" if judgement.outcome == "unsatisfactory" else "medium"
            yield judgement.matter.replace("_", "-"), grade, "judgement", (judgement,)
    missing = [judgement.matter for judgement in judgements if judgement.outcome is None]
    if missing := missing + ([] if review.validator and review.independence else ["the validator’s independence"]):
        yield "not-provided", "medium", "not_provided", (missing,)
    if blank := [name for name in ("purpose", "owner", "method", "tier") if getattr(model.card, name) is None]:
        yield "model-card", "low", "card", (blank,)


def opine(tests: Tests, model: Model, review: Review, as_at: date) -> dict[str, Any]:
    """The fields of a `ValidationResult` that hold findings and opinions."""
    own = review.models.get(model.id, ModelReview())
    said = {matter: getattr(own, matter) for matter in MATTERS}
    judgements = [Judgement(matter=m, outcome=j and j.outcome, reason=j and j.reason) for m, j in said.items()]
    raised = [*_from_tests(tests), *_from_people(model, review, judgements)]
    findings = [Finding(key=key, grade=grade, text=words(f"findings.{name}", *on)) for key, grade, name, on in raised]
    findings += [Finding(**dict(finding), by_validator=True) for finding in own.findings]
    responses = {key: Response(**dict(response)) for key, response in own.responses.items()}
    findings = [finding.model_copy(update={"response": responses.get(finding.key)}) for finding in findings]
    grades = {finding.grade for finding in findings}
    proposed: Opinion = "REJECT" if "high" in grades else "APPROVE_WITH_CONDITIONS" if "medium" in grades else "APPROVE"
    given, opinion = own.opinion, own.opinion.outcome.upper() if own.opinion else proposed
    expires = (given and given.expires) or _year_after(given.date if given else as_at)
    return {
        "opinion": opinion,
        "proposed_opinion": proposed,
        "status": STATUS[opinion],  # type: ignore[index]
        "given": given
        and GivenOpinion(
            reason=given.reason, conditions=given.conditions, date=given.date, has_expired=expires < as_at
        ),
        "expires": expires,
        "findings": sorted(findings, key=lambda finding: _GRADES.index(finding.grade)),
        "unused_responses": [key for key in responses if key not in {finding.key for finding in findings}],
        "judgements": judgements,
    }


def require_reason(model: ValidationResult) -> None:
    """The validator may differ from the findings, but not in silence."""
    if model.given and model.opinion != model.proposed_opinion and not model.given.reason:
        raise InputError(
            f"The opinion on '{model.id}' is {model.opinion.lower()}, but the findings propose "
            f"{model.proposed_opinion.lower()}. Give the opinion a 'reason'."
        )


def _year_after(day: date) -> date:
    return day + timedelta(365) if (day.month, day.day) == (2, 29) else day.replace(year=day.year + 1)
