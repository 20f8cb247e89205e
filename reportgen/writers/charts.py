"""Draws a figure, for the page, for Word or for a slide."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import matplotlib.style
from matplotlib import font_manager

from reportgen.blocks import Figure
from reportgen.blocks.canvas import Canvas
from reportgen.writers.typefaces import STYLES, Typefaces

_NO_METADATA = {"svg": dict.fromkeys(("Date", "Creator", "Format", "Type")), "png": {"Software": None}}


@cache
def _family(path: Path) -> str:
    """Registered under a name of its own, so that an installed font of the same name cannot take its place."""
    name = f"reportgen {font_manager.FontProperties(fname=path).get_name()}"
    font_manager.fontManager.ttflist.append(font_manager.FontEntry(fname=str(path), name=name, size="scalable"))
    return name


@dataclass(frozen=True)
class Artist:
    """Draws figures in the pack's colours and type."""

    palette: dict[str, str]
    typefaces: Typefaces

    @cached_property
    def _style(self) -> dict[str, object]:
        colours = {"ink": ["text.color"], "rule": ["grid.color"]}
        colours["muted"] = ["axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color"]
        stored = matplotlib.rc_params_from_file(STYLES / "charts.mplstyle", use_default_template=False)
        return {
            **{str(setting): value for setting, value in stored.items()},
            **{setting: self.palette[name] for name, settings in colours.items() for setting in settings},
            "font.family": [_family(path) for path in self.typefaces.files],
        }

    @contextmanager
    def _drawn(self, chart: Figure, salt: str, fonts: str, title: str | None) -> Iterator[Canvas]:
        # "default" first, so that the user's own matplotlibrc changes nothing.
        with matplotlib.style.context(["default", self._style | {"svg.hashsalt": salt, "svg.fonttype": fonts}]):
            canvas = Canvas(self.palette, self.typefaces.printable, chart.size, title)
            chart.draw(canvas, *chart.arguments)
            canvas.finish()
            yield canvas

    def for_page(self, chart: Figure, position: int) -> str:
        """SVG whose text is still text, and whose ids are its own."""
        with self._drawn(chart, str(position), "none", None) as canvas:
            svg = _saved(canvas, "svg").decode()
        svg = re.sub(r"(?s)<defs>\s*<style.*?</defs>|<metadata>.*?</metadata>", "", svg[svg.index("<svg") :], count=2)

        def tidied(match: re.Match[str]) -> str:
            tag = re.sub(r' id="[a-zA-Z.0-9]+_\d+"| xmlns:xlink="[^"]*"|font-family: [^;"]*;? ?|xlink:', "", match[0])
            return re.sub(r"(\.\d\d)\d+", r"\1", " ".join(tag.split()))

        # Only tags are touched. A label's own angle brackets have been escaped.
        svg = re.sub(r">\n\s*<", "><", re.sub(r"<[^>]+>", tidied, svg))
        svg = svg.replace("<text ", f'<text font-family="{self.typefaces.families}" ')
        return svg.replace("<svg ", '<svg stroke-linejoin="round" ', 1)

    def for_word(self, chart: Figure) -> bytes:
        """A PNG that is sharp in print, and that every release of Word shows."""
        with self._drawn(chart, chart.name, "path", None) as canvas:
            return _saved(canvas, "png")

    def for_slide(self, chart: Figure, suffix: str) -> bytes:
        """A file that stands alone, with its title, and with its letters as outlines."""
        with self._drawn(chart, chart.name, "path", chart.title) as canvas:
            return _saved(canvas, suffix)


def _saved(canvas: Canvas, suffix: str) -> bytes:
    data = io.BytesIO()
    canvas.figure.savefig(data, format=suffix, dpi=300, metadata=_NO_METADATA[suffix], transparent=suffix == "svg")
    return data.getvalue()
