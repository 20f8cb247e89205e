"""Writes a document as a Word file: a working copy, for comments and edits."""

import hashlib
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from docx.oxml import parse_xml
from docx.text.paragraph import Paragraph

from reportgen.blocks.inline import without_controls
from reportgen.blocks.words import TEMPLATES, first_of, joined
from reportgen.document.compose import Document
from reportgen.figures import shortened
from reportgen.writers.house import House, palette_of
from reportgen.writers.word.body import Body
from reportgen.writers.word.package import add_styles, blank, saved, text_width
from reportgen.writers.word.pen import Pen, Place, field_end, field_start

LONGEST_RUNNING_TITLE, LONGEST_PROPERTY = 60, 255
_LAYOUTS = ("pack.html", "blocks.html")
"""A firm's own templates that mark up the whole of a web page, and so have no counterpart here."""


def write_word(
    document: Document, house: House, pngs: Mapping[int, bytes], formats: Sequence[str], results: bytes
) -> bytes:
    """`formats` and `results`, which is results.json, say which pack it is a copy of."""
    pack = document.paper.pack
    word = blank(house.word_template, pack.look.paper)
    pen = Pen(word, document, document.paper.say.on("word"), add_styles(word, palette_of(pack.look)))
    body, place = Body(pen, pngs, house.logo), Place(word, text_width(word))
    pen.text(body.line(place, "Pack Note"), _standing(pen, house, formats, results))
    body.write(place, document.first_page)
    contents = pen.text(body.line(place, "TOC Heading"), pen.say("contents")) if document.sections else None
    body.write(place, document.preamble)
    for section in document.sections:
        body.section(place, section)
    if contents is not None:
        _list_contents(pen, place, contents, body.headings)
    _furnish_pages(pen, place.width)
    about = word.core_properties
    about.title, about.author = (
        without_controls(own or "")[:LONGEST_PROPERTY] for own in (pack.title, pack.prepared_by)
    )
    about.created = about.modified = datetime(pack.as_at.year, pack.as_at.month, pack.as_at.day)
    about.last_modified_by, about.content_status, about.language = "reportgen", pen.say("running"), "en-GB"
    return saved(word)


def _standing(pen: Pen, house: House, formats: Sequence[str], results: bytes) -> str:
    """The pack's own hash covers this file, so the results' hash names the pack."""
    say = pen.say
    record = first_of(pdf="pdf" in formats, html="html" in formats)
    unused = [name for name in _LAYOUTS if house.templates and (house.templates / name).is_file()]
    unused += [say("stylesheet")] * bool(house.stylesheet)
    return joined(
        say("working copy"),
        say("record", record, results=hashlib.sha256(results).hexdigest()),
        say("editing"),
        say("not applied", when=unused, names=unused),
    )


def _list_contents(pen: Pen, place: Place, title: Paragraph, headings: Sequence[tuple[str, str]]) -> None:
    """A real table of contents, whose entries lead to their sections even before Word has updated it."""
    last = title._p
    for at, (anchor, text) in enumerate(headings):
        line = pen.paragraph(place, "toc 1")
        line._p.extend([] if at else field_start(r'TOC \o "1-1" \h \z'))
        pen.link(line, anchor, text)
        last.addnext(line._p)
        last = line._p
    last.extend([field_end()] if headings else [])


def _furnish_pages(pen: Pen, width: int) -> None:
    """Every page has the marking and a number, beneath whatever the template's own footer holds."""
    word, pack, say = pen.word, pen.document.paper.pack, pen.say
    page = word.sections[0]
    kinds = [(page.header, page.footer)]
    kinds += [(page.first_page_header, page.first_page_footer)] * page.different_first_page_header_footer
    kinds += [(page.even_page_header, page.even_page_footer)] * word.settings.odd_and_even_pages_header_footer
    for header, footer in kinds:
        has_header, _ = (_cleared(pen, own) for own in (header, footer))
        is_numbered = any("PAGE" in code.upper().split() for own in (header, footer) for code in _field_codes(own))
        if pack.look.draft or not has_header:
            line = pen.paragraph(Place(header, width), "Pack Header")
        if not has_header:
            title = shortened(" ".join(pack.title.split()), LONGEST_RUNNING_TITLE)
            pen.run(line, f"{title}\t{say('dateline')}")
        if pack.look.draft:
            line._p.append(parse_xml((TEMPLATES / "watermark.xml").read_text("utf-8")))
        line = pen.paragraph(Place(footer, width), "Pack Footer")
        pen.plain(line, " · ".join(filter(None, (say("running"), pen.document.marking))))
        if not is_numbered:
            before, between = say.each("page")
            pen.run(line, f"\t{before} ")
            pen.field(line, "PAGE", "1")
            pen.run(line, f" {between} ")
            pen.field(line, "NUMPAGES", "1")


def _field_codes(part: Any) -> list[str]:
    return part._element.xpath(".//w:instrText/text() | .//w:fldSimple/@w:instr")


def _cleared(pen: Pen, part: Any) -> bool:
    """Leaves only the firm's own in a header or a footer, and says whether there is any."""
    # The template may be an earlier Word copy, with that pack's title, date and marking.
    ours, own = {pen.styles["pack header"], pen.styles["pack footer"]}, part._element
    own[:] = [child for child in own if getattr(child, "style", None) not in ours]
    if not own.xpath(".//w:r | .//w:tbl | .//w:fldSimple"):
        own[:] = []
    return len(own) > 0
