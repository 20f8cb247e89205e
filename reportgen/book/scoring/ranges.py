"""The numeric bands of a rating table, as people write them."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date
from math import inf, isinf
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from reportgen.book.extract.numbers import Decimal
from reportgen.stats.banding import NOISE
from reportgen.stats.cells import Floats

EPOCH = date(1970, 1, 1)
_MOST_NOISE = 0.001
"""The most that is allowed for rounding, so that an amount that is a penny short of a band stays outside it."""
_SCALES = {"": 1.0, "k": 1e3, "m": 1e6, "mn": 1e6, "bn": 1e9}
_SYMBOLS = str.maketrans({"–": "-", "—": "-", "−": "-", "≤": "<=", "≥": ">=", "∞": "inf"})
_UNIT = re.compile(r"(?<=[\dk+]) ?(year|yr|month|week|day|mile|km|cc|kw|hp|bhp|kg|tonne|point|seat)s?( old)?\b")
_CURRENCY = re.compile(r"[£€$]")
_VARIABLE = r"[a-z_][a-z_ ]*?"
_DATE = r"\d{4}-\d\d-\d\d"
_END = rf"({_DATE}|[-+]?(?:inf(?:inity)?|\.?\d(?:[\d,.]| (?=\d{{3}}))*(?:e[-+]?\d+)?(?: ?(?:k|mn?|bn)\b)?))"
_ABOVE, _FROM = "(?:over|above|more than|greater than|after|>) ?N", "(?:from|at least|>=) ?N"
_BELOW, _UP_TO = "(?:under|below|less than|before|<) ?N", "(?:up to|to|at most|<=) ?N"
_JOIN = rf" ?(?:,|and|&|but|to|-)? ?(?:{_VARIABLE} ?(?=<))?"
_FORMS = {
    "=? ?N": "[=]",
    _BELOW: "<)",
    f"{_UP_TO}|N (?:and|or|&) (?:under|below|less|fewer|younger|earlier)": "<]",
    f"{_ABOVE}|N ?< ?{_VARIABLE}": "(>",
    rf"{_FROM}|N ?(?:\+|plus|(?:and|or|&) (?:over|above|more|older|up|later))|N ?<= ?{_VARIABLE}": "[>",
    r"(?:from )?N ?(?:to|-|\.\.) ?N": "[-]",
    f"(?:{_FROM}|N){_JOIN}{_BELOW}|N ?<= ?{_VARIABLE} ?< ?N": "[)",
    f"{_FROM}{_JOIN}{_UP_TO}|N ?<= ?{_VARIABLE} ?<= ?N": "[]",
    f"{_ABOVE}{_JOIN}{_BELOW}|N ?< ?{_VARIABLE} ?< ?N": "()",
    f"{_ABOVE}(?:{_JOIN}{_UP_TO}| ?- ?N)|N ?< ?{_VARIABLE} ?<= ?N": "(]",
}
"""Each way to write a band, with N for a number, and its shape.

