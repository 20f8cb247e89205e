"""Keeps just the columns that a pack used, apart from the pack, in case the extract is later overwritten."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from polars.io.plugins import register_io_source

from reportgen.archive.finder import SNAPSHOT_INDEX, snapshot_key
from reportgen.archive.manifest import as_json, digest, file_digest
from reportgen.archive.publish import staged, write_durably
from reportgen.book.extract.table import RawTable
from reportgen.errors import InputError
from reportgen.results.provenance import Input


def write_snapshot(kept: Sequence[tuple[Input, RawTable | Path]], folder: Path) -> str:
    """Tables are kept as they were stored, before any decoding. Returns the hash of the index."""
    index = {}
    with staged(folder, require_unused) as new:
        for position, (original, source) in enumerate(kept, 1):
            if isinstance(source, Path):
                path = Path(shutil.copyfile(source, new / f"{position}-{original.name}"))
            else:
                _write_table(source, path := new / f"{position}-{original.role.split('.')[1]}.parquet")
            index[snapshot_key(original)] = {"file": path.name, "sha256": file_digest(path), "of": original.name}
        # Policy rows must not be committed along with a ledger by mistake.
        write_durably(new / ".gitignore", b"*\n")
        write_durably(new / SNAPSHOT_INDEX, data := as_json(index))
    return digest(data)


def require_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} is not empty, so it is left alone. Name a new folder for the snapshot.")


def _write_table(table: RawTable, path: Path) -> None:
    schema: Mapping[str, Any] = next(table.batches(), pl.DataFrame()).schema

    def batches(*_: Any) -> Iterator[pl.DataFrame]:
        return table.batches()

    register_io_source(batches, schema=schema).sink_parquet(path)
