"""One line of a ledger."""

import datetime
from typing import Literal

from pydantic import ConfigDict

from reportgen.estimates import Result, Status
from reportgen.results.provenance import Origin

Event = Literal[
    "archive", "signoff", "decision", "action", "move", "close", "trigger", "overlay", "restriction", "lift"
]


class Filed(Result):
    """What an archived pack reported, so that later packs can recall it without opening it."""

    kind: str
    period: str
    as_at: datetime.date
    folder: str
    recommendation: str
    status: Status
    proposal: str | None = None
    assessed_period: str | None = None
    ae: float | None = None
    gini: float | None = None
    prepared_by: str | None = None
    thresholds: dict[str, float]
    expires: datetime.date | None = None
    snapshot: str | None = None
    """The SHA-256 of the snapshot's index, where one was kept."""
    version: str | None = None
    """The model's, from its card."""
    rendered_from: Origin | None = None


class Entry(Result):
    """One event. Which fields it has depends on the event."""

    model_config = ConfigDict(extra="forbid")

    event: Event
    date: datetime.date
    by: str
    text: str | None = None
    """A description or, for a supersession, an override or a moved date, the reason."""
    pack: str | None = None
    filed: Filed | None = None
    supersedes: str | None = None
    decision: str | None = None
    preparer: str | None = None
    approver: str | None = None
    expires: datetime.date | None = None
    id: str | None = None
    owner: str | None = None
    due: datetime.date | None = None
    period: str | None = None
    """For a trigger: the period that it struck, which later packs leave out of the lasting level."""
