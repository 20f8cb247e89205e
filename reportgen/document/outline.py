"""Which sections a pack has, and in what order."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from reportgen.blocks import Blocks
from reportgen.checks.base import Check
from reportgen.checks.listing import ValidationFindings, each, listed
from reportgen.document import appendices, data, first_page, history, overview, review, scorecard, signoff
from reportgen.document.paper import Paper
from reportgen.errors import InputError, suggest
from reportgen.spec import PackSpec, Run

_CHECKS = [check for check in listed(ValidationFindings).values() if check.sections]
_APPENDICES = ["factors", "methods", "thresholds", "limitations", "glossary", "regulation"]
_BEFORE_CHECKS = {
    "monitoring": ["scorecard", "history", "data"],
    "validation": ["findings", "scope", "scorecard", "history", "data"],
}
_OF_A_MODEL = {
    "scorecard": scorecard.write,
    "history": history.write,
    "findings": review.findings,
    "scope": review.scope,
    "factors": appendices.factors,
}
_OF_THE_PACK = {
    "data": data.write,
    "decisions": overview.decisions,
    "models": overview.models,
    "signoff": signoff.write,
    **{name: getattr(appendices, name) for name in _APPENDICES[1:]},
}
_OF_A_CHECK = {check.section or check.name: check for check in _CHECKS}
SECTION_NAMES = ("summary", *_OF_A_MODEL, *_OF_A_CHECK, *_OF_THE_PACK)


@dataclass(frozen=True)
class Entry:
    """A section that is yet to be written. `model` is the position of the one that it is about."""

    name: str
    model: int | None
    title: str
    write: Callable[[], Blocks]

    @property
    def is_appendix(self) -> bool:
        """Whether it is lettered, and not numbered."""
        return self.name in _APPENDICES


def refuse_unknown_sections(run: Run[PackSpec]) -> None:
    """The spec cannot check its own names for sections, since each check brings one."""
    named = [(("look", "sections"), name) for name in run.spec.look.sections or ()]
    named += [(("commentary", at, "section"), own.section) for at, own in enumerate(run.spec.commentary)]  # type: ignore[misc]
    for place, name in named:
        if name not in SECTION_NAMES:
            raise InputError(
                f"{run.document.at(*place)}: there is no section '{name}'. {suggest(name, SECTION_NAMES, 40)}"
            )


def _default(kind: str) -> list[str]:
    if kind == "committee":
        return ["decisions", "signoff", "models"]
    own = sorted((check.sections[kind], name) for name, check in _OF_A_CHECK.items() if kind in check.sections)
    return [*_BEFORE_CHECKS[kind], *(name for _, name in own), "signoff", *_APPENDICES]


def _of_check(check: Check[object], paper: Paper, position: int) -> Blocks:
    page = paper.page(position, check.name)
    for found in each(page.m):
        if found.check is check:
            yield from check.write(found.own, found.page(page))


def _entry(name: str, model: int | None, paper: Paper) -> Entry:
    if check := _OF_A_CHECK.get(name):
        return Entry(name, model, paper.say.on(check.name)("title"), partial(_of_check, check, paper, model or 0))
    title = paper.say("sections", name)
    if model is None:
        return Entry(name, model, title, partial(_OF_THE_PACK[name], paper))
    if name == "summary":
        return Entry(name, model, title, partial(first_page.of_one_among_several, paper, model))
    return Entry(name, model, title, partial(_OF_A_MODEL[name], paper.page(model, name)))


def entries(paper: Paper) -> Iterator[Entry]:
    """With several models, each model's sections stay together, after its own first page."""
    default = _default(paper.pack.kind)
    chosen = [name for name in dict.fromkeys(paper.pack.look.sections or default) if name in default]
    models = range(0 if paper.pack.kind == "committee" else len(paper.pack.models))

    def in_turn(names: list[str]) -> Iterator[Entry]:
        return (_entry(name, model, paper) for name in names for model in ([None] if name in _OF_THE_PACK else models))

    own = [name for name in chosen if name not in (*_OF_THE_PACK, *_APPENDICES)]
    if len(models) < 2:
        yield from in_turn(chosen)
        return
    end = chosen.index(own[-1]) if own else 0
    yield from in_turn([name for name in chosen[:end] if name not in own])
    yield from (_entry(name, model, paper) for model in models for name in ("summary", *own))
    yield from in_turn([name for name in chosen[end:] if name not in own])
