"""The committee's overview: each expected pack is verified, and then its first pages are gathered."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen import progress
from reportgen.archive.ledger import Ledger, refuse_misspelt
from reportgen.archive.manifest import MANIFEST, Manifest, pack_hash
from reportgen.archive.memory import brought_up_to_date, place_in
from reportgen.archive.pack_folder import enclosing_ledger, is_litter, pack_problems, stored_results
from reportgen.archive.publish import restored
from reportgen.archive.verify import alterations
from reportgen.assessment.front_matter import front_matter
from reportgen.assessment.twins import distinct_names
from reportgen.errors import InputError
from reportgen.results.history import History
from reportgen.results.pack import CommitteeResults
from reportgen.results.summary import CommitteeRow, Summary
from reportgen.spec import CommitteeSpec, Run
from reportgen.spec.paths import bare_name
from reportgen.spec.run import ExpectedPack

_STATUSES = ("red", "amber", "thin", "untested", "green")
_NO_TIER = 5


@dataclass
class _Report:
    row: CommitteeRow
    listed_as: str
    summary: Summary | None = None
    """Held even for a superseded pack, whose row has none, so that it can be named."""


def assess_committee(run: Run[CommitteeSpec], *, reads_ledgers: bool = True) -> CommitteeResults:
    """Without `reads_ledgers`, the overview rests on the packs alone."""
    folders = [run.path(expected.folder).resolve() for expected in run.spec.packs]
    for position, folder in enumerate(folders):
        if folder in folders[:position]:
            raise InputError(f"{run.document.at('packs', position)}: {folder.name} is listed twice. Remove one.")
    pairs = zip(run.spec.packs, folders, strict=True)
    reports = [report for expected, folder in pairs for report in _reports(expected, folder, run, reads_ledgers)]
    order = sorted(range(len(reports)), key=lambda position: _urgency(reports[position].row))
    _name_twins(reports)
    _tell_each_fact_once(reports)
    return CommitteeResults(**front_matter(run, None), models=[reports[position].row for position in order])


def _change(report: _Report, **changes: Any) -> None:
    summary = report.row.summary and report.row.summary.model_copy(update=changes)
    report.row = report.row.model_copy(update={"summary": summary, "name": changes.get("name", report.row.name)})


def _name_twins(reports: Sequence[_Report]) -> None:
    read = [(report, report.summary) for report in reports if report.summary]
    names = distinct_names([summary for _, summary in read], [report.listed_as for report, _ in read])
    for (report, _), name in zip(read, names, strict=True):
        _change(report, name=name)


def _tell_each_fact_once(reports: Sequence[_Report]) -> None:
    """A monitoring pack and a validation can share a ledger. Its actions and overlays are the live model's."""
    seen: set[tuple[str, str, str]] = set()
    told = [(report, report.row.summary) for report in reports if report.row.summary]
    for report, summary in sorted(told, key=lambda pair: pair[1].kind != "monitoring"):
        fresh = {
            name: [fact for fact in getattr(summary, name) if (summary.id, fact.id, fact.text) not in seen]
            for name in ("overdue", "measures")
        }
        seen.update((summary.id, fact.id, fact.text) for facts in fresh.values() for fact in facts)
        _change(report, **fresh)


def _reports(expected: ExpectedPack, folder: Path, run: Run[CommitteeSpec], reads_ledgers: bool) -> Iterator[_Report]:
    name = expected.name or bare_name(expected.folder)
    progress.report(f"Verifying {name}")
    known = {"id": None, "name": name, "owner": expected.owner, "tier": expected.tier}
    if not restored(folder).is_dir() or all(map(is_litter, folder.iterdir())):
        yield _Report(CommitteeRow(**known, state="missing"), name)
        return
    # Nothing is taken from a pack that fails, not even its model's name.
    if problems := alterations(folder) if reads_ledgers else pack_problems(folder):
        failed = pack_hash(folder) if (folder / MANIFEST).is_file() else None
        yield _Report(CommitteeRow(**known, state="failed", problems=problems, pack_hash=failed), name)
        return
    results, manifest, sha256 = stored_results(folder), Manifest.read(folder), pack_hash(folder)
    if isinstance(results, CommitteeResults):
        raise InputError(
            f"{run.document.cite(expected.folder)}: {name} is itself an overview. List the models' own packs."
        )
    named = run.path(run.spec.ledger) if run.spec.ledger else None
    if named:
        refuse_misspelt(named, [model.id for model in results.models])
    homes = _homes(folder, manifest, run.folder) if reads_ledgers else []
    for model, own in zip(results.models, results.summaries(), strict=True):
        people = {"owner": own.owner or expected.owner, "tier": own.tier or expected.tier}
        ledger = Ledger.of(named, model.id) if named else None
        summary = brought_up_to_date(own, model.history, ledger, run.spec.as_at).model_copy(update=people)
        others = (Ledger.of(home, model.id) for home in homes if home != named)
        place = place_in(_own_ledger([ledger, *others], sha256, model.history) or ledger, results, sha256)
        is_superseded = place is not None and place.state == "superseded"
        row = CommitteeRow(
            id=model.id,
            name=summary.name,
            **people,
            state="superseded" if is_superseded else "verified",
            pack_hash=sha256,
            recommendation=None if is_superseded else summary.verdict,
            summary=None if is_superseded else summary,
            in_ledger=place,
            rendered_from=manifest.origin(),
        )
        yield _Report(row, name, summary)


def _homes(pack: Path, manifest: Manifest, spec_folder: Path) -> list[Path]:
    """Where the pack's own ledger may be. A manifest records its name, but no path."""
    name = manifest.spec.get("ledger")
    beside = [place / name for place in (pack.parent, pack.parent.parent, spec_folder)] if name else []
    return [home for home in dict.fromkeys((enclosing_ledger(pack), *beside)) if home and home.is_dir()]


def _own_ledger(ledgers: Sequence[Ledger | None], sha256: str, history: History | None) -> Ledger | None:
    """The one that holds the pack or, failing that, the one that it was built on."""
    holders = [own for own in ledgers if own and any(entry.pack == sha256 for entry in own.entries)]
    return next(iter(holders or [own for own in ledgers if own and history and history.head in own.hashes]), None)


def _urgency(row: CommitteeRow) -> tuple[int, int, float, str]:
    """A pack that cannot be relied on comes first; then by status, tier and money."""
    summary = row.summary
    status = _STATUSES.index(summary.status) if summary else -1
    return status, row.tier or _NO_TIER, -abs(summary.at_stake.value) if summary and summary.at_stake else 0, row.name
