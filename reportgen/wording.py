"""Plain sentences from the macros in templates/wording."""

import re
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reportgen.figures import FILTERS

TEMPLATES = Path(str(files("reportgen.templates")))
ITEM = "\x1e"
"""Begins each item of a list. Unlike a line break, it cannot come from a user's own text."""


@cache
def _environment() -> Environment:
    environment = Environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, auto_reload=False)
    environment.filters |= FILTERS
    environment.globals["item"] = ITEM
    return environment


def words(name: str, *arguments: Any) -> str:
    """`name` is a file and a macro in it, such as `monitoring.headline`."""
    file, macro = name.split(".")
    text = getattr(_environment().get_template(f"wording/{file}.j2").module, macro)(*arguments)
    return re.sub(r"[ \t\r\n]+", " ", str(text)).strip(" ")


def lines(name: str, *arguments: Any) -> list[str]:
    return [text for part in words(name, *arguments).split(ITEM) if (text := part.strip())]
