"""A rating table's numeric bands, as people write them."""

import re
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.stats.cells import Floats

_NUMBER = r"[£€$]?(-?(?:\d[\d,.]*k?|inf))"
_FORMS = {
    "N": "[=]",
    "(?:under|below|less than|<) ?N": "<)",
    "(?:up to|to|<=|≤) ?N": "<]",
    "N (?:and|or|&) (?:under|below|less|younger)": "<]",
    "(?:over|above|more than|>) ?N": "(>",
    "(?:from|>=|≥) ?N": "[>",
    r"N ?(?:\+|plus|(?:and|or|&) (?:over|above|more|older|up))": "[>",
    "N ?(?:to under|to <|- ?<) ?N": "[)",
    r"(?:over|>) ?N ?(?:up to|to|-) ?N": "(]",
    r"(?:from )?N ?(?:to|-|\.\.) ?N": "[]",
}
_INTERVAL = re.compile(r"([\[(]) ?([^,;]+?) ?[,;] ?([^,;]+?) ?([\])])")


class Range(NamedTuple):
    """Each end is in the range or not. A loose one, as in `5-10`, gives up an end that another has too."""

    low: float
    high: float
    has_low: bool
    has_high: bool
    is_loose: bool = False

    def holds(self, values: Floats) -> NDArray[np.bool_]:
        """Whether each value lies in it."""
        above = values >= self.low if self.has_low else values > self.low
        return above & (values <= self.high if self.has_high else values < self.high)


def _number(text: str, has_decimal_comma: bool) -> float:
    digits, scale = text.removesuffix("k"), 1000 if text.endswith("k") else 1
    thousands = r"\." if has_decimal_comma else ","
    if re.match(rf"-?[1-9]\d{{0,2}}({thousands}\d{{3}})+(?!\d)", digits):
        digits = re.sub(thousands, "", digits)
    return float(digits.replace(",", ".")) * scale


def read_range(level: str, *, has_decimal_comma: bool) -> Range | None:
    """The numbers that a level in lower case stands for, if any."""
    text = re.sub("[–—−]", "-", level)
    try:
        if interval := _INTERVAL.fullmatch(text):
            return Range(float(interval[2]), float(interval[3]), interval[1] == "[", interval[4] == "]")
        for form, shape in _FORMS.items():
            if found := re.fullmatch(form.replace("N", _NUMBER), text):
                ends = [_number(end, has_decimal_comma) for end in found.groups()]
                low, high = -inf if shape[0] == "<" else ends[0], inf if shape[-1] == ">" else ends[-1]
                return Range(low, high, shape[0] != "(", shape[-1] != ")", shape == "[]" and low < high)
    except ValueError:
        pass
    return None


def without_shared_ends(ranges: Mapping[str, Range]) -> dict[str, Range]:
    """In `0-5` and `5-10`, 5 belongs to the band that it begins. Beside `Up to 0`, each band keeps its top."""
    starts = {own.low for own in ranges.values() if own.has_low}
    firm_tops = {own.high for own in ranges.values() if own.has_high and not own.is_loose}
    tops = {own.high for own in ranges.values() if own.has_high}
    loose_starts = {own.low for own in ranges.values() if own.is_loose}
    keeps_tops = any(own.low == -inf and own.has_high and own.high in loose_starts for own in ranges.values())

    def settled(own: Range) -> Range:
        if keeps_tops:
            return (
                own._replace(has_low=own.low not in tops) if own.is_loose or (own.high == inf and own.has_low) else own
            )
        return own._replace(has_low=own.low not in firm_tops, has_high=own.high not in starts) if own.is_loose else own

    return {level: settled(own) for level, own in ranges.items()}
