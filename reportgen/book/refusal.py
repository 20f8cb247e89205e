"""An error about particular rows, raised where the files' names are not at hand."""

from collections.abc import Sequence

EXAMPLES = 5


class RowsRefused(Exception):
    """`read_book` turns this into an `InputError` that quotes the rows."""

    def __init__(
        self, message: str, places: Sequence[int], aliases: Sequence[str], role: str = "data.policies"
    ) -> None:
        super().__init__(message, sorted(places)[:EXAMPLES], aliases, role)
        self.message, self.places, self.aliases, self.role = self.args
