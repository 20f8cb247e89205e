"""The validation result for one model."""

from datetime import date
from typing import Literal

from reportgen.estimates import Estimate, Result
from reportgen.results.model import ModelResult

Opinion = Literal["APPROVE", "APPROVE_WITH_CONDITIONS", "REJECT"]
Grade = Literal["high", "medium", "low"]


class SampleFit(Result):
    claims: float
    gini: float | None
    deviance: float | None
    explained: float | None
    """1 − S / UNC."""
    ae: float | None
    lift: float | None
    """The actual rate in the riskiest tenth over that in the safest."""
    decile_rates: list[float]


class Fit(Result):
    train: SampleFit
    holdout: SampleFit
    is_overfitted: bool
    fall: Literal["overfitted", "flattered", "break", "shared"] | None = None
    """What a fall in Gini is put down to. `flattered` is overfitting in a model that still beats its challenger;
    `break` is a fall part of the way through the holdout; `shared` is one that the challenger suffers too."""
    break_in: str | None = None
    challenger_fall: float | None = None


class HoldoutPeriod(Result):
    period: str
    claims: float
    ae: Estimate
    gini: Estimate | None
    challenger_gini: float | None


class Unevenness(Result):
    feature: str
    label: str
    rated: bool
    gap: float
    p_value: float
    train_p_value: float
    is_missed: bool


class Interaction(Result):
    labels: tuple[str, str]
    down: list[str]
    across: list[str]
    ratios: list[list[float | None]]
    """Each cell's A/E once both one-way effects are taken out; null where it has too few claims."""
    gap: float
    p_value: float
    is_significant: bool


class Relativity(Result):
    band: str
    implied: float
    observed: Estimate
    agrees: bool


class Relativities(Result):
    label: str
    bands: list[Relativity]


class FactorChange(Result):
    factor: str
    level: str
    old: float | None
    new: float | None
    change: float | None


class Move(Result):
    label: str
    share: float
    change: float
    benchmark_ae: float | None = None


class Dislocation(Result):
    """How predictions move from the challenger's to this model's."""

    overall: float
    beyond_ten_percent: float
    moves: list[Move]
    movers: list[Move]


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


class GivenOpinion(Result):
    reason: str | None
    conditions: list[str]
    date: date
    has_expired: bool


class ValidationResult(ModelResult):
    opinion: Opinion
    """The validator's where `given` is set, and otherwise the one proposed."""
    proposed_opinion: Opinion
    given: GivenOpinion | None
    expires: date
    findings: list[Finding]
    unused_responses: list[str]
    judgements: list[Judgement]
    fit: Fit
    unevenness: list[Unevenness]
    interactions: list[Interaction]
    interactions_tested: int
    relativities: list[Relativities]
    factor_changes: list[FactorChange]
    dislocation: Dislocation | None
    periods: list[HoldoutPeriod] = []
    """The holdout of a back-test, period by period."""

    @property
    def verdict(self) -> str:
        return self.proposed_opinion
