"""Each feature's bands, fixed from the reference, and the band of each row."""

import re
from collections import Counter
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from functools import partial
from itertools import pairwise
from typing import Any
from unicodedata import normalize

import numpy as np
import polars as pl

from reportgen.book.condensed import FeatureValues
from reportgen.book.extract.distinct import Positions
from reportgen.spec.data import Feature
from reportgen.stats.banding import QUANTILES, NumberBins
from reportgen.stats.cells import FEWEST_ROWS, showable_starts

MOST_LEVELS = 40
OWN_BAND_SHARE = 0.02
NAMED_SHARE = 0.002
"""A level with less could be one policy's own, however many rows it has."""
MISSING = "Missing"
_WHOLE_NUMBER = re.compile(r"0*(\d+)(?:\.0+)?")
_FLAGS = dict.fromkeys(("no", "n", "false", "f", "0"), "no") | dict.fromkeys(("yes", "y", "true", "t", "1"), "yes")


@dataclass(frozen=True)
class NumberBands:
    bins: NumberBins
    labels: tuple[str, ...]
    reference_rows: float | None
    """None for bands that the spec gives, which have no range to stray from."""

    def assign(self, feature: FeatureValues, unseen: Counter[str]) -> Positions:
        return feature.by_row(self.bins.assign(feature.values))


@dataclass(frozen=True)
class LevelBands:
    """The last two bands hold levels that the reference never had, and missing values."""

    levels: dict[str, int]
    """The band of each level, trimmed and in lower case."""
    labels: tuple[str, ...]
    seen_once: tuple[float, ...] = ()
    """Each band's share in levels of one row, for a feature with many levels."""

    def assign(self, feature: FeatureValues, unseen: Counter[str]) -> Positions:
        new, missing = len(self.labels) - 2, len(self.labels) - 1
        levels = map(_folded, feature.values)
        bands = np.array([missing if level is None else self.levels.get(level, new) for level in levels], np.int64)
        if (is_new := bands == new).any():
            assert feature.positions is not None
            rows = np.bincount(feature.positions, minlength=len(bands))
            for position in np.flatnonzero(is_new & (rows > 0)).tolist():
                unseen[feature.values[position].strip()] += int(rows[position])
        return feature.by_row(bands)


Bands = NumberBands | LevelBands


def _folded(text: str | None) -> str | None:
    """A lone full stop is SAS's missing value. "NA" may be a real level."""
    level = normalize("NFC", (text or "").strip()).lower()
    # One file's 3 is another's 03 or 3.0.
    return None if level in ("", ".") else whole[1] if (whole := _WHOLE_NUMBER.fullmatch(level)) else level


def bands_of(feature: Feature, histogram: pl.DataFrame) -> Bands:
    return _number_bands(feature, histogram) if "low" in histogram else _level_bands(histogram)


def number_label(value: float, largest: float = 0) -> str:
    """Thousands are marked only in a feature that reaches five digits, which years and short codes do not."""
    if value != round(value) or abs(value) >= 1e15:
        return f"{Decimal(f'{value:.6g}'):,f}".replace("-", "−") if 1e-6 < abs(value) < 1e15 else f"{value:.4g}"
    return (f"{value:,.0f}" if max(abs(value), largest) >= 10_000 else f"{value:.0f}").replace("-", "−")


def _rounded_down(value: float, figures: int) -> float:
    exact = Decimal(repr(value))
    return float(exact.quantize(Decimal(1).scaleb(exact.adjusted() - figures + 1), ROUND_FLOOR)) if value else 0.0


def _number_bands(feature: Feature, histogram: pl.DataFrame) -> NumberBands:
    table = histogram.filter(pl.col("low").is_finite(), pl.col("high").is_finite()).sort("low")
    low, high, weight, rows = (table[name].to_numpy().astype(float) for name in ("low", "high", "weight", "rows"))
    whole = bool((low == np.rint(low)).all() and (low == high).all())
    if feature.bands:
        bins = NumberBins((-np.inf, *feature.bands), np.inf)
        return NumberBands(bins, (*_range_labels(bins.points, whole), "", "", MISSING), None)
    bins = NumberBins.of(low, weight, rows)
    if bins.exact and (low == high).all():
        names = (number_label(v) if n >= FEWEST_ROWS else "" for v, n in zip(bins.points, rows, strict=True))
        return NumberBands(bins, (*names, "", "New values", MISSING), float(rows.sum()))
    points = _tidied(bins.points, low, whole)
    bins = NumberBins(points, float(high.max()))
    return NumberBands(
        bins, (*_range_labels(points, whole), "Below the reference", "Above the reference", MISSING), float(rows.sum())
    )


