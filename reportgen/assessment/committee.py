"""The committee's overview: each expected pack is verified, and then its first pages are gathered."""

from collections.abc import Iterator
from pathlib import Path

from reportgen import progress
from reportgen.archive.filing import stored_results
from reportgen.archive.ledger import Ledger
from reportgen.archive.manifest import MANIFEST, pack_hash
from reportgen.archive.memory import actions
from reportgen.archive.verify import verify
from reportgen.assessment.front_matter import front_matter
from reportgen.errors import InputError
from reportgen.results.pack import CommitteeResults
from reportgen.results.summary import CommitteeRow
from reportgen.spec import CommitteeSpec, Run
from reportgen.spec.paths import bare_name
from reportgen.spec.run import ExpectedPack

_STATUSES = ("red", "amber", "thin", "untested", "green")
_NO_TIER = 5


def assess_committee(run: Run[CommitteeSpec]) -> CommitteeResults:
    folders = [run.path(expected.folder).resolve() for expected in run.spec.packs]
    for position, folder in enumerate(folders):
        if folder in folders[:position]:
            raise InputError(f"{run.document.at('packs', position)}: {folder.name} is listed twice. Remove one.")
    rows = [
        row for expected, folder in zip(run.spec.packs, folders, strict=True) for row in _rows(expected, folder, run)
    ]
    return CommitteeResults(**front_matter(run, None), models=list(_each_action_once(sorted(rows, key=_urgency))))


def _each_action_once(rows: list[CommitteeRow]) -> Iterator[CommitteeRow]:
    """A model's monitoring pack and its validation read the same ledger."""
    seen: set[tuple[str | None, str, str]] = set()
    for row in rows:
        if row.summary:
            fresh = [action for action in row.summary.overdue if (row.id, action.id, action.text) not in seen]
            seen.update((row.id, action.id, action.text) for action in fresh)
            row = row.model_copy(update={"summary": row.summary.model_copy(update={"overdue": fresh})})
        yield row


def _rows(expected: ExpectedPack, folder: Path, run: Run[CommitteeSpec]) -> Iterator[CommitteeRow]:
    name = expected.name or bare_name(expected.folder)
    progress.report(f"Verifying {name}")
    known = {"id": None, "name": name, "owner": expected.owner, "tier": expected.tier}
    if not folder.is_dir() or not any(folder.iterdir()):
        yield CommitteeRow(**known, state="missing")
        return
    sha256 = pack_hash(folder) if (folder / MANIFEST).is_file() else None
    # Nothing is taken from a pack that fails, not even its model's name.
    if problems := verify(folder):
        yield CommitteeRow(**known, state="failed", problems=problems, pack_hash=sha256)
        return
    results = stored_results(folder)
    if isinstance(results, CommitteeResults):
        raise InputError(
            f"{run.document.cite(expected.folder)}: {name} is itself an overview. List the models' own packs."
        )
    for model, summary in zip(results.models, results.summaries(), strict=True):
        own = model.history.actions if model.history else []
        if run.spec.ledger:
            entries = Ledger.of(run.path(run.spec.ledger), model.id).entries
            own = actions(entries, run.spec.as_at, len(entries))
        overdue = [
            a.model_copy(update={"is_overdue": True}) for a in own if not a.closed and a.first_due < run.spec.as_at
        ]
        people = {"owner": summary.owner or expected.owner, "tier": summary.tier or expected.tier}
        yield CommitteeRow(
            id=model.id,
            name=summary.name,
            **people,
            state="verified",
            pack_hash=sha256,
            recommendation=summary.verdict,
            summary=summary.model_copy(update={"overdue": overdue, **people}),
        )


def _urgency(row: CommitteeRow) -> tuple[int, int, float, str]:
    """A pack that cannot be relied on comes first; then by status, tier and money."""
    summary = row.summary
    status = _STATUSES.index(summary.status) if summary else -1
    return status, row.tier or _NO_TIER, -abs(summary.at_stake.value) if summary and summary.at_stake else 0, row.name
