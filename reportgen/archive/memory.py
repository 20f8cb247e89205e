"""What the next pack remembers from a model's ledger."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import takewhile
from pathlib import Path

from reportgen.archive.entries import Entry, Filed
from reportgen.archive.filing import filed_under, standing_packs, supersession
from reportgen.archive.ledger import Ledger, refuse_misspelt
from reportgen.figures import shortened
from reportgen.results.history import Action, ChangedThreshold, Happening, History, Measure, Override, Place, Reported
from reportgen.results.monitoring import PeriodResult
from reportgen.results.pack import MonitoringResults, ValidationResults
from reportgen.results.summary import Summary
from reportgen.spec import MonitoringSpec
from reportgen.spec.periods import Event, Period, Span

_PACKS_RECALLED = 8
_LONGEST_EVENT = 60


def remembering(results: MonitoringResults | ValidationResults, folder: Path) -> MonitoringResults | ValidationResults:
    """The results, with each model's history from the ledgers in `folder`."""
    refuse_misspelt(folder, [model.id for model in results.models])
    period = results.period if results.kind == "monitoring" else None
    thresholds = {name: threshold.value for name, threshold in results.thresholds.items()}
    models = []
    for model in results.models:
        ledger, trend = Ledger.of(folder, model.id), getattr(model, "trend", [])
        history = _history(ledger, period, results.as_at, thresholds, trend, model.card.version)
        models.append(model.model_copy(update={"history": history}))
    return results.model_copy(update={"models": models})


def with_events(spec: MonitoringSpec, folder: Path) -> MonitoringSpec:
    """With each trigger that names a period, and has not been lifted, as an event of its model."""
    events = []
    for model in spec.models:
        entries = Ledger.of(folder, model.id).entries
        lifted = {entry.id for entry in entries if entry.event == "lift"}
        for entry in (entry for entry in entries if entry.period and entry.id not in lifted):
            name = shortened(str(entry.text).rstrip("."), _LONGEST_EVENT)
            period = Span.model_construct(first=str(entry.period), last=str(entry.period))
            events.append(Event.model_construct(name=name, period=period, models=[model.id]))
    return spec.model_copy(update={"events": [*spec.events, *events]})


def _history(
    ledger: Ledger,
    period: str | None,
    as_at: date,
    thresholds: Mapping[str, float],
    trend: Sequence[PeriodResult],
    version: str | None,
) -> History:
    def ends(filed: Filed) -> date:
        return Period.of(filed.period).last_day

    limit = Period.of(period).last_day if period else date.max
    # A pack that is built again for an old period is not told what came after it.
    entries = list(
        takewhile(lambda e: not (e.filed and e.filed.kind == "monitoring" and ends(e.filed) > limit), ledger.entries)
    )
    packs = [(entry, entry.filed) for entry in standing_packs(ledger.entries).values() if entry.filed]
    earlier = sorted((p for p in packs if p[1].kind == "monitoring" and ends(p[1]) < limit), key=lambda p: ends(p[1]))
    decisions = {entry.pack: entry for entry in ledger.entries if entry.event == "decision"}
    last = earlier[-1][1] if earlier else None
    start = next((at + 1 for at, e in enumerate(entries) if last and e.filed and e.filed.period == last.period), 0)
    before = last.thresholds if last else {}
    return History(
        head=ledger.head,
        entries=len(ledger.entries),
        reported=[_reported(filed, decisions.get(entry.pack), trend) for entry, filed in earlier[-_PACKS_RECALLED:]],
        since_last_meeting=[_happening(entry) for entry in entries[start:]],
        actions=_actions(entries, as_at, start),
        overrides=_overrides(entries, start, as_at),
        measures=_measures(entries, as_at),
        changed_thresholds=[
            ChangedThreshold(name=name, before=before[name], now=value)
            for name, value in thresholds.items()
            if before.get(name, value) != value
        ],
        validation_expires=max(
            (f.expires for e, f in packs if f.expires and _approves(f, decisions.get(e.pack), version)), default=None
        ),
    )


def _approves(validation: Filed, decision: Entry | None, version: str | None) -> bool:
    """A rejection, or the approval of a candidate of another version, buys the live model no time."""
    outcome = decision.decision if decision else validation.recommendation
    return outcome != "REJECT" and (None in (version, validation.version) or version == validation.version)


def brought_up_to_date(summary: Summary, recorded: History | None, ledger: Ledger | None, as_at: date) -> Summary:
    """A pack's summary on a later day: from the ledger if it has entries, and otherwise from what the pack recorded."""
    changes: dict[str, object] = {"ledger": "not_found"} if ledger and summary.ledger != "read" else {}
    due, overrides, measures = recorded.actions if recorded else [], summary.overrides, summary.measures
    if ledger and (entries := ledger.entries):
        is_monitoring = summary.kind == "monitoring"
        now = _history(ledger, summary.period if is_monitoring else None, as_at, {}, summary.trend, summary.version)
        due, measures = _actions(entries, as_at, len(entries)), _measures(entries, as_at)
        overrides = [override for override in now.overrides if override.is_of(summary.kind)]
        changes["ledger"] = "read"
        changes["previous"] = now.reported[-1] if is_monitoring and now.reported else summary.previous
    overdue = (action for action in due if not action.closed and action.first_due < as_at)
    changes["open_actions"] = [action for action in due if not action.closed and action.first_due >= as_at]
    changes["overdue"] = [action.model_copy(update={"is_overdue": True}) for action in overdue]
    changes["overrides"] = [o.model_copy(update={"has_expired": _has_expired(o, as_at)}) for o in overrides]
    changes["measures"] = [m.model_copy(update={"has_expired": _has_expired(m, as_at)}) for m in measures]
    return summary.model_copy(update=changes)


