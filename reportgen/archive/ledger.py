"""A model's ledger: one JSON object a line, each holding the hash of the line before."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.archive.entries import Entry
from reportgen.archive.manifest import digest
from reportgen.archive.publish import replace_file
from reportgen.errors import InputError, suggest
from reportgen.results.pack import FORMAT
from reportgen.text import read_bytes

MAX_BYTES = 100_000_000
LOCK_SECONDS = 60
_LINE = re.compile(rb'\{"hash": "([0-9a-f]{64})", (.*)')
_GIT_FILES = {".gitattributes": b"* -text\n", ".gitignore": b".lock\n.*.pending\n"}
"""Git must not change line endings, which would change every hash."""


class BrokenLedger(InputError):
    pass


def file_of(folder: Path, model: str) -> Path:
    """An id that some file system would refuse, or confuse with another, gains a short hash."""
    is_plain = re.fullmatch(r"[a-z0-9][a-z0-9_-]*", model) and not re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", model)
    stem = model if is_plain else f"{re.sub(r'[^a-z0-9]+', '-', model.lower())[:40]}~{digest(model.encode())[:8]}"
    return folder / f"{stem}.jsonl"


@dataclass
class Ledger:
    path: Path
    model: str | None = None
    entries: list[Entry] = field(default_factory=list)
    hashes: list[str] = field(default_factory=list)
    stored: bytes = b""

    @classmethod
    def of(cls, folder: Path, model: str) -> "Ledger":
        ledger = cls.read(file_of(folder, model))
        ledger.model = model
        return ledger

    @classmethod
    def read(cls, path: Path) -> "Ledger":
        """Checks the whole chain. A file that does not exist is an empty ledger."""
        # The head is read first and written last, so that a writer can only ever be ahead of it.
        head = read_bytes(path.with_suffix(".head"), 1000) if path.with_suffix(".head").exists() else None
        ledger = cls(path, stored=read_bytes(path, MAX_BYTES) if path.exists() else b"")
        *lines, rest = ledger.stored.split(b"\n")
        for number, line in enumerate([*lines, rest] if rest else lines, 1):
            if number > len(lines) or not ledger._follow(line):
                raise BrokenLedger(f"{path.name}, line {number}: changed, removed or out of order. Restore the ledger.")
        known = [b"\n", *(f"{sha256}\n".encode() for sha256 in ledger.hashes)]
        if (head is None and lines) or (head is not None and head not in known):
            raise BrokenLedger(
                f"{path.name}: its last lines, or {path.stem}.head, were changed or removed. Restore them."
            )
        return ledger

    def _follow(self, line: bytes) -> bool:
        match = _LINE.fullmatch(line)
        if not match or digest(match[2]) != match[1].decode():
            return False
        try:
            content = json.loads(b"{" + match[2])
            if content.pop("format") > FORMAT:
                raise InputError(f"{self.path.name} was written by a later release. Upgrade reportgen.")
            previous, self.model = content.pop("previous"), content.pop("model")
            self.entries.append(Entry.model_validate(content))
        except (ValueError, KeyError, TypeError):
            return False
        is_linked = previous == self.head and file_of(self.path.parent, str(self.model)) == self.path
        self.hashes.append(match[1].decode())
        return is_linked

    @property
    def head(self) -> str | None:
        return self.hashes[-1] if self.hashes else None

    def append(self, entry: Entry) -> None:
        """Call inside `locked`. The file is replaced whole, so that no crash can leave half a line."""
        content = {"format": FORMAT, "previous": self.head, "model": self.model}
        body = json.dumps(content | entry.model_dump(mode="json", exclude_none=True), ensure_ascii=False).encode()[1:]
        sha256, head = digest(body), self.path.with_suffix(".head")
        if not head.exists():
            replace_file(head, b"\n")
        self.stored += b'{"hash": "%s", %s\n' % (sha256.encode(), body)
        replace_file(self.path, self.stored)
        replace_file(head, f"{sha256}\n".encode())
        self.entries.append(entry)
        self.hashes.append(sha256)


def ledger_files(folder: Path) -> list[Path]:
    return sorted({path.with_suffix(".jsonl") for pattern in ("*.jsonl", "*.head") for path in folder.glob(pattern)})


def existing(folder: Path, model: str | None) -> Ledger:
    """The named model's ledger or, with no name, the only one."""
    if model and file_of(folder, model).exists():
        return Ledger.of(folder, model)
    ledgers = [ledger for path in ledger_files(folder) if (ledger := Ledger.read(path)).model]
    if model is None and len(ledgers) == 1:
        return ledgers[0]
    if not ledgers:
        raise InputError(f"{folder} holds no ledger. `reportgen archive` starts one.")
    problem = f"has no ledger for '{model}'." if model else "holds several ledgers. Give --model."
    raise InputError(f"{folder} {problem} {suggest(model or '', (str(ledger.model) for ledger in ledgers))}")


@contextmanager
def locked(folder: Path, *, create: bool = False) -> Iterator[None]:
    if not create and not folder.is_dir():
        raise InputError(f"{folder} holds no ledger. `reportgen archive` starts one.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=LOCK_SECONDS):
            for name, data in _GIT_FILES.items():
                if create and not (folder / name).exists():
                    replace_file(folder / name, data)
            yield
    except Timeout:
        raise InputError(f"{folder}: another command has been writing here for a minute. Try again.") from None
