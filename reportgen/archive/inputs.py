"""Hashes everything that a pack was made from."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

from reportgen import progress
from reportgen.archive.manifest import MANIFEST, digest, file_digest, pack_hash
from reportgen.book.extract.files import stamp_of
from reportgen.book.extract.reader import Extract, Part
from reportgen.book.spark import NAME as SPARK_NAME
from reportgen.errors import InputError
from reportgen.results.provenance import Input
from reportgen.spec import PackSpec, Run
from reportgen.spec.paths import bare_name, paths_in


def inputs_of(run: Run[PackSpec], extracts: Sequence[Extract]) -> list[Input]:
    progress.report("Hashing the inputs")
    tables = [table_input(extract.role, part) for extract in extracts for part in extract.parts]
    spec_file = run.folder / run.document.name
    return [*tables, *([_file("spec", spec_file)] if run.document.lines else []), *_other_inputs(run)]


def _file(role: str, path: Path) -> Input:
    return Input(role=role, name=path.name, sha256=file_digest(path), size=path.stat().st_size)


def _other_inputs(run: Run[PackSpec]) -> Iterator[Input]:
    for role, name in paths_in(run.spec.model_dump(mode="json")).items():
        path = run.path(name)
        if role.startswith("packs."):
            if (path / MANIFEST).is_file():
                yield Input(role=role, name=bare_name(name), sha256=pack_hash(path), kind="pack")
        elif role == "look.templates":
            yield from (_file(role, file) for file in sorted(path.rglob("*")) if file.suffix in (".html", ".j2"))
        # The results hold the ledger's head hash.
        elif role != "ledger" and not role.startswith("data."):
            yield _file(role, path)


def table_input(role: str, part: Part) -> Input:
    file, table = part.file, part.table
    if file is None:
        is_spark = table.name == SPARK_NAME
        return Input(
            role=role,
            name=table.name,
            sha256=None if is_spark else _frame_digest(part),
            kind="spark" if is_spark else "frame",
        )
    if file.is_delta:
        sha256 = delta_digest(file.path, table.version)
        return Input(
            role=role, name=file.path.name, sha256=sha256, kind="delta", period=file.period, version=table.version
        )
    hashed = _file(role, file.path).model_copy(update={"sheet": file.sheet, "period": file.period})
    if stamp_of(file.path) != file.stamp:
        raise InputError(f"{file.path.name} changed while it was being read. Build again.")
    return hashed


def _frame_digest(part: Part) -> str:
    """Of the columns used, written as CSV, since a frame has no bytes of its own."""
    running = hashlib.sha256()
    for position, batch in enumerate(part.table.batches()):
        text = io.BytesIO()
        batch.write_csv(text, include_header=position == 0)
        running.update(text.getbuffer())
    return running.hexdigest()


def delta_digest(path: Path, version: int | None) -> str:
    """Of the sorted hashes of that version's data files."""
    from deltalake import DeltaTable

    files = (
        Path(name) if Path(name).exists() else Path(unquote(name))
        for name in DeltaTable(path, version=version).file_uris()
    )
    return digest("\n".join(sorted(map(file_digest, files))).encode())
