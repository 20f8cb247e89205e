"""Numbers the tables and charts that templates declare, and resolves references to them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from reportgen.render.tables import Column, Styled, Table, unmarked

_MARK = "\x01"
"""Users' text cannot forge a placeholder, since control characters are taken out of it."""


@dataclass(frozen=True)
class Chart:
    name: str
    number: int | None
    title: str
    kind: str
    arguments: tuple[Any, ...]
    options: dict[str, Any]


class Exhibits:
    """Templates see this as `exhibits`, and may call only its public methods."""

    def __init__(self, currency: str | None) -> None:
        self._currency = currency
        self._tables: list[Table] = []
        self._charts: list[Chart] = []
        self._targets: dict[str, tuple[str, str]] = {}
        self._counts = {"Table": 0, "Figure": 0}
        self._scope = ""

    def _number(self, noun: str, name: str) -> int:
        self._counts[noun] += 1
        number = self._counts[noun]
        self._targets[f"{noun.lower()} {self._scope}{name}"] = (f"{noun.lower()}-{number}", f"{noun}\u00a0{number}")
        return number

    def table(self, name: str, caption: str, columns: Sequence[str], numbered: bool = True) -> Table:
        number = self._number("Table", name) if numbered else None
        parsed = [Column.parse(unmarked(column)) for column in columns]
        self._tables.append(Table(self._scope + unmarked(name), number, unmarked(caption), parsed, self._currency))
        return self._tables[-1]

    def chart(self, name: str, title: str, kind: str, arguments: Sequence[Any], options: dict[str, Any]) -> Chart:
        number = self._number("Figure", name) if options.pop("numbered", True) else None
        plain = tuple(map(unmarked, arguments))
        self._charts.append(Chart(self._scope + unmarked(name), number, unmarked(title), kind, plain, options))
        return self._charts[-1]

    def drawing(self) -> Markup:
        """Stands for the latest chart until the page is finished for one medium or the other."""
        return Markup(f"{_MARK}chart {len(self._charts) - 1}{_MARK}")

    def ref(self, target: str) -> Markup:
        """A link to "table NAME", "figure NAME" or "section NAME", which may come later."""
        noun, name = str(target).split(" ", 1)
        return Markup(f"{_MARK}ref {noun} {self._scope.encode().hex()} {name.encode().hex()}{_MARK}")

    def styled(self, value: Any, style: str, currency: str | None = None) -> Styled:
        return Styled(value, style, currency)


def enter(exhibits: Exhibits, scope: str) -> None:
    """Names that follow belong to one model of several."""
    exhibits._scope = f"{scope} " if scope else ""


def name_section(exhibits: Exhibits, name: str, anchor: str, words: str) -> None:
    exhibits._targets[f"section {exhibits._scope}{name}"] = (anchor, words)


def declared(exhibits: Exhibits) -> tuple[list[Table], list[Chart]]:
    return exhibits._tables, exhibits._charts


def with_references(html: str, exhibits: Exhibits) -> str:
    def link(match: re.Match[str]) -> str:
        noun, (scope, name) = match[1], (bytes.fromhex(part).decode() for part in match.groups()[1:])
        found = exhibits._targets.get(f"{noun} {scope}{name}") or exhibits._targets.get(f"{noun} {name}")
        # The spec may have left out the section that holds it.
        return f'<a href="#{found[0]}">{escape(found[1])}</a>' if found else "results.json"

    return re.sub(f"{_MARK}ref (\\w+) (\\w*) (\\w+){_MARK}", link, html)


def with_drawings(html: str, drawings: Sequence[str]) -> str:
    return re.sub(f"{_MARK}chart (\\d+){_MARK}", lambda match: drawings[int(match[1])], html)