A square bracket takes its end in, a round one leaves it out, and `<` or `>` has no end. `[-]` is a loose range.
"""
_NUMBER_SHAPES = {
    "point": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[, ]\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d+)?"),
    "comma": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:[. ]\d{3})+|\d*)(?:,\d+)?(?:e[-+]?\d+)?"),
}


@dataclass(frozen=True)
class NumberRange:
    """The numbers between two ends. Dates are numbers of days since 1970."""

    low: float
    high: float
    includes_low: bool = True
    includes_high: bool = True
    is_loose: bool = False
    """Whether it was written as `5-10`, and so gives up an end that another band has too."""
    is_date: bool = False

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        """Return whether each value lies in it. A 32-bit 0.7, which is 0.69999999, counts as 0.7."""
        low_noise, high_noise = (min(NOISE * abs(end) + 1e-12, _MOST_NOISE) for end in (self.low, self.high))
        above = values >= self.low - low_noise if self.includes_low else values > self.low + low_noise
        below = values <= self.high + high_noise if self.includes_high else values < self.high - high_noise
        return above & below


@dataclass(frozen=True)
class _Notation:
    """How the bands of one input write their numbers."""

    decimal: Decimal
    has_millions: bool
    """Whether `m` is a million, as it is beside money or thousands. Elsewhere it could be metres or months."""

    def number(self, text: str) -> float:
        """Return the value of one end, or raise ValueError."""
        if re.fullmatch(_DATE, text):
            return (date.fromisoformat(text) - EPOCH).days
        if "inf" in text:
            return float(text)
        digits = text.rstrip("kmnb ")
        suffix = text.removeprefix(digits).strip()
        if suffix not in _SCALES or (suffix == "m" and not self.has_millions):
            raise ValueError(text)
        if self.decimal == "comma" and _NUMBER_SHAPES["comma"].fullmatch(digits):
            digits = digits.replace(".", "").replace(",", ".")
        elif not _NUMBER_SHAPES["point"].fullmatch(digits):
            raise ValueError(text)
        return round(float(re.sub("[, ]", "", digits)) * _SCALES[suffix], 12)

    def range(self, shape: str, ends: list[str]) -> NumberRange | None:
        """Return the range of that shape, or None if its ends are no numbers or are in the wrong order."""
        try:
            numbers = [self.number(end) for end in ends]
        except ValueError:
            return None
        low = -inf if shape[0] == "<" else numbers[0]
        high = inf if shape[-1] == ">" else numbers[-1]
        if low > high or (low == high and isinf(low)):
            return None
        is_date = any(re.fullmatch(_DATE, end) for end in ends)
        return NumberRange(
            low,
            high,
            includes_low=shape[0] != "(",
            includes_high=shape[-1] != ")",
            is_loose=shape == "[-]" and low < high,
            is_date=is_date,
        )


def read_ranges(texts: Iterable[str], decimal: Decimal) -> dict[str, NumberRange]:
    """Return the range of each of one input's levels that is a number or a band. The others are left out."""
    plain = {text: " ".join(normalize("NFKC", text).lower().translate(_SYMBOLS).split()) for text in texts}
    plain = {text: level for text, level in plain.items() if re.search(r"\d", level) and len(level) < 100}
    units = {unit.replace("yr", "year") for level in plain.values() for unit, _ in _UNIT.findall(level)}
    notation = _Notation(decimal, any(re.search(r"[£€$]|\d ?k\b", level) for level in plain.values()))
    readings = {}
    for text, level in plain.items():
        # With two units, such as months and years, nothing says which the extract uses.
        bare = _CURRENCY.sub("", _UNIT.sub("", level) if len(units) == 1 else level)
        if candidates := _readings(" ".join(bare.split()), notation):
            readings[text] = candidates
    tops = {candidates[0].high for candidates in readings.values()}
    return {
        text: next((band for band in candidates if tops & {band.low, band.low - 1}), candidates[0])
        for text, candidates in readings.items()
    }


def _readings(level: str, notation: _Notation) -> list[NumberRange]:
    """Return the ranges that a level may mean, the likelier first.

    `5-10k` is 5,000 to 10,000, unless only another band's ending at 5 or 4 shows that it begins at 5.
    """
    if interval := re.fullmatch(r"([\[\](])(.+)([\[\])])", level):
        return _interval(interval[1], interval[2], interval[3], notation)
    level = re.sub(rf"^{_VARIABLE} ?(?=[<>=])", "", level)
    for form, shape in _FORMS.items():
        if match := re.fullmatch(form.replace("N", _END), level):
            ends = [end for end in match.groups() if end]
            scale = re.search(r"(k|mn?|bn)$", ends[-1])
            scaled = [[ends[0] + scale[0], ends[-1]]] if scale and ends[0][-1].isdigit() else []
            return [band for spelt in (*scaled, ends) if (band := notation.range(shape, spelt))]
    return []


def _interval(opening: str, inside: str, closing: str, notation: _Notation) -> list[NumberRange]:
    """Read `[17, 25)` or `[17;25[`. Of several commas, exactly one must part two numbers."""
    shape = ("[" if opening == "[" else "(") + ("]" if closing == "]" else ")")
    separator = next((mark for mark in (";", ", ") if mark in inside), ",")
    splits = ([inside[: cut.start()].strip(), inside[cut.end() :].strip()] for cut in re.finditer(separator, inside))
    bands = [band for ends in splits if (band := notation.range(shape, ends))]
    return bands if len(bands) == 1 else []


def without_shared_ends(ranges: Mapping[str, NumberRange]) -> dict[str, NumberRange]:
    """Give each end that two bands share to one of them.

    In `0-5` and `5-10`, 5 belongs to the band that it begins. Beside `Up to 0`, each band keeps its top instead.
    """
    bands: Collection[NumberRange] = ranges.values()
    starts = {band.low for band in bands if band.includes_low}
    tops = {band.high for band in bands if band.includes_high}
    firm_tops = {band.high for band in bands if band.includes_high and not band.is_loose}
    loose_starts = {band.low for band in bands if band.is_loose}
    keeps_tops = any(band.low == -inf and band.includes_high and band.high in loose_starts for band in bands)

    def settled(band: NumberRange) -> NumberRange:
        if keeps_tops and (band.is_loose or (band.high == inf and band.includes_low)):
            return replace(band, includes_low=band.low not in tops)
        if band.is_loose:
            return replace(band, includes_low=band.low not in firm_tops, includes_high=band.high not in starts)
        return band

    return {text: settled(band) for text, band in ranges.items()}
