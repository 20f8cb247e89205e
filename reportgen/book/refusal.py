"""An error about particular rows, raised where the files' names are not at hand."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.stats.cells import Ints

EXAMPLES = 5


class RowsRefused(Exception):
    """`read_book` turns this into an `InputError` that quotes the rows."""

    def __init__(
        self, message: str, places: Sequence[int], aliases: Sequence[str], role: str = "data.policies"
    ) -> None:
        super().__init__(message, sorted(places)[:EXAMPLES], aliases, role)
        self.message, self.places, self.aliases, self.role = self.args


def examples_by_slot(slots: Ints, places: Ints) -> Iterator[tuple[int, int, list[int]]]:
    """Each slot, its number of rows, and the places of its first few."""
    for slot in np.unique(slots).tolist():
        own = places[slots == slot]
        yield slot, len(own), np.sort(own)[:EXAMPLES].tolist()
