"""Looks policy rows up in a second table, at a cost that does not grow with that table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.book.extract.fields import Field
from reportgen.book.extract.reader import Extract
from reportgen.stats.cells import Ints

_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")
_PADDED = r"^0\d+$"


def _unpadded(key: pl.Series) -> pl.Series:
    return key.str.strip_chars_start("0") if key.dtype == pl.String and key.str.starts_with("0").any() else key


def key_hashes(rows: pl.DataFrame, names: Sequence[str]) -> NDArray[np.uint64]:
    """Equal for keys that differ only in leading zeros, which a spreadsheet drops. Only for use in this process."""
    return pl.DataFrame([_unpadded(rows[name]) for name in names]).hash_rows().to_numpy()


def alike_rows(keys: pl.DataFrame) -> Ints | None:
    """A number shared by the rows that have the same keys, and -1 for a row that stands alone. None if all do.

    Sorting hashes takes a third of the time of a Polars window, and a tenth where no two rows are alike.
    """
    for seed in count():
        hashes = keys.hash_rows(seed).to_numpy()
        if np.diff(np.sort(hashes)).all():
            return None
        order = np.argsort(hashes)
        follows = np.append(False, np.diff(hashes[order]) == 0)
        later, earlier = order[follows], order[np.flatnonzero(follows) - 1]
        if keys[later].equals(keys[earlier]):
            break
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.where(follows | np.append(follows[1:], False), np.cumsum(~follows) - 1, -1)
    return numbers


def padded_keys(rows: pl.DataFrame) -> frozenset[str]:
    """The key columns in which some value has a leading zero."""
    keys = [name for name, dtype in rows.schema.items() if name[0] in "kj" and dtype == pl.String]
    return frozenset(name for name in keys if rows[name].str.contains(_PADDED).any())


def dated_keys(*extracts: Extract) -> dict[str, Field]:
    """The first extract's keys that any of them holds as dates, since each file may spell a date its own way."""
    fields = extracts[0].fields
    dated = {alias for extract in extracts for alias, field in extract.fields.items() if field.kind == "date"}
    return {
        alias: replace(fields[alias], kind="date") for alias in fields if alias in dated and fields[alias].kind == "key"
    }


@dataclass(frozen=True)
class KeyIndex:
    """A table, and its keys. A Polars join would hash the whole table again for every batch."""

    table: pl.DataFrame
    names: tuple[str, ...]
    strict: frozenset[str] = frozenset()
    """Keys whose leading zeros both files have kept, and which must therefore agree in them."""

    @cached_property
    def _hashed(self) -> tuple[NDArray[np.uint64], Ints, NDArray[np.bool_]]:
        """The table's hashes in order, the entry of each, and whether any begins with each run of bits."""
        hashes = key_hashes(self.table, self.names)
        entries, begins = np.argsort(hashes), np.zeros(1 << 64 - self._shift, bool)
        hashes = hashes[entries]
        begins[hashes >> self._shift] = True
        return hashes, entries, begins

    @property
    def _shift(self) -> int:
        return 64 - (16 * self.table.height + 1).bit_length()

    def __getstate__(self) -> dict[str, Any]:
        """Polars does not promise another process the same hashes, so each works out its own."""
        return {name: value for name, value in vars(self).items() if name != "_hashed"}

    def candidates(self, rows: pl.DataFrame) -> tuple[Ints, Ints, Ints]:
        """The rows that may have entries; where each one's run of them starts in the index, and its length."""
        (known, _, begins), hashes = self._hashed, key_hashes(rows, self.names)
        # Most policies have no claim. A search is several times quicker when the values sought are in order.
        chosen = np.flatnonzero(begins.take((hashes >> self._shift).view(np.int64)))
        chosen = chosen[np.argsort(hashes[chosen])]
        first, last = (np.searchsorted(known, hashes[chosen], side) for side in _SIDES)
        return chosen, first, last - first

    def pairs(self, rows: pl.DataFrame, chosen: Ints, first: Ints, lengths: Ints) -> pl.DataFrame:
        """Each `row` with each `entry` of the table that has its key; `exact` where the leading zeros agree."""
        row = np.repeat(chosen, lengths)
        entry = self._hashed[1][np.arange(len(row)) + np.repeat(first - np.cumsum(lengths) + lengths, lengths)]
        ours, theirs = rows.select(self.names)[row], self.table.select(self.names)[entry]
        exact = alike = pl.Series(np.ones(len(row), bool))
        for name in self.names:
            same = ours[name] == theirs[name]
            exact = exact & same
            is_exact = name in self.strict or same.all()
            alike = alike & (same if is_exact else _unpadded(ours[name]) == _unpadded(theirs[name]))
        return pl.DataFrame({"row": row, "entry": entry, "exact": exact}).filter(alike)


def preferring(pairs: pl.DataFrame, better: pl.Expr, within: str) -> pl.DataFrame:
    """In each group, the pairs that are `better`, or all of them if none is."""
    is_better = pairs.select(better).to_series()
    if is_better.all():
        return pairs
    return pairs.filter(is_better | ~pairs[within].is_in(pairs[within].filter(is_better).implode()))
