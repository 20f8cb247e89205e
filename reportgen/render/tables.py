"""A table is declared once, in a template, and goes to the page, the workbook and a notebook's frames alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from reportgen.estimates import Estimate
from reportgen.figures import ABSENT, STYLES, fixed, money, places_for

_WORDS = ("text", "word", "marked", "status", "hash")


@dataclass(frozen=True)
class Column:
    """Declared as "Heading", "Heading|style" or, for an estimate's interval, "Heading|style range"."""

    heading: str
    style: str
    is_range: bool

    @classmethod
    def parse(cls, declaration: str) -> "Column":
        heading, bar, style = declaration.rpartition("|")
        if not bar:
            return cls(declaration, "text", False)
        return cls(heading, style.removesuffix(" range"), style.endswith(" range"))

    @property
    def is_number(self) -> bool:
        return self.style not in _WORDS


@dataclass(frozen=True)
class Styled:
    """A figure whose style differs from its column's."""

    value: Any
    style: str
    currency: str | None = None


@dataclass
class Table:
    name: str
    number: int | None
    caption: str
    columns: Sequence[Column]
    currency: str | None
    rows: list[Sequence[Any]] = field(default_factory=list)
    totals: set[int] = field(default_factory=set)

    def row(self, *values: Any, total: bool = False) -> str:
        if len(values) != len(self.columns):
            raise ValueError(f"the table '{self.name}' has {len(self.columns)} columns, but a row has {len(values)}")
        if total:
            self.totals.add(len(self.rows))
        self.rows.append([unmarked(value) for value in values])
        return ""

    def shown(self) -> list[list[str]]:
        """Each row as text."""
        columns = [self._column_shown(column, [row[at] for row in self.rows]) for at, column in enumerate(self.columns)]
        return [list(row) for row in zip(*columns, strict=True)]

    def _column_shown(self, column: Column, values: list[Any]) -> list[str]:
        # Rates in one column share their decimal places, so that they line up.
        own = (part for value in values if not isinstance(value, Styled) for part in parts_of(value, column))
        sizes = [abs(part) for part in own if isinstance(part, float) and part]
        places = places_for(sorted(sizes)[len(sizes) // 2]) if sizes and column.style == "rate" else 0

        def written(value: Any, style: str, currency: str | None) -> str:
            if value is None or isinstance(value, str) or style in _WORDS:
                return ABSENT if value is None else str(value)
            if style in ("money", "gain"):
                return money(value, currency, signed=style == "gain")
            return fixed(value, places) if style == "rate" else STYLES[style](value)

        def cell(value: Any) -> str:
            parts = parts_of(value, column)
            style, currency = (
                (value.style, value.currency) if isinstance(value, Styled) else (column.style, self.currency)
            )
            if parts[0] is None:
                return "" if column.is_range or column.style == "p" else ABSENT
            return " to ".join(written(part, style, currency) for part in parts)

        return [cell(value) for value in values]

    def plain(self) -> tuple[list[str], list[list[tuple[Any, str]]]]:
        """Headings, and each row's bare values with their styles. An interval takes two columns."""
        headings = [
            heading
            for column in self.columns
            for heading in (
                [f"{column.heading}: from", f"{column.heading}: to"] if column.is_range else [column.heading]
            )
        ]
        rows = [
            [
                (part, value.style if isinstance(value, Styled) else column.style)
                for value, column in zip(row, self.columns, strict=True)
                for part in parts_of(value, column)
            ]
            for row in self.rows
        ]
        return headings, rows


def unmarked(value: Any) -> Any:
    """What a macro returns has been escaped for HTML, and keeps the template's own line breaks."""
    return re.sub(r"[ \n]+", " ", value.unescape()).strip() if isinstance(value, Markup) else value


def parts_of(value: Any, column: Column) -> list[Any]:
    value = value.value if isinstance(value, Styled) else value
    if column.is_range:
        return [getattr(value, "lower", None), getattr(value, "upper", None)]
    return [value.value if isinstance(value, Estimate) else value]
