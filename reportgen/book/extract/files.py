"""Finds the files that a spec's paths and globs stand for."""

import glob
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import InputError, suggest
from reportgen.spec import PackSpec, Run
from reportgen.spec.data import Source
from reportgen.spec.periods import Period

MAX_FILES = 10_000


@dataclass(frozen=True)
class InputFile:
    path: Path
    sheet: str | None = None
    period: str | None = None
    version: int | None = None
    stamp: tuple[int, int] | None = None
    """Its size and time when it was found, to notice a file that is replaced during the run."""

    @property
    def is_delta(self) -> bool:
        return (self.path / "_delta_log").is_dir()


def find_files(sources: Sequence[Source], run: Run[PackSpec]) -> list[InputFile]:
    found: dict[tuple[Path, str | None], InputFile] = {}
    for source in sources:
        where = run.document.cite(source.file)
        for path in _expand(source.file, run, where):
            if (path.resolve(), source.sheet) in found:
                raise InputError(f"{where}: {path.name} is listed twice, so its rows would count twice. Remove one.")
            period = source.period or _period_in_name(path)
            found[path.resolve(), source.sheet] = InputFile(path, source.sheet, period, source.version, stamp_of(path))
    if len(found) > MAX_FILES:
        raise InputError(f"{run.document.name}: names {len(found):,} files; the limit is {MAX_FILES:,}.")
    return list(found.values())


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


def _expand(pattern: str, run: Run[PackSpec], where: str) -> list[Path]:
    if "://" in pattern:
        raise InputError(f"{where}: '{pattern}' is an address. A build reads only local or mounted files.")
    path = run.path(pattern)
    if path.is_file() or InputFile(path).is_delta:
        return [path]
    if path.is_dir():
        raise InputError(f"{where}: '{pattern}' is a folder. Name a file, or a glob such as '{pattern}/*.parquet'.")
    # Path.glob takes no absolute pattern, and would read brackets in the spec's own folder as one.
    relative = str(Path(pattern.replace("\\", "/")).expanduser())
    matches = (run.folder / name for name in glob.glob(relative, root_dir=run.folder, recursive=True))  # noqa: PTH207
    # Excel keeps a "~$" lock file beside an open workbook.
    if paths := sorted(match for match in matches if match.is_file() and not match.name.startswith("~$")):
        return paths
    beside = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    hint = suggest(path.name, sorted(beside), most=5) if beside else "Paths are relative to the spec."
    raise InputError(f"{where}: no file matches '{pattern}'. {hint}")


def _period_in_name(path: Path) -> str | None:
    """The one period that the file's name spells, as in `book_2024Q1.csv`, or else its folder's."""
    for name in (path.name, path.parent.name):
        words = re.findall(r"[A-Za-z]+|\d+", name)
        for length in (3, 2, 1):
            runs = (words[start : start + length] for start in range(len(words) - length + 1))
            spellings = (text for run in runs for text in ("".join(run), " ".join(run)))
            # "motor_v2_2024" must not read as February.
            candidates = (text for text in spellings if not re.fullmatch(r"\d \d{4}", text))
            if periods := {str(period) for text in candidates if (period := Period.parse(text))}:
                return periods.pop() if len(periods) == 1 else None
    return None