def _tidied(points: tuple[float, ...], values: Any, whole: bool) -> tuple[float, ...]:
    """Cuts with as few digits as leave nearly every value in its band, so that no cut is one policy's own value."""
    for figures in range(3, 12):
        tidy = (points[0], *(_rounded_down(point, figures) for point in points[1:]))
        moved = np.searchsorted(values, points) - np.searchsorted(values, tidy)
        if all(a < b for a, b in pairwise(tidy)) and moved.max() <= len(values) // 200:
            return tuple(float(np.ceil(point)) for point in tidy) if whole else tidy
    return points


def _range_labels(points: tuple[float, ...], whole: bool) -> list[str]:
    if len(points) == 1:
        return ["All values"]
    whole = whole and all(point == round(point) for point in points[1:])

    label = partial(number_label, largest=abs(points[-1]))

    def between(low: float, high: float) -> str:
        if not whole:
            return f"{label(low)} to under {label(high)}"
        return label(low) if high - low == 1 else f"{label(low)} to {label(high - 1)}"

    inner = [between(low, high) for low, high in pairwise(points[1:])]
    return [f"Under {label(points[1])}", *inner, f"{label(points[-1])} and over"]


def _level_bands(histogram: pl.DataFrame) -> LevelBands:
    folded = pl.Series(map(_folded, histogram["key"]), dtype=pl.String)
    is_flag = set(folded.drop_nulls()) <= set(_FLAGS)
    folded = folded.replace(_FLAGS) if is_flag else folded
    spelt = histogram.with_columns(level=folded).drop_nulls("level").sort("weight", "key")
    levels = spelt.group_by("level").agg(pl.col("rows", "weight").sum(), name=pl.col("key").last().str.strip_chars())
    # Runs of digits are padded, so that "Group 2" comes before "Group 10".
    natural = pl.col("level").str.replace_all(r"\d+", "0" * 20 + "${0}").str.replace_all(r"0*(\d{20})", "${1}")
    levels = levels.sort(natural, "level")
    shown, many = pl.col("rows") >= FEWEST_ROWS, levels.height > MOST_LEVELS
    alone = shown & (pl.col("weight") >= OWN_BAND_SHARE * pl.col("weight").sum()) if many else shown
    own, rest = levels.filter(alone), levels.filter(~alone)
    groups = [rest] if rest.height else []
    if many:
        starts = showable_starts(rest["weight"].to_numpy(), rest["rows"].to_numpy(), QUANTILES).tolist()
        groups = [rest[start:stop] for start, stop in pairwise([*starts, rest.height])]
    band = {level: position for position, level in enumerate(own["level"])}
    for position, group in enumerate(groups, own.height):
        band |= dict.fromkeys(group["level"], position)
    band |= {spelling: band[flag] for spelling, flag in _FLAGS.items() if is_flag and flag in band}
    least = NAMED_SHARE * float(levels["weight"].sum())
    names = [_group_label(group, at, least) if many else "Rare levels" for at, group in enumerate(groups, 1)]
    seen_once = (group.select(pl.col("weight").filter(rows=1).sum() / pl.sum("weight")).item() for group in groups)
    return LevelBands(
        band, (*own["name"], *names, "New levels", MISSING), (*[0.0] * own.height, *seen_once, 0.0, 0.0) if many else ()
    )


def _group_label(group: pl.DataFrame, position: int, least_weight: float) -> str:
    """A rare level could point to a policy, so only the start of its name is given."""
    ends = [
        name if rows >= FEWEST_ROWS and weight >= least_weight else f"{name[: min(len(name) // 2, 4)]}…"
        for name, rows, weight in group[[0, -1]].select("name", "rows", "weight").rows()
    ]
    span = " to ".join(ends) if ends[0] != ends[1] else f"Group {position}: {ends[0]}"
    return f"{span} ({group.height:,} levels)" if group.height > 1 else span
