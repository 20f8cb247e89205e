"""HTML in Word: the author's commentary, and whatever a firm's own template wrote."""

import base64
import io
import re
from copy import deepcopy
from dataclasses import dataclass, replace

from bs4 import BeautifulSoup, NavigableString, Tag
from docx.text.paragraph import Paragraph
from PIL import Image

from reportgen.writers.word.package import element
from reportgen.writers.word.pen import Pen, Place
from reportgen.writers.word.tables import grid, repeat

TALLEST, WIDEST_SPAN = 9000, 63
_UNSEEN = {"style", "script", "template", "head", "title"}
_DRAWN = {"svg", "math", "canvas", "object", "embed", "iframe", "video"}
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = {
    "p", "div", "section", "article", "aside", "header", "footer", "blockquote", "pre", "dl", "dt", "dd", "figure",
    "figcaption", "caption", "address", "details", "summary", "hr", "center", "li", "ul", "ol", "tr", "td", "th",
    *_HEADINGS,
}  # fmt: skip
_BOLD, _ITALIC, _STRUCK = {"b", "strong", "dt", *_HEADINGS}, {"i", "em", "cite"}, {"s", "del", "strike"}
_CLASSES = {"lead": "Pack Lead", "note": "Pack Note", "caption": "caption"}


@dataclass(frozen=True)
class _Setting:
    place: Place
    style: str = "Normal"
    within: frozenset[str] = frozenset()
    """The tags that are open."""
    numbering: int = 0
    is_numbered: bool = False
    level: int = -1


def write_markup(pen: Pen, place: Place, markup: str) -> None:
    """Every word that a browser would show. What cannot be carried over is named in its place."""
    _Reader(pen).read(BeautifulSoup(f"<div>{markup}</div>", "lxml"), _Setting(place))


