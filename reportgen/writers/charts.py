"""Draws a figure, for the page, for Word or for a slide."""

from dataclasses import dataclass
from html import escape

from reportgen.blocks import Figure
from reportgen.blocks.canvas import Canvas
from reportgen.blocks.drawing import Drawing, Label, Run, Shape
from reportgen.writers.typefaces import Typefaces

_ANCHORS = {"start": 0, "middle": 0.5, "end": 1}


@dataclass(frozen=True)
class Artist:
    """Draws figures in the pack's colours and type."""

    palette: dict[str, str]
    typefaces: Typefaces

    def _drawing(self, chart: Figure, title: str | None = None) -> Drawing:
        canvas = Canvas(self.palette, self.typefaces, chart.size, title)
        chart.draw(canvas, *chart.arguments)
        return canvas.finish()

    def for_page(self, chart: Figure, position: int) -> str:
        """SVG whose text is still text, and whose one id is its own."""
        drawing = self._drawing(chart)
        width, height, (left, top, right, foot) = _short(drawing.width), _short(drawing.height), drawing.plot
        plot = f'x="{_short(left)}" y="{_short(top)}" width="{_short(right - left)}" height="{_short(foot - top)}"'
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
            f'viewBox="0 0 {width} {height}" stroke-linejoin="round">'
            f'<defs><clipPath id="plot-{position}"><rect {plot}/></clipPath></defs>'
            f'<g clip-path="url(#plot-{position})">{"".join(map(_path, drawing.plotted))}</g>'
            f"{''.join(map(_path, drawing.furniture))}"
            f'<g font-family="{self.typefaces.families}">{"".join(map(self._text, drawing.labels))}</g></svg>'
        )

    def _text(self, label: Label) -> str:
        setting, start = f'font-size="{label.size}" fill="{label.colour}"', label.x
        setting += f' transform="rotate({-label.angle} {_short(label.x)} {_short(label.y)})"' * bool(label.angle)
        if label.text.isascii():
            # WeasyPrint makes an object of each anchored text. Other scripts may join up, so are not measured here.
            start -= _ANCHORS[label.anchor] * self.typefaces.width(label.text, label.size)
        else:
            setting += f' text-anchor="{label.anchor}"'
        return f'<text x="{_short(start)}" y="{_short(label.y)}" {setting}>{escape(label.text, quote=False)}</text>'

    def picture(self, chart: Figure, suffix: str, *, has_title: bool) -> bytes:
        """A file that stands alone: a PNG that is sharp in print, or an SVG with its letters as outlines."""
        # Most runs need no picture, nor the second that matplotlib takes to import.
        from reportgen.writers.pictures import saved

        return saved(self._drawing(chart, chart.title if has_title else None), self.typefaces, suffix)


def _short(number: float) -> str:
    return f"{number:.2f}".rstrip("0").rstrip(".")


def _points(run: Run) -> str:
    return "M" + "L".join(f"{_short(x)} {_short(y)}" for x, y in run)


def _path(shape: Shape) -> str:
    paint = f'fill="{shape.colour}"'
    if shape.width:
        paint = f'fill="none" stroke="{shape.colour}" stroke-width="{_short(shape.width)}"'
        paint += f' stroke-dasharray="{" ".join(map(_short, shape.dashes))}"' * bool(shape.dashes)
        paint += ' stroke-linecap="round"' * shape.is_round
    return f'<path d="{"".join(map(_points, shape.runs))}" {paint}/>' if shape.runs else ""
