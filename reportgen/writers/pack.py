"""From results to the files of a pack."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from html import unescape

from reportgen import progress
from reportgen.blocks import Figure
from reportgen.document.compose import compose
from reportgen.results.pack import Results
from reportgen.results.provenance import Provenance
from reportgen.writers.charts import Artist
from reportgen.writers.house import House, palette_of
from reportgen.writers.html import HtmlWriter, data_uri
from reportgen.writers.pdf import write_pdf
from reportgen.writers.rating import rating_files
from reportgen.writers.templates import replaced
from reportgen.writers.typefaces import STYLES
from reportgen.writers.workbook import workbook

STYLE_PLACE = "<style></style>"
_WATERMARK = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 400 400'><text x='200' y='235' text-anchor='middle' "
    "font-family='Pack0, sans-serif' font-size='110' fill='#e9ecf0' transform='rotate(-35 200 200)'>DRAFT</text></svg>"
)


def render(
    results: Results,
    house: House,
    provenance: Provenance | None,
    attachments: Mapping[str, bytes],
    formats: Sequence[str],
    chart_formats: Sequence[str] = (),
) -> dict[str, bytes]:
    """The pack in each of `formats`, the workbook and any charts for slides, by file name."""
    progress.report("Filling the templates")
    document = compose(house.paper(results, provenance), partial(replaced, house.templates))
    artist, charts = Artist(palette_of(results.look), house.typefaces), document.every(Figure)
    files = {"tables.xlsx": workbook(document)} | rating_files(results)
    svgs, pngs = {}, {}
    for position, chart in enumerate(charts, 1):
        progress.report(f"Drawing chart {position} of {len(charts)}")
        if {"pdf", "html"} & set(formats):
            svgs[id(chart)] = artist.for_page(chart, position)
        if "docx" in formats:
            pngs[id(chart)] = artist.picture(chart, "png", has_title=False)
        name = re.sub(r"[^a-z0-9]+", "-", chart.name.lower()).strip("-")[:60]
        stem = f"charts/figure-{chart.number:02}-{name}" if chart.number else f"charts/summary-{position:02}"
        files |= {f"{stem}.{suffix}": artist.picture(chart, suffix, has_title=True) for suffix in chart_formats}
    if "docx" in formats:
        # Most runs write no Word copy, and need not import its library.
        from reportgen.writers.word import write_word

        progress.report("Writing the Word copy")
        files["pack.docx"] = write_word(document, house, pngs, formats, attachments["results.json"])
    if {"pdf", "html"} & set(formats):
        screen, printed = _styled(HtmlWriter(document, house, svgs))
        if "html" in formats:
            files["pack.html"] = screen.encode()
        if "pdf" in formats:
            progress.report("Laying out the PDF")
            files["pack.pdf"] = write_pdf(printed, attachments, results.as_at)
    return files


def _styled(writer: HtmlWriter) -> tuple[str, str]:
    """The pages for the screen and for print, with their typefaces and stylesheets."""
    results, house, typefaces = writer.document.paper.pack, writer.house, writer.house.typefaces
    screen, printed = writer.pages()
    fonts, palette = typefaces.css(unescape(screen + printed)), palette_of(results.look)

    def styled(html: str, medium: str) -> str:
        variables = "".join(
            f"--{name}: {value}; " for name, value in (palette | {"typeface": typefaces.families}).items()
        )
        sheets = [(STYLES / f"{name}.css").read_text("utf-8") for name in ("pack", medium)]
        own = house.stylesheet.replace("</", "<\\/")
        css = "\n".join([fonts, f":root {{ {variables}}}", *sheets, _page_rules(results, medium), own])
        return html.replace(STYLE_PLACE, f"<style>\n{css}</style>", 1)

    return styled(screen, "screen"), styled(typefaces.printable(printed), "print")


def _page_rules(results: Results, medium: str) -> str:
    watermark = f"background: url({data_uri(_WATERMARK)}) center / 170mm no-repeat" if results.look.draft else ""
    if medium == "print":
        return f"@page {{ size: {results.look.paper}; {watermark} }}"
    return f"html {{ {watermark} fixed }}" if watermark else ""
