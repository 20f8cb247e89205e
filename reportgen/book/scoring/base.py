"""What every kind of model file has in common."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, Protocol
from unicodedata import normalize

import polars as pl

from reportgen.errors import InputError
from reportgen.stats.cells import Floats

Link = Literal["identity", "log", "logit"]
Reading = Literal["number", "category"]
_WHOLE_NUMBER = re.compile(r"(-?)0*(\d+)(?:\.0+)?")


@dataclass(frozen=True)
class Scores:
    """A batch's predictions."""

    values: Floats
    unknown: Mapping[tuple[str, ...], pl.Series]
    """By input, or crossed inputs, the rows whose value the model does not know. Their predictions mean nothing."""


Columns = Mapping[tuple[str, Reading], pl.Series]
"""A batch's values, by input and by how they were read."""


class Scorer(Protocol):
    """A model that has been read. It can be shared by threads, and sent to a Spark partition."""

    @property
    def kind(self) -> str:
        """What the pack calls its format."""

    @property
    def wanted(self) -> Sequence[tuple[str, Reading]]:
        """Each input, and how it must be read."""

    @property
    def notes(self) -> Sequence[tuple[str, str]]:
        """How it was read, where the file left that open: a key of wording/scoring.yaml, and its subject."""

    def score(self, columns: Columns) -> Scores:
        """Each row's prediction."""


def level_key(text: str) -> str:
    """The same for a level however it is typed: `North ` and `north`, or 3, 03 and 3.0."""
    level = " ".join(normalize("NFKC", text).lower().split())
    return whole[1] + whole[2] if (whole := _WHOLE_NUMBER.fullmatch(level)) else level


def codes_of(values: pl.Series, levels: Sequence[str]) -> pl.Series:
    """Each value's position among the levels, or null. An exact match comes before one that is typed otherwise."""
    exact, keys = {level: at for at, level in enumerate(levels)}, dict[str, int | None]()
    for level, at in exact.items():
        keys[level_key(level)] = None if level_key(level) in keys else at
    distinct = values.unique().drop_nulls()
    codes = pl.Series([exact.get(text, keys.get(level_key(text))) for text in distinct], dtype=pl.Int64)
    return values.replace_strict(distinct, codes, default=None, return_dtype=pl.Int64)


def is_blank(values: pl.Series) -> pl.Series:
    """Of text."""
    return (values.str.strip_chars() == "").fill_null(True)


@contextmanager
def as_input_error(what: str, remedy: str) -> Iterator[None]:
    """Each library has errors of its own, with no base but `Exception`."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        cause = re.sub(r"^\[[\d:]+\] \S+ ", "", str(error).strip().partition("\n")[0])[:200]
        raise InputError(f"{what} ({cause}). {remedy}") from None
