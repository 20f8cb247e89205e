"""Is a pack, or a ledger with all its packs, as it was written?"""

import os
from collections.abc import Sequence
from pathlib import Path

from reportgen.archive.filing import ledgers_due
from reportgen.archive.ledger import BrokenLedger, Ledger, file_of, ledger_files
from reportgen.archive.manifest import MANIFEST, pack_hash
from reportgen.archive.pack_folder import ARCHIVED_PACKS, enclosing_ledger, pack_problems
from reportgen.archive.publish import recover
from reportgen.errors import InputError

SHORTEST_HASH = 12


def verify(
    path: str | os.PathLike[str], *, heads: Sequence[str] = (), ledger: str | os.PathLike[str] | None = None
) -> list[str]:
    """Each thing that differs; none if all is well.

    Whoever can edit a folder can also hash it afresh. `heads` are hashes kept elsewhere, such as in the minutes:
    each must be the pack's own hash, or that of a ledger line.
    """
    folder, wanted = Path(path), [head.strip().lower() for head in heads]
    if any(len(head) < SHORTEST_HASH for head in wanted):
        raise InputError(f"Give at least the first {SHORTEST_HASH} characters of a hash.")
    folder = folder.parent if folder.suffix == ".jsonl" else folder
    if not folder.exists():
        recover(folder.resolve())
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Name a pack or a ledger.")
    if not (folder / MANIFEST).exists() and (ledger_files(folder) or (folder / ARCHIVED_PACKS).is_dir()):
        return _ledger_problems(folder, wanted, None)
    problems = pack_problems(folder)
    if not (folder / MANIFEST).is_file():
        return problems
    sha256 = pack_hash(folder)
    wanted = [head for head in wanted if not sha256.startswith(head)]
    if home := Path(ledger) if ledger else enclosing_ledger(folder):
        return problems + _ledger_problems(home, wanted, sha256)
    return problems + [
        f"{MANIFEST}: its hash is not {head}. For a ledger's hash, give the ledger too" for head in wanted
    ]


def _ledger_problems(folder: Path, heads: Sequence[str], pack: str | None) -> list[str]:
    problems, ledgers = [], []
    for path in ledger_files(folder):
        try:
            ledgers.append(Ledger.read(path))
        except BrokenLedger as error:
            problems.append(str(error))
    for head in heads:
        ends = ((own, at) for own in ledgers for at, sha256 in enumerate(own.hashes) if sha256.startswith(head))
        vouched = [own.entries[: at + 1] for own, at in ends]
        if not vouched:
            problems.append(f"{head}: no line of any ledger here has this hash")
        elif pack and not any(entry.pack == pack for entry in vouched[0]):
            problems.append(f"{head}: this pack had not been archived by that line")
    archived = {entry.filed.folder: entry.pack for ledger in ledgers for entry in ledger.entries if entry.filed}
    if pack:
        return problems + ([] if pack in archived.values() else [f"{MANIFEST}: no ledger holds this pack's hash"])
    stored = folder / ARCHIVED_PACKS
    if not problems and stored.is_dir():
        strays = (path.name for path in sorted(stored.iterdir()) if path.name not in archived and path.name[0] != ".")
        problems += [f"{ARCHIVED_PACKS}/{name}: added, or its ledger line was removed" for name in strays]
    for name, sha256 in archived.items():
        own = pack_problems(stored / name)
        if not own and pack_hash(stored / name) != sha256:
            own = [f"{MANIFEST}: changed"]
        problems += [f"{ARCHIVED_PACKS}/{name}/{problem}" for problem in own]
        holders = {ledger.model for ledger in ledgers if any(entry.pack == sha256 for entry in ledger.entries)}
        lacking = [] if own else [model for model in ledgers_due(stored / name) if model not in holders]
        problems += [f"{file_of(folder, model).name}: missing, or it lacks its line for {name}" for model in lacking]
    return problems
