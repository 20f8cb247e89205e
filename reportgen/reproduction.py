"""Computes a pack's figures again from its inputs, and says what differs."""

import copy
import json
import math
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import reportgen
from reportgen.archive.finder import SNAPSHOT_INDEX, Finder
from reportgen.archive.inputs import table_input
from reportgen.archive.manifest import RESULTS, Manifest, file_digest
from reportgen.archive.pack_folder import differences
from reportgen.archive.publish import restored
from reportgen.archive.snapshot import require_unused, write_snapshot
from reportgen.archive.superseded import superseded_figures
from reportgen.book.cells.summing import Book
from reportgen.book.extract.reader import Part
from reportgen.book.scoring.mlflow_models import fetched_again
from reportgen.errors import InputError
from reportgen.pipeline import compute
from reportgen.results.provenance import Input
from reportgen.spec import load
from reportgen.spec.paths import paths_in, put
from reportgen.spec.periods import MAX_PERIODS

Folder = str | os.PathLike[str]
TOLERANCE = 1e-6
_NOT_FROM_DATA = {"commentary", "look", "history", "format"}
_NOT_FROM_PACKS = {"overdue", "overrides", "measures", "ledger", "in_ledger", "previous", "name"}
"""What an overview takes from ledgers and from its spec."""
_WORDING = {"rationale", "text", "label", "question", "limit", "meaning"}
_DECIDE_FIGURES = ("data.", "periods.", "models.", "packs.")


@dataclass(frozen=True)
class _Rerun:
    problems: list[str]
    book: Book | None = None
    found: Sequence[tuple[Input, Path | None]] = ()


def reproduce(
    pack: Folder, data: Folder | None = None, *, policies: Any = None, claims: Any = None, tolerance: float = TOLERANCE
) -> list[str]:
    """Each input that cannot be found and each figure that differs; none if the pack comes out again.

    Inputs are sought by hash under `data`, or else beside the pack and in the current folder. A pack that was built
    from frames needs them passed again.
    """
    return _rerun(Path(pack), data, policies, claims, tolerance).problems


def not_reproduced(pack: Folder) -> list[str]:
    """The pack's figures whose method has since changed, each with the release that made them."""
    release, stored = Manifest.read(Path(pack)).release, json.loads(Path(pack, RESULTS).read_bytes())
    names = superseded_figures(stored, release)
    return [f"Not checked: {name}. Made by reportgen {release}, whose method has been replaced." for name in names]


def keep_snapshot(pack: Path, data: Folder | None, folder: Path) -> str:
    """Only inputs that give the pack's own figures are kept. Returns the hash of the snapshot's index."""
    # A run that was killed after its snapshot can simply be repeated.
    if (folder / SNAPSHOT_INDEX).is_file() and not _rerun(pack, folder, None, None, TOLERANCE).problems:
        return file_digest(folder / SNAPSHOT_INDEX)
    require_unused(folder)
    rerun = _rerun(pack, data, None, None, TOLERANCE)
    if rerun.problems or rerun.book is None:
        raise InputError(f"No snapshot can be kept: {(rerun.problems or ['an overview reads no extract'])[0]}.")
    tables = {extract.role: iter(extract.parts) for extract in rerun.book.extracts}
    kept: list[tuple[Input, Part | Path]] = [
        (own, next(tables[own.role]) if own.role in tables else path) for own, path in rerun.found if path
    ]
    return write_snapshot(kept, folder)


