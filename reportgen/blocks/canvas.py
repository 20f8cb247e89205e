"""One chart's frame and the marks that all charts share.

Margins are set by hand, in points, because automatic layout draws every chart twice.
"""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from reportgen.blocks.inline import without_controls
from reportgen.estimates import Estimate
from reportgen.figures import fixed

SIZES = {"half": (238, 180), "wide": (493, 175), "small": (238, 145)}
LETTER_WIDTH = 4.1
"""Generous, for 8-point type."""
LONGEST_LABEL = 26
LINE = 11


def tick_labels(ticks: Sequence[float], *, percent: bool = False) -> list[str]:
    """With the fewest places that tell them apart."""
    values = np.array(ticks, float) * (100 if percent else 1)
    peak = np.abs(values).max(initial=0)
    unit, suffix = next(((u, s) for u, s in ((1e9, "bn"), (1e6, "m"), (1e3, "k")) if peak >= 10 * u), (1, ""))
    values = values / unit
    places = next((p for p in range(9) if np.allclose(values, values.round(p), rtol=1e-6, atol=1e-12)), 9)
    return [fixed(value, places) + ("%" if percent else suffix if value else "") for value in values]


class Canvas:
    """One chart, sized in points."""

    def __init__(self, palette: dict[str, str], printable: Callable[[str], str], size: str, title: str | None) -> None:
        # Every check imports this, and most runs draw nothing.
        from matplotlib.figure import Figure

        self.colours, self._printable, self._title = palette, printable, title
        self.width, self.height = map(float, SIZES[size])
        self.left, self.right, self.bottom = 30.0, 6.0, 16.0
        self.figure = Figure()
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.y_title = self._x_title = ""

    def text(self, text: str, longest: int = 200) -> str:
        text = self._printable(" ".join(without_controls(str(text)).split()))
        # Long labels often differ only at the end, so the middle goes.
        return text if len(text) <= longest else f"{text[: longest - 8]}…{text[-7:]}"

    def _ticks(self, limits: tuple[float, float], most: int, percent: bool) -> tuple[list[float], list[str]]:
        from matplotlib.ticker import MaxNLocator

        low, high = limits
        found = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        ticks = [tick for tick in found if low - 1e-12 <= tick <= high + 1e-12]
        return ticks, tick_labels(ticks, percent=percent)

    def y_axis(self, title: str, values: Sequence[float], *, from_zero: bool = False, percent: bool = False) -> None:
        """Scaled to hold `values`. The title sits level, above the axis."""
        low, high = min(values, default=0), max(values, default=1)
        margin = 0.07 * ((high - (0 if from_zero else low)) or abs(high) or 1)
        limits = (0 if from_zero and low >= 0 else low - margin, high + margin)
        ticks, labels = self._ticks(limits, 5, percent)
        self.axes.set_yticks(ticks, labels)
        self.axes.set_ylim(limits)
        self.left, self.y_title = 7 + LETTER_WIDTH * 1.1 * max(map(len, labels), default=1), title

    def x_axis(self, title: str, limits: tuple[float, float], *, percent: bool = False) -> None:
        limits = limits if limits[1] > limits[0] else (limits[0] - 0.5, limits[0] + 0.5)
        self.axes.set_xticks(*self._ticks(limits, 5 if self.width < 300 else 9, percent))
        self.axes.set_xlim(limits)
        self.right = 12
        self.x_title(title)

    def x_title(self, title: str) -> None:
        self.bottom += LINE
        self._x_title = title

    def categories(self, labels: Sequence[str], *, skip: bool = False) -> None:
        """Call after `y_axis`. Crowded labels are slanted or, with `skip`, thinned out from the last."""
        texts = [self.text(label, LONGEST_LABEL) for label in labels]
        room = (self.width - self.left - self.right) / max(len(texts), 1)
        widest = LETTER_WIDTH * max(map(len, texts), default=0)
        step = int(np.ceil((widest + 9) / room)) if skip else int(np.ceil(8.5 / room))
        places = list(range(len(texts) - 1, -1, -max(step, 1)))[::-1]
        slant: dict[str, Any] = {}
        if not skip and widest + 2 > room * step:
            angle = 40 if room * step > 14 else 90
            slant = {
                "rotation": angle,
                "ha": "right",
                "va": "top" if angle < 90 else "center",
                "rotation_mode": "anchor",
            }
            drop = widest * np.sin(np.radians(angle)) - 4
            self.bottom, self.height = self.bottom + drop, self.height + max(drop - 22, 0)
            if angle < 90:
                self.left = max(
                    self.left, *(LETTER_WIDTH * 0.78 * len(texts[at]) - room * 0.8 * (at + 0.5) for at in places)
                )
        elif skip:
            self.right = max(self.right, widest / 2 - room / 2 + 2)
        self.axes.set_xticks(places, [texts[at] for at in places], **slant)
        self.axes.set_xlim(-0.6, len(texts) - 0.4)

    def rows(self, labels: Sequence[str], longest: int = 26) -> None:
        """A category on each row, from the top, for a chart that runs across."""
        texts = [self.text(label, longest) for label in labels]
        self.axes.set_yticks(range(len(texts)), texts)
        self.axes.set_ylim(len(texts) - 0.4, -0.6)
        self.axes.grid(False, axis="y")
        self.left = 8 + LETTER_WIDTH * max(map(len, texts), default=0)
        self.height = max(min(self.height, 60 + 22 * len(texts)), 50 + 11 * len(texts))

    def estimates(self, x: Sequence[float], values: Sequence[Estimate], colour: str = "primary", **style: Any) -> None:
        """Points with their intervals."""
        if not values:
            return
        bars = np.array([[(at, v.lower), (at, v.upper), (np.nan, np.nan)] for at, v in zip(x, values, strict=True)])
        self.axes.plot(*bars.reshape(-1, 2).T, color=self.colours[colour], linewidth=0.8)
        self.line(x, [value.value for value in values], colour, **{"marker": "o", "linestyle": "none"} | style)

    def line(self, x: Sequence[float], y: Sequence[float], colour: str, **style: Any) -> None:
        label = self.text(style.pop("label"), 30) if "label" in style else None
        self.axes.plot(x, y, color=self.colours[colour], label=label, **style)

    def level(self, y: float, colour: str = "muted", **style: Any) -> None:
        self.axes.axhline(y, color=self.colours[colour], **{"linewidth": 0.7, "zorder": 1.6} | style)

    def bars(self, heights: Sequence[float], colour: str, label: str | None = None, base: float = 0.0) -> None:
        """As one shape, since a patch for each bar is slow to draw and to lay out."""
        x = np.repeat(np.arange(len(heights)), 4) + np.tile([-0.39, -0.39, 0.39, 0.39], len(heights))
        y = np.array([[base, base + height, base + height, base] for height in heights]).ravel()
        self.axes.fill(x, y, color=self.colours[colour], label=label, zorder=1)

    def finish(self) -> None:
        handles, labels = self.axes.get_legend_handles_labels()
        per_row = len(labels)
        while per_row > 1 and _legend_width(labels, per_row) > self.width:
            per_row -= 1
        legend_rows = -(-len(labels) // per_row) if labels else 0
        title = textwrap.wrap(self.text(self._title), int(self.width / 4.9)) if self._title else []
        top = 7 + LINE * (bool(self.y_title) + legend_rows + 1.2 * len(title)) + 3 * bool(labels and self.y_title)
        pad = 8 if title else 0
        self.height += LINE * (1.2 * len(title) + max(legend_rows - 1, 0))
        width, height = self.width + 2 * pad, self.height + 2 * pad
        self.figure.set_size_inches(width / 72, height / 72)
        inner = (self.width - self.left - self.right, self.height - self.bottom - top)
        self.axes.set_position(
            ((pad + self.left) / width, (pad + self.bottom) / height, inner[0] / width, inner[1] / height)
        )

        def write(x: float, y: float, text: str, colour: str = "muted", **style: Any) -> None:
            self.figure.text(
                (pad + x) / width, (pad + y) / height, self.text(text), color=self.colours[colour], **style
            )

        write(0, self.height - top + 7, self.y_title)
        write(self.left + inner[0] / 2, 3, self._x_title, ha="center")
        for position, line in enumerate(title):
            write(0, self.height - 10 - 13 * position, line, "heading", size=10)
        if labels:
            corner = (pad / width, (pad + self.height - 1 - 1.2 * LINE * len(title)) / height)
            self.figure.legend(
                handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=per_row, labelspacing=0.25
            )


def _legend_width(labels: Sequence[str], per_row: int) -> float:
    columns = np.array_split(np.array([len(label) for label in labels]), per_row)
    return sum(25 + 3.7 * column.max() for column in columns) - 8
