"""Whenever a write is cut short, the old state or the new is left."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

import reportgen
from reportgen.archive import publish

# Runs a command again and again in forked copies, each killed one change to the disk later than the last.
KILLER = """
import os, shlex, shutil, signal, sys
from reportgen import building
from reportgen.archive import filing, publish
from reportgen.cli import commands

building.render = lambda *_: dict.fromkeys(["pack.pdf", "pack.html", "tables.xlsx"], b"new")
building.require_pango = lambda: None
if sys.argv[2] == "rename":
    publish._exchange = lambda *_: False

def stop_at(changes):
    def hook(event, arguments):
        nonlocal changes
        if event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir") or event == "open" and "w" in str(arguments[1]):
            if (changes := changes - 1) < 0:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(hook)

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


def killed_at_each_step(pack, command, swap="exchange"):
    folder = pack.parent
    for name in ("pack", "copy"):
        shutil.copytree(pack, folder / "start" / name)
    subprocess.run([sys.executable, "-c", KILLER, command, swap], cwd=folder, check=True, capture_output=True)
    states = sorted(folder.glob("run*"), key=lambda path: int(path.name[3:]))
    assert 10 < len(states) < 100
    return states


@needs_fork
@pytest.mark.parametrize("swap", ["exchange", "rename"])
def test_a_killed_build_leaves_the_old_pack_or_the_new(pack, swap):
    states = killed_at_each_step(pack, "render copy --out pack", swap)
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
