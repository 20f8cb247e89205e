"""From results to the files of a pack."""

import base64
import re
from collections.abc import Mapping, Sequence
from html import unescape

from markupsafe import escape

from reportgen import progress
from reportgen.render.charts import Artist
from reportgen.render.document import compose
from reportgen.render.exhibits import Chart, with_drawings
from reportgen.render.house import House, palette_of
from reportgen.render.pdf import write_pdf
from reportgen.render.typefaces import STYLES
from reportgen.render.workbook import workbook
from reportgen.results.pack import Results
from reportgen.results.provenance import Provenance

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
    chart_formats: Sequence[str] = (),
) -> dict[str, bytes]:
    progress.report("Filling the templates")
    document, palette, typefaces = compose(results, house, provenance), palette_of(results.look), house.typefaces
    artist, svgs = Artist(palette, typefaces), []
    files: dict[str, bytes] = {}
    for position, chart in enumerate(document.charts, 1):
        progress.report(f"Drawing chart {position} of {len(document.charts)}")
        svgs.append(artist.for_page(chart, position))
        name = re.sub(r"[^a-z0-9]+", "-", chart.name.lower()).strip("-")[:60]
        stem = f"charts/figure-{chart.number:02}-{name}" if chart.number else f"charts/summary-{position:02}"
        files |= {f"{stem}.{suffix}": artist.for_slide(chart, suffix) for suffix in chart_formats}
    drawn = list(zip(document.charts, svgs, strict=True))
    screen = with_drawings(document.pages["screen"], [_inline(chart, svg) for chart, svg in drawn])
    printed = typefaces.printable(with_drawings(document.pages["print"], [_image(chart, svg) for chart, svg in drawn]))
    fonts = typefaces.css(unescape(screen) + document.pages["print"])

    def styled(html: str, medium: str) -> str:
        variables = "".join(
            f"--{name}: {value}; " for name, value in (palette | {"typeface": typefaces.families}).items()
        )
        sheets = [(STYLES / f"{name}.css").read_text("utf-8") for name in ("pack", medium)]
        own = house.stylesheet.replace("</", "<\\/")
        css = "\n".join([fonts, f":root {{ {variables}}}", *sheets, _page_rules(results, medium), own])
        return html.replace(STYLE_PLACE, f"<style>\n{css}</style>", 1)

    progress.report("Laying out the PDF")
    return files | {
        "pack.pdf": write_pdf(styled(printed, "print"), attachments, results.as_at),
        "pack.html": styled(screen, "screen").encode(),
        "tables.xlsx": workbook(document.tables, results.title, results.as_at, document.statuses),
    }


def _data_uri(svg: str) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


def _page_rules(results: Results, medium: str) -> str:
    watermark = f"background: url({_data_uri(_WATERMARK)}) center / 170mm no-repeat" if results.look.draft else ""
    if medium == "print":
        return f"@page {{ size: {results.look.paper}; {watermark} }}"
    return f"html {{ {watermark} fixed }}" if watermark else ""


def _inline(chart: Chart, svg: str) -> str:
    """Inline, a chart takes the page's typeface, and its labels can be searched and read aloud."""
    return svg.replace(' xmlns="http://www.w3.org/2000/svg"', f' role="img" aria-label="{escape(chart.title)}"', 1)


def _image(chart: Chart, svg: str) -> str:
    return f'<img alt="{escape(chart.title)}" src="{_data_uri(svg)}">'
