"""Page one of a model, which the committee's overview carries too."""

from datetime import date
from typing import Literal

from reportgen.checks.causes.measure import Cause
from reportgen.checks.level.lasting import LastingLevel
from reportgen.checks.one_way import Band, OneWay
from reportgen.estimates import Estimate, Result, Status
from reportgen.results.history import Action, Measure, Override, Place, Reported
from reportgen.results.loss_ratio import LossRatioSummary
from reportgen.results.model import Rationale, Score
from reportgen.results.monitoring import PeriodResult, Proposal
from reportgen.results.provenance import Origin


class Comment(Result):
    """The author's words on one section."""

    section: str
    model: str | None
    markdown: str
    author: str | None
    written_for: str | None
    is_stale: bool


class PastStatus(Result):
    """An earlier period's."""

    period: str
    status: Status
    as_reported: bool


class Summary(Result):
    """All that a model's first page shows."""

    kind: Literal["monitoring", "validation"]
    id: str
    name: str
    title: str
    target: str
    period: str
    assessed_period: str | None
    reference: str
    as_at: date
    currency: str | None
    owner: str | None
    tier: int | None
    version: str | None
    next_validation: date | None
    verdict: str
    is_given: bool
    is_escalated: bool
    status: Status
    rationale: Rationale
    scorecard: list[Score]
    at_stake: Estimate | None
    proposal: Proposal | None
    previous: Reported | None
    statuses: list[PastStatus]
    overdue: list[Action]
    trend: list[PeriodResult]
    deciles: list[Band]
    lasting_level: LastingLevel | None = None
    focus: OneWay | None = None
    """The feature to look at, where one segment is the cause."""
    cause: Cause | None = None
    """Or the pocket."""
    ae_limits: tuple[float, float]
    ledger: Literal["read", "not_found", "not_named"] = "read"
    """Unless it was read, nothing is known of actions, overrides and measures."""
    open_actions: list[Action] = []
    """Those that are not yet due."""
    overrides: list[Override] = []
    measures: list[Measure] = []
    commentary: list[Comment] = []
    loss_ratios: list[LossRatioSummary] = []


class CommitteeRow(Result):
    """One expected pack in an overview."""

    id: str | None
    name: str
    owner: str | None
    tier: int | None
    state: Literal["verified", "missing", "failed", "superseded"]
    problems: list[str] = []
    pack_hash: str | None = None
    recommendation: str | None = None
    summary: Summary | None = None
    in_ledger: Place | None = None
    """Null where no ledger was read."""
    rendered_from: Origin | None = None
