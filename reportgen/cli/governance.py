"""Commands that write to a ledger."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen.cli.console import PATH, origin_of, say

if TYPE_CHECKING:
    from reportgen.archive.ledger import Ledger

_LONGEST_TEXT = 2000


def _date_of(text: str | date) -> date:
    from reportgen.spec.base import read_date

    return read_date(text)


def _period_of(text: str) -> str:
    from reportgen.spec.labels import Period

    return str(Period.of(text))


def _text_of(text: str) -> str:
    if not 0 < len(text.strip()) <= _LONGEST_TEXT:
        raise ValueError(f"give from 1 to {_LONGEST_TEXT:,} characters")
    return text.strip().encode(errors="replace").decode()


_text = partial(click.option, type=_text_of, metavar="TEXT")
_date = partial(click.option, type=_date_of, metavar="DATE")
_ledger = click.option("--ledger", type=PATH, default="ledger", show_default=True, help="The folder of ledgers.")
_model = click.option("--model", metavar="ID", help="Needed where there are several.")
_by = _text("--by", required=True, help="Who is recording this.")
_day = _date("--date", default=date.today, help="When it happened. By default, today.")
_pack = click.argument("pack", type=PATH)


def _say_heads(ledgers: Iterable["Ledger"]) -> None:
    for ledger in ledgers:
        say(f"Head of {ledger.model}, for the minutes: {ledger.head}")


@contextmanager
def _snapshot_kept(pack: Path, data: Path | None, folder: Path, ledger: Path) -> Iterator[str]:
    """If archiving fails, a snapshot that this run made is removed, unless a ledger line already names it."""
    from reportgen.archive.finder import SNAPSHOT_INDEX
    from reportgen.archive.ledger import ledger_files
    from reportgen.archive.snapshot import require_apart
    from reportgen.reproduction import keep_snapshot

    def mentions() -> int:
        return sum(path.read_bytes().count(kept.encode()) for path in ledger_files(ledger) if path.is_file())

    require_apart(folder, pack, ledger)
    is_new = not (folder / SNAPSHOT_INDEX).exists()
    kept = keep_snapshot(pack, data, folder)
    before = mentions()
    try:
        yield kept
    except Exception:
        if is_new and mentions() == before:
            shutil.rmtree(folder.resolve())
        raise


@click.command()
@_pack
@_ledger
@_by
@_day
@_text("--supersede", help="The reason for replacing the pack already archived for this period.")
@click.option("--snapshot", type=PATH, help="A new folder in which to keep the columns used.")
@click.option("--data", type=PATH, help="Where to seek the inputs for a snapshot.")
def archive(
    pack: Path, ledger: Path, by: str, date: date, supersede: str | None, snapshot: Path | None, data: Path | None
) -> None:
    """Copy a pack into the ledger, where it is never overwritten."""
    from reportgen.archive import filing

    with _snapshot_kept(pack, data, snapshot, ledger) if snapshot else nullcontext() as kept:
        ledgers = filing.archive(pack, ledger, by, date, supersede=supersede, snapshot=kept)
    entry = next(entry for entry in reversed(ledgers[0].entries) if entry.filed)
    assert entry.filed
    say(f"Archived as {ledger / 'packs' / entry.filed.folder}\nPack hash: {entry.pack}")
    if entry.filed.rendered_from:
        say(f"It was {origin_of(entry.filed.rendered_from)}.")
    for started in (own for own in ledgers if len(own.entries) == 1):
        say(f"This starts a new ledger for {started.model}.")
    _say_heads(ledgers)


@click.command()
@_pack
@_ledger
@_text("--approver", required=True, help="Who approves it.")
@_text("--preparer", help="Who prepared it. By default, the spec's prepared_by.")
@_day
def signoff(pack: Path, ledger: Path, approver: str, preparer: str | None, date: date) -> None:
    """Record a sign-off, bound to an archived pack's hash."""
    from reportgen.archive import filing

    _say_heads(filing.sign_off(pack, ledger, preparer, approver, date))


@click.command()
@_pack
@click.argument("decision")
@_ledger
@_model
@_by
@_day
@_text("--reason", "text", help="Needed for an override.")
@_text("--approver", help="Needed for an override.")
@_date("--expires", help="Needed for an override.")
def decide(pack: Path, decision: str, ledger: Path, model: str | None, **fields: Any) -> None:
    """Record the committee's decision on an archived pack.

    DECISION is NO_ACTION, RECALIBRATE, REFIT or INVESTIGATE; or, for a validation, APPROVE, APPROVE_WITH_CONDITIONS or
    REJECT. One that differs from the pack's is an override.
    """
    from reportgen.archive import filing
    from reportgen.archive.entries import Entry

    word = decision.strip().upper().replace(" ", "_").replace("-", "_")
    _say_heads(filing.decide(pack, ledger, model, Entry(event="decision", decision=word, **fields)))


@click.group()
def action() -> None:
    """Open, move and close actions."""


@click.group()
def record() -> None:
    """Record triggers, overlays and restrictions on use."""


def _add(group: click.Group, name: str, event: str, about: str, *parameters: Any) -> None:
    def command(ledger: Path, model: str | None, **fields: Any) -> None:
        from reportgen.archive import items
        from reportgen.archive.entries import Entry

        written = items.record(ledger, model, Entry(event=event, **fields))
        say(f"Recorded {event} {written.entries[-1].id}.")
        _say_heads([written])

    for parameter in reversed((*parameters, _ledger, _model, _by, _day)):
        command = parameter(command)
    group.command(name, help=about)(command)


_what, _which = click.argument("text", type=_text_of), click.argument("id")
_why = _text("--reason", "text", required=True)
_due, _expires = _date("--due", required=True, help="When it is due."), _date("--expires", help="When it lapses.")
_add(action, "open", "action", "Open an action.", _what, _text("--owner", required=True, help="Who will do it."), _due)
_add(action, "move", "move", "Give an action a new date. Its first stays on record.", _which, _due, _why)
_add(action, "close", "close", "Close an action.", _which, _text("--note", "text", help="What was done."))
_struck = click.option(
    "--period", type=_period_of, help="For a storm or a lockdown: the period to leave out of the level."
)
_add(record, "trigger", "trigger", "Record an outside event, such as a legal reform.", _what, _struck)
_add(record, "overlay", "overlay", "Record an adjustment applied after the model.", _what, _expires)
_add(record, "restriction", "restriction", "Record a restriction on the model's use.", _what, _expires)
_add(
    record,
    "lift",
    "lift",
    "End an overlay or a restriction, or withdraw a trigger.",
    _which,
    _text("--note", "text", help="Why."),
)


@click.command()
@_ledger
@_model
def log(ledger: Path, model: str | None) -> None:
    """Print a model's ledger and its head hash."""
    from reportgen.archive.ledger import existing

    found = existing(ledger, model)
    for entry in found.entries:
        filed = entry.filed and f"{entry.filed.folder} {entry.filed.recommendation}"
        due = entry.due and f"due {entry.due}"
        origin = entry.filed and entry.filed.rendered_from and origin_of(entry.filed.rendered_from)
        parts = (entry.id, filed, origin, entry.decision, entry.text, entry.owner, due)
        say(f"{entry.date}  {entry.event:<11}  {'; '.join(str(part) for part in parts if part)} ({entry.by})")
    _say_heads([found])


COMMANDS = (archive, signoff, decide, action, record, log)
