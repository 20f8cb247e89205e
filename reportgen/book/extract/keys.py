"""Looks policy rows up in a second table, at a cost that does not grow with that table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.book.extract.fields import Field
from reportgen.book.extract.reader import Extract
from reportgen.stats.cells import Ints

_PADDED = r"^0\d+$"


def _unpadded(name: str, dtype: pl.DataType) -> pl.Expr:
    return pl.col(name).str.strip_chars_start("0") if dtype == pl.String else pl.col(name)


def key_hashes(rows: pl.DataFrame, names: Sequence[str]) -> NDArray[np.uint64]:
    """Equal for keys that differ only in leading zeros, which a spreadsheet drops. Only for use in this process."""
    return rows.select(_unpadded(name, rows.schema[name]) for name in names).hash_rows().to_numpy()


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
    table: pl.DataFrame
    names: tuple[str, ...]
    strict: frozenset[str]
    """Keys whose leading zeros both files have kept, and which must therefore agree in them."""

    @classmethod
    def of(cls, table: pl.DataFrame, names: Sequence[str], padded_in_policies: frozenset[str]) -> "KeyIndex":
        return cls(table, tuple(names), padded_in_policies & padded_keys(table))

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.uint64], Ints]:
        """The table's hashes in order, and the entry of each."""
        hashes = key_hashes(self.table, self.names)
        entries = np.argsort(hashes, kind="stable")
        return hashes[entries], entries

    def __getstate__(self) -> dict[str, Any]:
        """Polars does not promise another process the same hashes, so each works out its own."""
        return {name: value for name, value in vars(self).items() if name != "_sorted"}

    def candidates(self, rows: pl.DataFrame) -> tuple[Ints, Ints]:
        """For each row, where its run of candidates starts in the index, and its length."""
        hashes = key_hashes(rows, self.names)
        order = np.argsort(hashes)
        first, last = np.empty((2, len(hashes)), np.int64)
        # A binary search is several times quicker when the values sought are in order too.
        first[order] = np.searchsorted(self._sorted[0], hashes[order], "left")
        last[order] = np.searchsorted(self._sorted[0], hashes[order], "right")
        return first, last - first

    def pairs(self, rows: pl.DataFrame, first: Ints, lengths: Ints) -> pl.DataFrame:
        """Each `row` with each `entry` of the table that has its key; `exact` where the leading zeros agree."""
        row = np.repeat(np.arange(rows.height), lengths)
        entry = self._sorted[1][np.arange(len(row)) + np.repeat(first - np.cumsum(lengths) + lengths, lengths)]
        ours, theirs = rows.select(self.names)[row], self.table.select(self.names)[entry]
        exact = alike = pl.Series(np.ones(len(row), bool))
        for name in self.names:
            same, bare = ours[name] == theirs[name], _unpadded(name, ours.schema[name])
            exact = exact & same
            alike = alike & (same if name in self.strict else ours.select(bare)[name] == theirs.select(bare)[name])
        return pl.DataFrame({"row": row, "entry": entry, "exact": exact}).filter(alike)


def preferring(pairs: pl.DataFrame, better: pl.Expr, within: str) -> pl.DataFrame:
    """In each group, the pairs that are `better`, or all of them if none is."""
    return pairs.filter(better | ~better.any().over(within))
