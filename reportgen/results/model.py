"""What is reported about one model in any kind of pack."""

from datetime import date
from typing import Literal

from reportgen.results.base import Estimate, Result, Status
from reportgen.results.checks import (
    Band,
    Challenger,
    Decomposition,
    FeatureStability,
    Level,
    OneWay,
    OtherLoss,
    PredictionStability,
    Ranking,
    Segment,
    Segments,
)
from reportgen.results.history import History
from reportgen.results.reconciliation import ModelRows


class Card(Result):
    purpose: str | None
    version: str | None
    owner: str | None
    method: str | None
    data: str | None
    assumptions: list[str]
    limitations: list[str]
    tier: int | None
    tier_reasons: list[str]
    next_validation: date | None


class Score(Result):
    """One row of the scorecard."""

    key: str
    label: str
    question: str
    style: Literal["ratio", "change", "percent", "index", "count"]
    value: float | None
    lower: float | None = None
    upper: float | None = None
    limit: str
    status: Status
    detectable: float | None = None
    previous: float | None = None
    previous_status: Status | None = None


class Priced(Result):
    """A finding and its size for a year. Findings overlap, so they must not be added up."""

    kind: Literal["level", "relativities", "ranking", "segment", "standing"]
    segment: Segment | None = None
    size: Estimate
    """In claims for a frequency model, and otherwise in money."""
    cost: Estimate | None


class Money(Result):
    basis: Literal["amounts", "average_cost", "severity_model", "observed"] | None = None
    claim_cost: float | None = None
    level_gap: Estimate | None = None
    at_stake: Estimate | None = None
    """The finding behind the recommendation or, in a validation, the largest."""
    findings: list[Priced] = []


class Rationale(Result):
    headline: str = ""
    reasons: list[str] = []
    ask: str = ""
    cautions: list[str] = []
    why_not: dict[str, str] = {}


class ModelResult(Result):
    id: str
    name: str
    target: Literal["frequency", "severity", "burning_cost"]
    predicted: str
    reference_in_sample: bool
    card: Card
    status: Status
    rationale: Rationale = Rationale()
    scorecard: list[Score] = []
    ae: Level
    reference_ae: Level
    deciles: list[Band]
    gini: Ranking
    decomposition: Decomposition
    other_losses: list[OtherLoss]
    segments: Segments
    factors: list[OneWay]
    psi: PredictionStability
    csi: list[FeatureStability]
    challenger: Challenger | None
    money: Money
    rows: ModelRows
    history: History | None = None
