"""Fills the templates. The result still has a placeholder for each chart."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from reportgen.render.commentary import markdown
from reportgen.render.exhibits import Chart, Exhibits, declared, enter, name_section, with_references
from reportgen.render.house import House
from reportgen.render.outline import Entry, entries
from reportgen.render.sandbox import templates_from
from reportgen.render.standing import opening_comments, overview, remarks, standing
from reportgen.render.tables import Table
from reportgen.results.pack import CommitteeResults, Results
from reportgen.results.provenance import Provenance
from reportgen.results.summary import Comment
from reportgen.wording import words


@dataclass(frozen=True)
class Section:
    name: str
    anchor: str
    number: str
    title: str
    model: str | None
    is_appendix: bool
    body: Markup
    comments: Sequence[Comment]


@dataclass(frozen=True)
class Document:
    pages: dict[str, str]
    """By medium: "screen" and "print"."""
    tables: Sequence[Table]
    charts: Sequence[Chart]
    statuses: dict[str, str]


def compose(results: Results, house: House, provenance: Provenance | None) -> Document:
    exhibits, origin = Exhibits(results.currency), provenance.rendered_from if provenance else None
    opening = opening_comments(results)
    context: dict[str, Any] = {
        "pack": results,
        "summaries": results.summaries(),
        "exhibits": exhibits,
        "logo": house.logo,
        "regulations": house.regulations(),
        "provenance": provenance,
        "origin": words("standing.origin", origin) if origin else None,
        "opening_remarks": remarks(opening),
        "standing": partial(standing, results=results),
        "overview": overview(results) if isinstance(results, CommitteeResults) else None,
    }
    with templates_from(house.templates) as environment:
        first = Markup(environment.get_template("first_page.html").render(context))
        sections = _sections(results, environment, exhibits, context)
        printed = {comment for section in sections for comment in section.comments}
        shown = [*context["opening_remarks"], *(r for s in context["summaries"] for r in standing(s, results).remarks)]
        # A firm's own first page may leave them out.
        html = "".join((first, *(section.body for section in sections)))
        printed |= {remark.comment for remark in shown if remark.is_whole and markdown(remark.markdown) in html}
        # Commentary that a first page has no room for, or on a section that the pack lacks, is shown, not lost.
        rest = [comment for comment in results.commentary if comment not in printed]
        continued, unplaced = [c for c in rest if c in opening], [c for c in rest if c not in opening]
        context |= {"first_page": first, "sections": sections, "continued": continued, "unplaced": unplaced}
        shell = environment.get_template("pack.html")
        pages = {
            medium: _tidied(with_references(shell.render(context, medium=medium), exhibits))
            for medium in ("screen", "print")
        }
        statuses = environment.get_template("wording/terms.j2").module.statuses  # type: ignore[attr-defined]
    return Document(pages, *declared(exhibits), statuses)


def _sections(results: Results, environment: Environment, exhibits: Exhibits, context: dict[str, Any]) -> list[Section]:
    sections, numbers, letters = [], count(1), count()
    for entry in entries(results):
        model = None if entry.model is None or isinstance(results, CommitteeResults) else results.models[entry.model]
        is_one_of_several = model is not None and len(results.models) > 1
        enter(exhibits, model.id if model and is_one_of_several else "")
        own = (
            {"m": model.as_judged(), "lead": model.segments.lead(), "summary": context["summaries"][entry.model]}
            if model
            else {}
        )
        body = (
            environment.get_template(f"sections/{entry.name}.html").render(context | own, position=entry.model).strip()
        )
        if not body:
            continue
        number = "" if entry.name == "summary" else _letter(next(letters)) if entry.is_appendix else str(next(numbers))
        anchor = f"{entry.name}-{(entry.model or 0) + 1}" if is_one_of_several else entry.name
        name_section(exhibits, entry.name, anchor, f"{'Appendix' if entry.is_appendix else 'section'}\u00a0{number}")
        comments = [comment for comment in results.commentary if _belongs(comment, entry, results)]
        name = model.name if model and is_one_of_several else None
        sections.append(
            Section(entry.name, anchor, number, entry.title, name, entry.is_appendix, Markup(body), comments)
        )
    return sections


def _belongs(comment: Comment, entry: Entry, results: Results) -> bool:
    if comment.section != entry.name:
        return False
    if entry.name == "summary":
        own = standing(results.summaries()[entry.model or 0], results).remarks
        is_whole = any(remark.comment == comment and remark.is_whole for remark in own)
        return comment.model == results.models[entry.model or 0].id and not is_whole
    return entry.model is None or results.models[entry.model].id == (comment.model or results.models[0].id)


def _tidied(html: str) -> str:
    """Without the blank lines that template tags leave."""
    return re.sub(r"\n[ \n]*\n", "\n", html).lstrip()


def _letter(position: int) -> str:
    return (_letter(position // 26 - 1) if position >= 26 else "") + chr(ord("A") + position % 26)