@dataclass
class _Reader:
    pen: Pen
    paragraph: Paragraph | None = None
    starts_item: bool = False

    def read(self, parent: Tag, setting: _Setting) -> None:
        for node in parent.children:
            if isinstance(node, Tag):
                self._tag(node, setting)
            # Its subclasses are comments and declarations.
            elif type(node) is NavigableString:
                self._words(str(node), setting)

    def _tag(self, tag: Tag, setting: _Setting) -> None:
        if tag.name in _UNSEEN or _is_hidden(tag):
            return
        if tag.name in _DRAWN:
            self._left_out(str(tag.get("aria-label") or tag.get_text(" ", strip=True)), setting)
        elif tag.name == "img":
            self._picture(tag, setting)
        elif tag.name == "br":
            self._open(setting).add_run().add_break()
        elif tag.name == "table":
            self._table(tag, setting)
        elif tag.name in _BLOCKS:
            self.paragraph, self.starts_item = None, self.starts_item or (tag.name == "li" and setting.level >= 0)
            self.read(tag, self._inside(tag, setting))
            self.paragraph = None
        else:
            self.read(tag, replace(setting, within=setting.within | {tag.name}))

    def _inside(self, tag: Tag, setting: _Setting) -> _Setting:
        setting = replace(setting, within=setting.within | {tag.name})
        if tag.name in ("ul", "ol"):
            numbering = self.pen.new_list(tag.name == "ol", _whole(tag, "start", 10**9, least=0))
            return replace(setting, numbering=numbering, is_numbered=tag.name == "ol", level=setting.level + 1)
        if tag.name in _HEADINGS or tag.name in ("caption", "figcaption"):
            return replace(setting, style="heading 2" if tag.name in _HEADINGS else "caption")
        styles = (_CLASSES[name] for name in tag.get_attribute_list("class") if name in _CLASSES)
        return replace(setting, style=next(styles, setting.style))

    def _open(self, setting: _Setting) -> Paragraph:
        if self.paragraph is None and self.starts_item:
            self.paragraph = self.pen.item(setting.place, setting.numbering, setting.is_numbered, max(setting.level, 0))
        elif self.paragraph is None:
            self.paragraph = self.pen.paragraph(setting.place, setting.style)
        self.starts_item = False
        return self.paragraph

    def _words(self, text: str, setting: _Setting) -> None:
        within = setting.within
        text = text.rstrip("\n") if "pre" in within else re.sub(r"[ \t\r\n]+", " ", text)
        if text := text.lstrip(" ") if self.paragraph is None and "pre" not in within else text:
            paragraph = self._open(setting)
            self.pen.run(paragraph, text)
            font = paragraph.runs[-1].font
            font.bold, font.italic, font.strike = (bool(within & own) or None for own in (_BOLD, _ITALIC, _STRUCK))
            if within & {"sup", "sub"}:
                setattr(font, "superscript" if "sup" in within else "subscript", True)

    def _left_out(self, what: str, setting: _Setting) -> None:
        self._words(self.pen.say("left out", what=what or self.pen.say("drawing")), setting)

    def _picture(self, tag: Tag, setting: _Setting) -> None:
        alt, png = str(tag.get("alt") or ""), io.BytesIO()
        try:
            data = base64.b64decode(str(tag.get("src")).partition(";base64,")[2])
            with Image.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF"]) as image:
                image.convert("RGBA").save(png, "PNG", dpi=(96, 96))
        except (OSError, ValueError, Image.DecompressionBombError):
            self._left_out(alt, setting)
            return
        room = setting.place.width, TALLEST
        self.pen.picture(self._open(setting), png.getvalue(), alt or self.pen.say("picture"), room)

    def _table(self, tag: Tag, setting: _Setting) -> None:
        rows = [row for row in tag.find_all("tr") if row.find_parent("table") is tag and not _is_hidden(row)]
        cells = _placed(rows)
        for caption in tag.find_all("caption", recursive=False) if cells else [tag]:
            self.read(caption, replace(setting, style="caption"))
        self.paragraph = None
        if not cells:
            return
        columns = max(right for _, _, _, right, _ in cells) + 1
        width = setting.place.width // columns
        table = grid(self.pen, setting.place, len(rows), [width] * columns)
        for cell in table._tbl.iter_tcs():
            cell.add_p()
        if setting.place.style:
            # Within commentary, the author's figures must not pass for the pack's.
            edge = self.pen.word.styles.element.get_by_id(self.pen.styles[setting.place.style.lower()])
            borders = element("tblBorders", *map(deepcopy, edge.xpath("w:pPr/w:pBdr/w:left")))
            table._tbl.tblPr.insert_element_before(borders, "w:tblLook")
        if rows[0].find("th"):
            repeat(table.rows[0])
        for top, left, bottom, right, source in cells:
            cell = table.rows[top].cells[left]
            if (top, left) != (bottom, right):
                cell = cell.merge(table.rows[bottom].cells[right])
            cell._tc.clear_content()
            _Reader(self.pen).read(source, _Setting(Place(cell, width * (right - left + 1)), "Pack Cell"))
            if not cell.paragraphs:
                self.pen.paragraph(Place(cell, width), "Pack Cell")


def _placed(rows: list[Tag]) -> list[tuple[int, int, int, int, Tag]]:
    """Each cell's first row and column, and its last."""
    taken: set[tuple[int, int]] = set()
    cells = []
    for top, row in enumerate(rows):
        left = 0
        for cell in (own for own in row.find_all(["td", "th"], recursive=False) if not _is_hidden(own)):
            while (top, left) in taken:
                left += 1
            right, bottom = left, top + _whole(cell, "rowspan", len(rows) - top) - 1
            while right - left + 1 < _whole(cell, "colspan", WIDEST_SPAN) and (top, right + 1) not in taken:
                right += 1
            taken |= {(y, x) for y in range(top, bottom + 1) for x in range(left, right + 1)}
            cells.append((top, left, bottom, right, cell))
    return cells


def _whole(tag: Tag, attribute: str, most: int, least: int = 1) -> int:
    text = str(tag.get(attribute, "")).strip()
    return min(max(int(text), least), most) if text.isdecimal() else 1


def _is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(re.search(r"display\s*:\s*none", str(tag.get("style", "")), re.IGNORECASE))