def _rerun(pack: Path, data: Folder | None, policies: Any, claims: Any, tolerance: float) -> _Rerun:
    for folder in (pack, Path(data or pack)):
        if not restored(folder).is_dir():
            raise InputError(f"{folder} is not a folder.")
    if altered := [f"{name}: {state}" for name, state in differences(pack).items() if state != "added"]:
        return _Rerun(altered)
    manifest = Manifest.read(pack)
    if not manifest.spec:
        return _Rerun(["the pack was rendered from results alone, so its inputs are unknown"])
    finder = Finder([Path(data)] if data else [pack.resolve().parent, Path.cwd()])
    frames = {"data.policies": policies, "data.claims.file": claims}
    needed = [own for own in manifest.inputs if own.role.startswith(_DECIDE_FIGURES)]
    found = [(own, None if own.kind in ("frame", "spark") else _sought(own, finder)) for own in needed]
    if lost := [_not_found(own, finder) for own, path in found if path is None and frames.get(own.role) is None]:
        return _Rerun(lost)
    stored, spec = json.loads((pack / RESULTS).read_bytes()), _spec_with(manifest.spec, found, pack)
    if stored["kind"] == "monitoring":
        # Before there was such a key, a pack showed every period.
        spec["periods"].setdefault("history", MAX_PERIODS)
        # Some may have come from the ledger, which is no input.
        named = ((m["id"], own) for m in stored["models"] for own in m["trend"] if own.get("event"))
        spec["events"] = [{"name": own["event"], "period": own["period"], "models": [model]} for model, own in named]
    results, book = compute(load(spec), policies, claims, reads_ledgers=False)
    parts = {extract.role: extract.parts[0] for extract in (book.extracts if book else [])}
    problems = [
        f"{own.name}: its hash differs"
        for own, path in found
        if not path and own.sha256
        if table_input(own.role, parts[own.role], frames[own.role] if own.kind == "spark" else None).sha256
        != own.sha256
    ]
    skipped = _NOT_FROM_DATA | (set() if manifest.release == reportgen.__version__ else _WORDING)
    fresh = results.model_dump(mode="json")
    if results.kind == "committee":
        # A scorecard's `previous` is a figure, but it is copied from a pack whose hash has been matched.
        skipped |= _NOT_FROM_PACKS
        superseded = {(row["pack_hash"], row["id"]) for row in stored["models"] if row["state"] == "superseded"}
        for content in (stored, fresh):
            content["models"] = [row for row in content["models"] if (row["pack_hash"], row["id"]) not in superseded]
    replaced = superseded_figures(stored, manifest.release).values()
    differing = _compared(stored, fresh, "", skipped, tolerance)
    problems += [line for line in differing if not any(re.match(rf"({own})\b", line) for own in replaced)]
    return _Rerun(problems, book, found)


def _sought(wanted: Input, finder: Finder) -> Path | None:
    return finder.original(wanted) or finder.snapshot(wanted) or Finder(fetched_again(wanted.origin)).original(wanted)


def _not_found(wanted: Input, finder: Finder) -> str:
    if wanted.kind in ("frame", "spark"):
        return f"{wanted.name}: the pack was built from a frame, so pass it to reportgen.reproduce in Python"
    if wanted.version and wanted.origin:
        return f"{wanted.origin}: not found. Give --data a folder that holds it, or set MLFLOW_TRACKING_URI"
    state = "its SHA-256 hash differs" if any(path.name == wanted.name for path in finder.paths) else "not found"
    return f"{wanted.name}: {state}. Give --data a folder that holds the original, or its snapshot"


def _spec_with(recorded: dict[str, Any], found: Sequence[tuple[Input, Path | None]], pack: Path) -> dict[str, Any]:
    """The recorded spec, pointed at the files that were found, and without what decides no figure."""
    spec = copy.deepcopy(
        {key: value for key, value in recorded.items() if key not in ("house", "ledger", "look", "commentary")}
    )
    for role, name in paths_in(spec).items():
        # A pack that was missing from an overview must be missing again.
        put(spec, role, str(pack / "missing" / role / name))
    sources: dict[str, list[dict[str, Any]]] = defaultdict(list)
    # Cover dates come before a period in a file's name, unless the spec states the period.
    data = recorded.get("data")
    is_dated_by_file = data and (not data["columns"]["cover_start"] or any(own["period"] for own in data["policies"]))
    for own, path in found:
        if path and own.role.startswith("data."):
            period = own.period if is_dated_by_file else None
            sources[own.role].append({"file": str(path), "sheet": own.sheet, "period": period, "version": own.version})
        elif path:
            put(spec, own.role, str(path))
    for role, files in sources.items():
        put(spec, role, files)
    for expected, before in zip(spec.get("packs", []), recorded.get("packs", []), strict=True):
        expected["name"] = before["name"] or before["folder"]
    return spec


def _compared(stored: Any, fresh: Any, place: str, skipped: set[str], tolerance: float) -> Iterator[str]:
    """A later release may add figures, so only those that were stored are compared."""
    if isinstance(stored, dict) and isinstance(fresh, dict):
        for key in (key for key in stored if key not in skipped):
            yield from _compared(stored[key], fresh.get(key), f"{place}.{key}".lstrip("."), skipped, tolerance)
    elif isinstance(stored, list) and isinstance(fresh, list) and len(stored) == len(fresh):
        for position, pair in enumerate(zip(stored, fresh, strict=True)):
            yield from _compared(*pair, f"{place}[{position}]", skipped, tolerance)
    elif isinstance(stored, float) and isinstance(fresh, float):
        if not math.isclose(stored, fresh, rel_tol=tolerance, abs_tol=tolerance / 1000):
            yield f"{place}: was {stored:.9g}, now {fresh:.9g}"
    elif stored != fresh:
        yield f"{place}: was {str(stored)[:80]}, now {str(fresh)[:80]}"
