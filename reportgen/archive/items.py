"""Actions, triggers, overlays and restrictions: what a ledger tracks between meetings."""

from pathlib import Path

from reportgen.archive.entries import Entry
from reportgen.archive.ledger import Ledger, existing, locked
from reportgen.errors import InputError

_PREFIXES = {"action": "A", "trigger": "T", "overlay": "O", "restriction": "R"}
_APPLIES_TO = {"move": ("action",), "close": ("action",), "lift": ("overlay", "restriction", "trigger")}


def record(folder: Path, model: str | None, entry: Entry) -> Ledger:
    """A new item is given the next id of its kind. Any other entry must name an item that is still open."""
    with locked(folder):
        ledger = existing(folder, model)
        if entry.event in _PREFIXES:
            number = 1 + sum(own.event == entry.event for own in ledger.entries)
            ledger.append(entry.model_copy(update={"id": f"{_PREFIXES[entry.event]}{number}"}))
            return ledger
        kinds, name = _APPLIES_TO[entry.event], str(entry.id).upper()
        ended = {own.id for own in ledger.entries if own.event in ("close", "lift")}
        live = [str(own.id) for own in ledger.entries if own.event in kinds and own.id not in ended]
        if name not in live:
            still_open = ", ".join(live) or "none"
            raise InputError(f"'{ledger.model}' has no open {' or '.join(kinds)} {name}. Open: {still_open}.")
        ledger.append(entry.model_copy(update={"id": name}))
        return ledger
