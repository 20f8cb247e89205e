"""What the next pack remembers from a model's ledger."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import takewhile
from pathlib import Path

from reportgen.archive.entries import Entry, Filed
from reportgen.archive.filing import standing_packs
from reportgen.archive.ledger import Ledger
from reportgen.results.history import Action, ChangedThreshold, Happening, History, Measure, Override, Reported
from reportgen.results.monitoring import PeriodResult
from reportgen.results.pack import MonitoringResults, ValidationResults
from reportgen.spec.periods import Period

PACKS_RECALLED = 8


def remembering(results: MonitoringResults | ValidationResults, folder: Path) -> MonitoringResults | ValidationResults:
    period = results.period if results.kind == "monitoring" else None
    thresholds = {name: threshold.value for name, threshold in results.thresholds.items()}
    models = [
        model.model_copy(
            update={
                "history": history(
                    Ledger.of(folder, model.id), period, results.as_at, thresholds, getattr(model, "trend", [])
                )
            }
        )
        for model in results.models
    ]
    return results.model_copy(update={"models": models})


def history(
    ledger: Ledger, period: str | None, as_at: date, thresholds: Mapping[str, float], trend: Sequence[PeriodResult]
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
        reported=[_reported(filed, decisions.get(entry.pack), trend) for entry, filed in earlier[-PACKS_RECALLED:]],
        since_last_meeting=[_happening(entry) for entry in entries[start:]],
        actions=actions(entries, as_at, start),
        overrides=_overrides(entries, start, as_at),
        measures=_measures(entries, as_at),
        changed_thresholds=[
            ChangedThreshold(name=name, before=before[name], now=value)
            for name, value in thresholds.items()
            if before.get(name, value) != value
        ],
        validation_expires=max((filed.expires for _, filed in packs if filed.expires), default=None),
    )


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


def actions(entries: Sequence[Entry], as_at: date, start: int) -> list[Action]:
    """Those still open, and those closed from entry `start` on, the longest due first."""
    moved = {entry.id: entry.due for entry in entries if entry.event == "move"}
    closed = {entry.id: (at, entry.date) for at, entry in enumerate(entries) if entry.event == "close"}
    found = [
        Action(
            id=entry.id,
            text=entry.text,
            owner=entry.owner,
            first_due=entry.due,
            due=moved.get(entry.id, entry.due),
            closed=closed[entry.id][1] if entry.id in closed else None,
            is_overdue=entry.id not in closed and entry.due is not None and entry.due < as_at,
        )
        for entry in entries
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
            has_expired=entry.expires < as_at,
        )
        for period, entry in latest.items()
        if entry.decision != filings[entry.pack].recommendation and entry.expires
        if entry.expires >= told_by or entry in entries[start:]
    ]


def _measures(entries: Sequence[Entry], as_at: date) -> list[Measure]:
    lifted = {entry.id for entry in entries if entry.event == "lift"}
    return [
        Measure(
            id=e.id,
            kind=e.event,
            text=e.text,
            since=e.date,
            expires=e.expires,
            has_expired=(e.expires or as_at) < as_at,
        )
        for e in entries
        if e.event in ("overlay", "restriction") and e.id not in lifted
    ]
