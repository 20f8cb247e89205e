"""Whenever a write is cut short, the old state or the new is left."""

import errno
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import reportgen
from reportgen.archive import publish
from reportgen.reproduction import keep_snapshot
from tests.books import BRIEF, book, spec

# Runs a command again and again in forked copies, each killed one change to the disk later than the last.
KILLER = """
import os, shlex, shutil, signal, sys
from reportgen.workflows import building, rendering
from reportgen.archive import filing, publish
from reportgen.cli import commands

rendering.render = lambda *_: dict.fromkeys(["pack.pdf", "pack.html", "tables.xlsx"], b"new")
rendering.require_pango = lambda: None

def stop_at(changes):
    def hook(event, arguments):
        nonlocal changes
        if event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir") or event == "open" and "w" in str(arguments[1]):
            if (changes := changes - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

# One whole run imports and prepares all that the copies need.
os.chdir(shutil.copytree("start", "whole"))
commands(shlex.split(sys.argv[1]), standalone_mode=False)
os.chdir("..")

for changes in range(100):
    shutil.copytree("start", f"run{changes}")
    if not os.fork():
        os.chdir(f"run{changes}")
        stop_at(changes)
        commands(shlex.split(sys.argv[1]))
    if not os.WIFSIGNALED(os.wait()[1]):
        break
"""
needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="kills forked processes")


def killed_at_each_step(pack, command):
    folder = pack.parent
    for name in ("pack", "copy"):
        shutil.copytree(pack, folder / "start" / name)
    subprocess.run([sys.executable, "-c", KILLER, command], cwd=folder, check=True, capture_output=True)
    states = sorted(folder.glob("run*"), key=lambda path: int(path.name[3:]))
    assert 10 < len(states) < 100
    return states


@needs_fork
def test_a_killed_build_leaves_the_old_pack_or_the_new(pack):
    states = killed_at_each_step(pack, "render copy --out pack")
    assert [reportgen.verify(state / "pack") for state in states] == [[]] * len(states)
    is_new = [(state / "pack/pack.pdf").read_bytes() == b"new" for state in states]
    assert is_new == sorted(is_new)
    assert (is_new[0], is_new[-1]) == (False, True)
    for state in states:
        publish.recover(state / "pack")
        assert sorted(path.name for path in state.iterdir()) == ["copy", "pack"]


@needs_fork
def test_a_killed_archiving_can_be_repeated(pack, run):
    for state in killed_at_each_step(pack, "archive pack --by Secretary"):
        if not (state / "ledger/motor.jsonl").exists():
            run(f"archive pack --by Secretary --ledger {state.name}/ledger")
        run(f"verify {state.name}/ledger")
        assert run(f"log --ledger {state.name}/ledger").count("archive") == 1


@pytest.mark.parametrize(
    "command",
    [
        "build spec.yaml --out pack --as-at 2025-01-31",
        "action open Refit --owner Pricing --due 2025-06-30 --by Secretary",
    ],
)
def test_a_full_disk_changes_nothing(pack, run, monkeypatch, command):
    def contents():
        return {path: path.read_bytes() for path in pack.parent.rglob("*") if path.is_file() and path.name != ".lock"}

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    run("archive pack --by Secretary")
    before = contents()
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left on device" in run(command, 2)
    assert contents() == before


def test_a_folder_that_holds_anything_else_is_left_alone(pack, run):
    (pack / "notes.txt").write_text("mine")
    assert "notes.txt" in run("build spec.yaml --out pack", 2)
    assert (pack / "notes.txt").read_text() == "mine"
    assert "holds the current folder" in run("build spec.yaml --out .", 2)


def test_an_archived_pack_is_never_built_over(pack, run):
    run("archive pack --by Secretary")
    (archived,) = (pack.parent / "ledger/packs").iterdir()
    assert "--supersede" in run(f"build spec.yaml --out ledger/packs/{archived.name}", 2)


def refusing(monkeypatch, name):
    """As on Windows, while another program has that file open."""
    replace = Path.replace

    def locked(path, target):
        if Path(target).name == name:
            raise OSError(errno.EACCES, "Permission denied")
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", locked)


def test_a_line_that_was_written_is_never_denied(pack, run, monkeypatch):
    with monkeypatch.context() as patch:
        refusing(patch, "motor.head")
        said = run("archive pack --by Secretary --snapshot kept", 2)
        assert "Nothing was changed" not in said
        assert "do not record it again" in said
        assert "Nothing was changed" in run("record trigger Storm --by Secretary", 2)
    run("verify ledger")
    run("reproduce pack --data kept")
    run("record trigger Storm --by Secretary")
    assert run("log").count("Storm") == 1
    assert not list(Path("ledger").glob("*.next"))


def test_an_archiving_that_writes_no_line_leaves_no_pack_and_no_snapshot(pack, run, monkeypatch):
    refusing(monkeypatch, "motor.jsonl")
    assert "Nothing was changed" in run("archive pack --by Secretary --snapshot kept", 2)
    assert not [*Path("ledger").glob("packs/*"), *Path("ledger").glob("motor*"), *Path().glob("kept")]


def test_an_archiving_that_stops_between_models_says_so(run, monkeypatch):
    models = [{"id": name, "target": "frequency", "predicted": "predicted"} for name in ("one", "two")]
    reportgen.build(spec(models=models, look=BRIEF), "pack", book())
    with monkeypatch.context() as patch:
        refusing(patch, "two.jsonl")
        assert "recorded for 'one', but not for 'two'" in run("archive pack --by Secretary", 2)
    assert "two.jsonl: missing" in run("verify pack --ledger ledger", 1)
    run("archive pack --by Secretary")
    run("verify ledger")


@needs_fork
def test_a_snapshot_that_does_not_fit_gives_a_message_and_leaves_nothing(pack):
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))\n"
        "from reportgen.cli import main; main()"
    )
    before = sorted(pack.parent.iterdir())
    command = [sys.executable, "-B", "-c", script, "archive", "pack", "--by", "Secretary", "--snapshot", "kept"]
    done = subprocess.run(command, cwd=pack.parent, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert "kept: cannot be written" in done.stderr
    assert sorted(pack.parent.iterdir()) == before


def test_a_run_killed_after_its_snapshot_can_be_repeated(pack, run):
    kept = keep_snapshot(pack, None, Path("kept"))
    run("archive pack --by Secretary --snapshot kept")
    assert kept in Path("ledger/motor.jsonl").read_text()
    assert "already archived" in run("archive pack --by Secretary --snapshot kept", 2)
    book(seed=2).write_parquet("book.parquet")
    run("build spec.yaml --out other")
    assert "is not empty" in run("archive other --by Secretary --supersede Redone --snapshot kept", 2)
    run("reproduce pack --data kept")


@pytest.mark.parametrize("where", ["ledger", "ledger/rows", "ledger/packs/rows", "pack/rows", "old/rows"])
def test_policy_rows_are_kept_out_of_ledgers_and_packs(pack, run, where):
    run("archive pack --by Secretary --ledger old")
    assert "holds policy rows" in run(f"archive pack --by Secretary --snapshot {where}", 2)
    assert [path.name for path in Path().rglob("*.parquet")] == ["book.parquet"]
