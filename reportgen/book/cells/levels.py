"""The bands of a category."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import polars as pl

from reportgen.book.cells.batches import FeatureValues
from reportgen.book.extract.distinct import Positions
from reportgen.stats.banding import QUANTILES
from reportgen.stats.cells import FEWEST_ROWS, showable_starts

MOST_LEVELS = 40
OWN_BAND_SHARE = 0.02
NAMED_SHARE = 0.002
"""A level with less could be one policyholder's own, however many policies it has."""
RISK_GROUPS = 20
MISSING = "Missing"
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_SPELLINGS = ((("no", "n"), ("yes", "y")), (("false", "f"), ("true", "t")), (("0",), ("1",)))
_FLAGS = {word: flag for pair in _SPELLINGS for flag, words in zip(("no", "yes"), pair, strict=True) for word in words}
_LETTERS = {"n", "y", "f", "t"}


@dataclass(frozen=True)
class LevelBands:
    """The last two bands hold levels that the reference never had, and missing values."""

    levels: dict[str, int]
    """The band of each level, trimmed and in lower case."""
    labels: tuple[str, ...]
    seen_once: tuple[float, ...] = ()
    """Each band's share in levels of one policy, for a feature with many levels."""
    unnamed: dict[str, int] = field(default_factory=dict)
    """The band of each level that is too rare to name, by its digest, since a baseline stores all this."""

    def assign(self, feature: FeatureValues, unseen: Counter[str]) -> Positions:
        """Each row's band. The rows of new levels are added to `unseen`."""
        bands = np.array([self._band(_folded(value)) for value in feature.values], np.int64)
        if (is_new := bands == len(self.labels) - 2).any():
            assert feature.positions is not None
            rows = np.bincount(feature.positions, minlength=len(bands))
            for position in np.flatnonzero(is_new & (rows > 0)).tolist():
                unseen[" ".join(feature.values[position].split())] += int(rows[position])
        return feature.by_row(bands)

    @cached_property
    def _known(self) -> dict[str | None, int]:
        # A stored baseline's levels may have been folded less far.
        return {_folded(level): band for level, band in self.levels.items()} | {None: len(self.labels) - 1}

    def _band(self, level: str | None) -> int:
        if level in self._known:
            return self._known[level]
        return self.unnamed.get(_digest(level or ""), len(self.labels) - 2)


def _folded(text: str | None) -> str | None:
    """A lone full stop is SAS's missing value. "NA" may be a real level."""
    level = normalize("NFKC", text or "").strip().lower()
    # One file's 3 is another's 03 or 3.0.
    return None if level in ("", ".") else whole[1] if (whole := _WHOLE_NUMBER.fullmatch(level)) else level


def _digest(level: str) -> str:
    return sha256(level.encode()).hexdigest()[:14]


def _flags(levels: set[str]) -> dict[str, str]:
    """What each spelling means, if the levels are a yes and a no. Among T, F and N, the N has no Y, so is a code."""
    used = [[levels.intersection(words) for words in pair] for pair in _SPELLINGS]
    used = [pair for pair in used if any(pair)]
    if not levels <= set(_FLAGS) or (len(used) > 1 and not all(map(all, used))):
        return {}
    # Beside T and F, a later N is a new code, and not another way to write F.
    spelt = {word for pair in _SPELLINGS if levels.intersection(pair[0] + pair[1]) for word in pair[0] + pair[1]}
    foreign = _LETTERS - spelt if levels & _LETTERS else set()
    return {word: flag for word, flag in _FLAGS.items() if word not in foreign}


def level_bands(histogram: pl.DataFrame) -> LevelBands:
    """A band for each level that has enough policies and, among many levels, enough exposure. The rest are grouped."""
    folded = pl.Series(map(_folded, histogram["key"]), dtype=pl.String)
    flags = _flags(set(folded.drop_nulls()))
    spelt = histogram.with_columns(level=folded.replace(flags)).drop_nulls("level").sort("weight", "key")
    sums = pl.col("policies", "weight", "risk", "scored").sum()
    levels = spelt.group_by("level").agg(sums, name=pl.col("key").last().str.strip_chars())
    # Runs of digits are padded, so that "Group 2" comes before "Group 10".
    natural = pl.col("level").str.replace_all(r"\d+", "0" * 20 + "${0}").str.replace_all(r"0*(\d{20})", "${1}")
    share, many = pl.col("weight") / pl.sum("weight"), levels.height > MOST_LEVELS
    named = (pl.col("policies") >= FEWEST_ROWS) & (share >= NAMED_SHARE * many)
    levels = levels.sort(natural, "level").with_columns(named=named, alone=named & (share >= OWN_BAND_SHARE * many))
    alone, rest = levels.filter("alone"), levels.filter(~pl.col("alone"))
    groups = _groups(rest) if many else [("Rare levels", rest)] * bool(rest.height)
    band = {level: position for position, level in enumerate(alone["level"])}
    unnamed: dict[str, int] = {}
    for position, (_, group) in enumerate(groups, alone.height):
        is_told = pl.col("named") | bool(flags)
        band |= dict.fromkeys(group.filter(is_told)["level"], position)
        unnamed |= dict.fromkeys(map(_digest, group.filter(~is_told)["level"]), position)
    band |= {spelling: band[flag] for spelling, flag in flags.items() if flag in band}
    once = pl.col("weight").filter(pl.col("policies") < 1.001).sum() / pl.sum("weight")
    seen_once = (*[0.0] * alone.height, *(group.select(once).item() for _, group in groups), 0.0, 0.0) if many else ()
    labels = (*alone["name"], *(label for label, _ in groups), "New levels", MISSING)
    # In the order of their digests, which tells nothing of the names.
    return LevelBands(band, labels, seen_once, dict(sorted(unnamed.items())))


def _groups(levels: pl.DataFrame) -> list[tuple[str, pl.DataFrame]]:
    """Small levels in groups of like predicted risk, each with its label.

    Levels of a policy or two stay in order of name. Their risk is mostly chance, and the outer groups would gather
    the rarest of them, to be outgrown in any later period.
    """
    by_risk = levels["policies"].sum() >= FEWEST_ROWS * levels.height
    if by_risk:
        digests = pl.Series(map(_digest, levels["level"]), dtype=pl.String)
        levels = levels.sort(pl.col("risk") // pl.col("scored").clip(1), digests)
    count = RISK_GROUPS if by_risk else QUANTILES
    starts = showable_starts(levels["weight"].to_numpy(), levels["policies"].to_numpy(), count).tolist()
    groups = [levels[start:stop] for start, stop in pairwise([*starts, levels.height])]
    return [(_label(group, position, by_risk), group) for position, group in enumerate(groups, 1)]


def _label(group: pl.DataFrame, position: int, by_risk: bool) -> str:
    """With the names of its largest levels, or of its first and last, as far as they may be shown."""
    named = group.filter("named")
    if by_risk:
        title, names = f"Risk group {position}", named.sort("weight", "level", descending=[True, False])["name"][:2]
        span = ", ".join(names) + "…" * (0 < len(names) < group.height)
    else:
        # The opening letter is shared by many levels, and is all that is given of a rare one.
        ends = [name if is_named else f"{name[:1]}…" for name, is_named in group[[0, -1]]["name", "named"].rows()]
        title, span = f"Group {position}", " to ".join(dict.fromkeys(ends))
    return title + f": {span}" * bool(span) + f" ({group.height:,} levels)" * (group.height > 1)
