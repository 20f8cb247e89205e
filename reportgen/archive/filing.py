"""Archives a pack, and records its sign-off and the committee's decision on it."""

import shutil
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Any, get_args

from reportgen.archive.entries import Entry, Filed
from reportgen.archive.ledger import Ledger, append_to_each, locked
from reportgen.archive.manifest import Manifest, pack_hash
from reportgen.archive.pack_folder import ARCHIVED_PACKS, is_litter, pack_problems, require_whole, stored_results
from reportgen.archive.publish import NotWritten, publish
from reportgen.errors import InputError, suggest
from reportgen.results.monitoring import MonitoringResult, Recommendation
from reportgen.results.pack import CommitteeResults, Results
from reportgen.results.validation import Opinion

_COMMITTEE = "committee"
"""The ledger that holds the committee's own overviews."""


def filed_under(results: Results) -> str:
    """A ledger has one standing pack under each such name."""
    return results.period if results.kind == "monitoring" else f"{results.kind}-{results.as_at}"


def _filings(results: Results, sha256: str = "", **kept: Any) -> dict[str, Filed]:
    period = filed_under(results)
    shared: dict[str, Any] = {"kind": results.kind, "period": period, "as_at": results.as_at.isoformat()}
    shared |= {"prepared_by": results.prepared_by, "folder": f"{period}-{sha256[:12]}", **kept}
    if isinstance(results, CommitteeResults):
        return {_COMMITTEE: Filed(**shared, recommendation="NO_ACTION", status="untested", thresholds={})}
    thresholds = {name: threshold.value for name, threshold in results.thresholds.items()}
    filings = {}
    for model in results.models:
        if isinstance(model, MonitoringResult):
            own = {"recommendation": model.recommendation, "assessed_period": model.assessed_period}
            own["proposal"] = model.proposal.action if model.proposal else None
        else:
            own = {"recommendation": model.opinion, "expires": model.expires.isoformat()}
        figures = {"status": model.status, "ae": model.ae.ratio, "gini": model.gini.current}
        filings[model.id] = Filed(**shared, **own, **figures, thresholds=thresholds, version=model.card.version)
    return filings


def ledgers_due(pack: Path) -> list[str]:
    """The models in whose ledgers an archived pack must stand."""
    return list(_filings(stored_results(pack)))


def standing_packs(entries: Sequence[Entry]) -> dict[str, Entry]:
    """By period, the archived pack that has not been superseded."""
    return {entry.filed.period: entry for entry in entries if entry.filed}


def supersession(entries: Sequence[Entry], sha256: str) -> Entry | None:
    """The entry that replaced this pack, unless it has been archived again since."""
    if any(entry.pack == sha256 for entry in standing_packs(entries).values()):
        return None
    return next((entry for entry in reversed(entries) if entry.supersedes == sha256), None)


def archive(
    pack: Path, folder: Path, by: str, day: date, *, supersede: str | None = None, snapshot: str | None = None
) -> list[Ledger]:
    """Copies a pack into `folder`, and adds a line to each of its models' ledgers."""
    require_whole(pack)
    sha256 = pack_hash(pack)
    filings = _filings(stored_results(pack), sha256, snapshot=snapshot, rendered_from=Manifest.read(pack).origin())
    if folder.resolve().is_relative_to(pack.resolve()):
        raise InputError(f"{folder} is inside the pack. Keep the ledger outside it.")
    with locked(folder, create=True):
        ledgers = [Ledger.of(folder, model) for model in filings]
        for ledger in ledgers:
            ledger.finish_write()
        filed = next(iter(filings.values()))
        before = [(ledger, standing_packs(ledger.entries).get(filed.period)) for ledger in ledgers]
        # A run that was killed part of the way through a pack's models can simply be repeated.
        due = [(ledger, old) for ledger, old in before if old is None or old.pack != sha256]
        if not due:
            raise InputError(f"This pack is already archived, as {filed.folder}.")
        if any(old for _, old in due) != bool(supersede):
            raise InputError(
                f"No pack for {filed.period} is archived, so there is none to supersede."
                if supersede
                else f"A pack for {filed.period} is already archived. To supersede it, give --supersede and a reason."
            )
        lines = []
        for ledger, old in due:
            replacing = {"supersedes": old.pack, "text": supersede} if old else {}
            filing = filings[str(ledger.model)]
            lines.append((ledger, Entry(event="archive", date=day, by=by, pack=sha256, filed=filing, **replacing)))
        target = folder / ARCHIVED_PACKS / filed.folder
        is_new = not target.exists()
        _copy(pack, target, sha256)
        try:
            append_to_each(lines)
        except NotWritten:
            if is_new:
                shutil.rmtree(target)
            raise
    return ledgers