def place_in(ledger: Ledger | None, results: MonitoringResults | ValidationResults, sha256: str) -> Place | None:
    """Is this the pack that the ledger stands by?"""
    if ledger is None or not ledger.entries:
        return None

    def instead(state: str, entry: Entry) -> Place:
        assert entry.filed
        filed = entry.filed
        return Place(state=state, folder=filed.folder, recommendation=filed.recommendation, archived=entry.date)

    packs = standing_packs(ledger.entries)
    own = packs.get(filed_under(results))
    if own and own.pack != sha256:
        return instead("superseded" if supersession(ledger.entries, sha256) else "differs", own)
    if results.kind == "monitoring":
        ends = {Period.of(label).last_day: e for label, e in packs.items() if e.filed and e.filed.kind == results.kind}
        if ends and max(ends) > Period.of(results.period).last_day:
            return instead("overtaken", ends[max(ends)])
    return Place(state="archived" if own else "not_archived")


def _reported(filed: Filed, decision: Entry | None, trend: Sequence[PeriodResult]) -> Reported:
    now = next((period for period in trend if period.period == filed.assessed_period), None)
    return Reported(
        **filed.model_dump(include=set(Reported.model_fields)),
        decision=decision and decision.decision,
        restated_ae=now and now.ae.ratio,
        restated_gini=now and now.gini and now.gini.value,
        restated_recommendation=now and now.recommendation,
    )


def _happening(entry: Entry) -> Happening:
    subject = entry.filed.period if entry.filed else entry.decision or entry.id
    text = f"Pack {entry.pack[:12]}, prepared by {entry.preparer}" if entry.preparer and entry.pack else entry.text
    kind = "supersede" if entry.supersedes else entry.event
    return Happening(date=entry.date, kind=kind, subject=subject, text=text, by=entry.by)


def _actions(entries: Sequence[Entry], as_at: date, start: int) -> list[Action]:
    """Those still open, and those closed from entry `start` on, the longest due first."""
    moved = {entry.id: entry.due for entry in entries if entry.event == "move"}
    closed = {entry.id: (at, entry.date) for at, entry in enumerate(entries) if entry.event == "close"}
    packs: list[Filed | None] = []
    for entry in entries:
        packs.append(entry.filed or (packs[-1] if packs else None))
    found = [
        Action(
            id=entry.id,
            text=entry.text,
            owner=entry.owner,
            first_due=entry.due,
            due=moved.get(entry.id, entry.due),
            closed=closed[entry.id][1] if entry.id in closed else None,
            is_overdue=entry.id not in closed and entry.due is not None and entry.due < as_at,
            period=pack and pack.period,
            recommendation=pack and pack.recommendation,
        )
        for entry, pack in zip(entries, packs, strict=True)
        if entry.event == "action" and (entry.id not in closed or closed[entry.id][0] >= start)
    ]
    return sorted(found, key=lambda action: (action.closed is not None, action.first_due))


def _overrides(entries: Sequence[Entry], start: int, as_at: date) -> list[Override]:
    """Each one until a meeting has been told that it expired."""
    filings = {entry.pack: entry.filed for entry in entries if entry.filed}
    latest = {filings[e.pack].period: e for e in entries if e.event == "decision" and e.pack in filings}
    told_by = (entries[start - 1].filed.as_at if start else None) or date.min  # type: ignore[union-attr]
    return [
        Override(
            period=period,
            recommendation=filings[entry.pack].recommendation,
            decision=entry.decision,
            reason=entry.text,
            approver=entry.approver,
            expires=entry.expires,
            has_expired=_has_expired(entry, as_at),
        )
        for period, entry in latest.items()
        if entry.decision != filings[entry.pack].recommendation and entry.expires
        if entry.expires >= told_by or entry in entries[start:]
    ]


def _measures(entries: Sequence[Entry], as_at: date) -> list[Measure]:
    lifted = {entry.id for entry in entries if entry.event == "lift"}
    live = (entry for entry in entries if entry.event in ("overlay", "restriction") and entry.id not in lifted)
    return [
        Measure(id=e.id, kind=e.event, text=e.text, since=e.date, expires=e.expires, has_expired=_has_expired(e, as_at))
        for e in live
    ]


def _has_expired(item: Entry | Measure | Override, as_at: date) -> bool:
    return item.expires is not None and item.expires < as_at
