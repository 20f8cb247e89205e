"""Writes a folder so that, whenever the process dies, it holds either all the old files or all the new."""

import ctypes
import os
import shutil
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import InputError

_WORK = ".reportgen-"


def write_durably(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def replace_file(path: Path, data: bytes) -> None:
    pending = path.with_name(f".{path.name}.pending")
    try:
        write_durably(pending, data)
        pending.replace(path)
    except OSError as error:
        pending.unlink(missing_ok=True)
        raise InputError(f"{path}: cannot be written ({error.strerror}). Nothing was changed.") from None


def publish(files: Mapping[str, bytes], folder: Path, check: Callable[[Path], None]) -> None:
    with staged(folder, check) as new:
        for name, data in files.items():
            (new / name).parent.mkdir(exist_ok=True)
            write_durably(new / name, data)


@contextmanager
def staged(folder: Path, check: Callable[[Path], None]) -> Iterator[Path]:
    """An empty folder that takes the place of `folder` if all goes well. `check` refuses one that must stay."""
    folder = folder.resolve()
    work = folder.with_name(f".{folder.name}{_WORK}{uuid.uuid4().hex[:8]}")
    try:
        recover(folder)
        (work / "new").mkdir(parents=True)
        with FileLock(work / "lock"):
            yield work / "new"
            check(folder)
            _swap(work / "new", folder, work / "old")
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror}). Nothing was changed.") from None
    finally:
        _clear(work, folder)


def recover(folder: Path) -> None:
    """Clears up after builds that were killed. One that is still running holds its lock."""
    for work in list(folder.parent.iterdir()) if folder.parent.is_dir() else ():
        if work.name.startswith(f".{folder.name}{_WORK}"):
            with suppress(Timeout, OSError):
                with FileLock(work / "lock", timeout=0):
                    pass
                _clear(work, folder)


def _clear(work: Path, folder: Path) -> None:
    if (work / "old").is_dir() and not folder.exists():
        (work / "old").rename(folder)
    shutil.rmtree(work, ignore_errors=True)


def _swap(new: Path, folder: Path, old: Path) -> None:
    if folder.exists():
        if _exchange(new, folder):
            return
        # Windows and network drives cannot exchange. Killed between these two steps, `recover` puts the old one back.
        folder.rename(old)
    new.rename(folder)


def _exchange(first: Path, second: Path) -> bool:
    if sys.platform == "win32":
        return False
    system, one, other = ctypes.CDLL(None), os.fsencode(first), os.fsencode(second)
    here, exchange = -100, 2
    if hasattr(system, "renameat2"):
        return bool(system.renameat2(here, one, here, other, exchange) == 0)
    return hasattr(system, "renamex_np") and system.renamex_np(one, other, exchange) == 0
