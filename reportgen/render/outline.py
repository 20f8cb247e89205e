"""Which sections a pack has, and in what order."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import yaml

from reportgen.results.pack import CommitteeResults, Results
from reportgen.wording import TEMPLATES


@dataclass(frozen=True)
class Entry:
    name: str
    title: str
    is_appendix: bool
    model: int | None
    """The position of the model that it is about."""


@cache
def _outline() -> dict[str, Any]:
    return yaml.safe_load((TEMPLATES / "outline.yaml").read_text("utf-8"))


def entries(results: Results) -> Iterator[Entry]:
    """With several models, each model's sections stay together, after its own first page."""
    sections, default = _outline()["sections"], _outline()["kinds"][results.kind]
    chosen = [name for name in dict.fromkeys(results.look.sections or default) if name in default]
    count = 0 if isinstance(results, CommitteeResults) else len(results.models)

    def entry(name: str, model: int | None) -> Entry:
        return Entry(name, sections[name]["title"], sections[name].get("appendix", False), model)

    def each(names: list[str]) -> Iterator[Entry]:
        for name in names:
            yield from (entry(name, model) for model in (range(count) if sections[name].get("per_model") else [None]))

    own = [name for name in chosen if sections[name].get("per_model") and not sections[name].get("appendix")]
    if count < 2:
        yield from each(chosen)
        return
    end = chosen.index(own[-1]) if own else 0
    yield from each([name for name in chosen[:end] if name not in own])
    for model in range(count):
        yield from (entry(name, model) for name in ("summary", *own))
    yield from each([name for name in chosen[end:] if name not in own])