def _copy(pack: Path, target: Path, sha256: str) -> None:
    if not target.exists():
        paths = (path for path in pack.rglob("*") if path.is_file() and not is_litter(path))
        publish({path.relative_to(pack).as_posix(): path.read_bytes() for path in paths}, target, lambda folder: None)
    if pack_problems(target) or pack_hash(target) != sha256:
        raise InputError(f"{target} is not the same as {pack}. Move it away, and archive again.")


def _standing(pack: Path, folder: Path, model: str | None) -> list[tuple[Ledger, Entry]]:
    """The ledgers in which this very pack is archived and not superseded, each with its entry."""
    require_whole(pack)
    sha256, found = pack_hash(pack), []
    filings = _filings(stored_results(pack), sha256)
    if model and model not in filings:
        raise InputError(f"{pack} has no model '{model}'. {suggest(model, filings)}")
    for name in [model] if model else filings:
        ledger = Ledger.of(folder, name)
        entry = standing_packs(ledger.entries).get(filings[name].period)
        if entry is None or entry.pack != sha256:
            state = "has been superseded" if any(own.pack == sha256 for own in ledger.entries) else "is not archived"
            raise InputError(f"{pack} {state} in {folder}. Archive the pack that the committee saw, and name that.")
        found.append((ledger, entry))
    return found


def _is_same_person(one: str | None, other: str) -> bool:
    first, second = ("".join(filter(str.isalnum, name.casefold())) for name in (one or "", other))
    return one is not None and first == second


def sign_off(pack: Path, folder: Path, preparer: str | None, approver: str, day: date) -> list[Ledger]:
    """Records who prepared an archived pack and who approved it, who must be two people."""
    with locked(folder):
        found, lines = _standing(pack, folder, None), []
        for ledger, entry in found:
            named = entry.filed.prepared_by if entry.filed else None
            if not (preparer or named):
                raise InputError("The pack does not say who prepared it. Give --preparer.")
            if any(_is_same_person(name, approver) for name in (preparer, named)):
                raise InputError(f"{approver} prepared this pack, and so cannot approve it. Name another approver.")
            people = {"preparer": preparer or named, "approver": approver}
            lines.append((ledger, Entry(event="signoff", date=day, by=approver, pack=entry.pack, **people)))
        append_to_each(lines)
    return [ledger for ledger, _ in found]


def decide(pack: Path, folder: Path, model: str | None, decision: Entry) -> list[Ledger]:
    """Records a decision on one model. One that differs from the pack's must meet the terms of an override."""
    with locked(folder):
        found = _standing(pack, folder, model)
        if len(found) > 1:
            models = (str(ledger.model) for ledger, _ in found)
            raise InputError(f"{pack} has several models. Give --model. {suggest('', models)}")
        ledger, entry = found[0]
        assert entry.filed
        choices = get_args(Opinion if entry.filed.kind == "validation" else Recommendation)
        if (word := str(decision.decision)) not in choices:
            raise InputError(f"The decision cannot be '{word}'. {suggest(word, choices)}")
        if word != entry.filed.recommendation:
            _check_override(decision, entry.filed)
        ledger.append(decision.model_copy(update={"pack": entry.pack}))
    return [ledger]


def _check_override(decision: Entry, filed: Filed) -> None:
    needs = {"--reason": decision.text, "--approver": decision.approver, "--expires": decision.expires}
    if missing := [name for name, value in needs.items() if not value]:
        raise InputError(f"The pack says {filed.recommendation}, so this is an override. Give {', '.join(missing)}.")
    if decision.expires and decision.expires <= decision.date:
        raise InputError(f"An override must expire after the day that it is made ({decision.date}).")
    if _is_same_person(filed.prepared_by, str(decision.approver)):
        raise InputError(f"{decision.approver} prepared this pack, and so cannot approve an override of it.")
