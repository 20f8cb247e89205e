"""The validation result for one model."""

from datetime import date
from typing import Literal

from reportgen.checks.base import Grade
from reportgen.checks.listing import ValidationFindings
from reportgen.estimates import Result
from reportgen.results.model import ModelResult

Opinion = Literal["APPROVE", "APPROVE_WITH_CONDITIONS", "REJECT"]


class Response(Result):
    text: str
    owner: str | None
    due: date | None


class Finding(Result):
    key: str
    grade: Grade
    text: str
    by_validator: bool = False
    response: Response | None = None


class Judgement(Result):
    matter: str
    outcome: str | None
    reason: str | None
    evidence: str | None = None
    """What a test in this pack shows on the matter."""


class GivenOpinion(Result):
    reason: str | None
    conditions: list[str]
    date: date
    has_expired: bool


class ValidationResult(ModelResult, ValidationFindings):
    opinion: Opinion
    """The validator's where `given` is set, and otherwise the one proposed."""
    proposed_opinion: Opinion
    given: GivenOpinion | None
    expires: date
    findings: list[Finding]
    unused_responses: list[str]
    judgements: list[Judgement]

    @property
    def verdict(self) -> str:
        return self.proposed_opinion
