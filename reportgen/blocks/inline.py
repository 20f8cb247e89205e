"""Marks within a text. They are control characters, which are taken out of users' text, so it cannot forge one."""

import re
from typing import NamedTuple

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MARK = re.compile("\x01(\\w+)\x02([^\x01-\x03]*)\x03")


class Marked(str):
    """Text whose marks are meant."""


class Run(NamedTuple):
    """A stretch of text in one style: `plain`, `bold`, `hash`, `status` or `link`."""

    style: str
    text: str
    target: str = ""
    """The status, or the anchor that a link leads to."""


def without_controls(text: str) -> str:
    """With a space for each character that no format can carry."""
    return _CONTROLS.sub(" ", text)


def marked(text: str, style: str) -> Marked:
    """The text, set in a style. For `status` it is the status, and for `link` the name of what is referred to."""
    return Marked(f"\x01{style}\x02{without_controls(str(text))}\x03")


def runs(text: str) -> list[Run]:
    """The text, split at its marks."""
    parts = _MARK.split(text)
    pairs = zip(["plain", *(style for own in parts[1::3] for style in (own, "plain"))], _texts(parts), strict=True)
    return [Run(style, without_controls(own)) for style, own in pairs if own]


def _texts(parts: list[str]) -> list[str]:
    return [part for position, part in enumerate(parts) if position % 3 != 1]
