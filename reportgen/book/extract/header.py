"""Finds the header, and the wanted columns in it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from unicodedata import normalize

from reportgen.book.extract.fields import Field, Kind
from reportgen.errors import InputError, suggest

SEARCHED_ROWS = 100
Cells = Sequence[str | None]


def fold(name: str | None) -> str:
    """A column's name without case, spaces or underscores."""
    return re.sub(r"[\s_\ufeff]+", "", normalize("NFKC", name or "")).casefold()


@dataclass(frozen=True)
class Wanted:
    """The columns to read, by the spec's names for them. With none named, every column is read."""

    names: tuple[str, ...] = ()
    cite: Callable[[str], str] = lambda name: "the spec"
    fields: Mapping[str, Field] = field(default_factory=dict)
    """What each is wanted as, where that is known."""
    elsewhere: tuple[str, ...] = ()
    """Columns that the file need not have, since its folders give them."""
    is_cross_table: bool = False
    """Its headings may be numbers, as a triangle's are."""

    def kinds(self, name: str) -> set[Kind]:
        """All that a column is wanted as."""
        return {own.kind for own in self.fields.values() if own.column == name}

    def likeness(self, cells: Cells) -> tuple[int, int]:
        """How much a row looks like the header: the wanted names that it holds, then the words."""
        if self.is_cross_table:
            # A cell that holds a separator was split at the wrong one.
            return 0, sum(bool(cell and re.fullmatch(r"[^,;\t|]+", cell.strip())) for cell in cells[1:])
        folded = {fold(cell) for cell in cells} - {""}
        return len({*folded, *map(fold, self.elsewhere)} & set(map(fold, self.names))), sum(
            not cell[0].isdigit() for cell in folded
        )

    def best(self, rows: Iterable[Cells]) -> tuple[tuple[int, int], int]:
        """The likeness and the position of the first row that is most like the header."""
        scored = [(self.likeness(cells), position) for position, cells in enumerate(rows)]
        return max(scored, key=lambda entry: entry[0], default=((0, 0), 0))

    def locate(self, header: Cells, file: str) -> dict[str, int]:
        """The position of each wanted column in a header, by the spec's name for it. One that is missing is refused."""
        present = [(cell or "").strip() for cell in header]
        if not any(present):
            raise InputError(f"{file}: this is empty. Export the extract again.")
        if not self.names:
            return {name: present.index(name) for name in present if name}
        positions, problems = {}, []
        for name in self.names:
            matches = [index for index, cell in enumerate(present) if cell == name]
            matches = matches or [index for index, cell in enumerate(present) if fold(cell) == fold(name)]
            if len(matches) == 1:
                positions[name] = matches[0]
            elif matches:
                problems.append(f"{self.cite(name)}: {file} has {len(matches)} columns called '{name}'. Rename one.")
            elif fold(name) not in map(fold, self.elsewhere):
                hint = suggest(name, (cell[:60] for cell in (*present, *self.elsewhere) if cell))
                problems.append(f"{self.cite(name)}: {file} has no column '{name}'. {hint}")
        if problems:
            raise InputError("\n".join(problems))
        # Some column must be read, to give the rows.
        return positions or {next(filter(None, present)): next(at for at, cell in enumerate(present) if cell)}


def stored_names(present: Sequence[Any], name: str, wanted: Wanted) -> dict[str, Any]:
    """The table's own name for each wanted column."""
    return {to: present[index] for to, index in wanted.locate([str(column) for column in present], name).items()}
