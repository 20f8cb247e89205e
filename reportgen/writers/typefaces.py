"""The pack's typefaces. It carries its own, so that it looks the same on every machine."""

import base64
import io
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

from reportgen.errors import InputError

STYLES = Path(str(files("reportgen.styles")))
_OWN = {"Regular": "", "Semibold": "font-weight: 600;", "It": "font-style: italic;"}


@cache
def _widths(path: Path) -> dict[str, float]:
    """Of each character that the font has, in ems."""
    from fontTools.ttLib import TTFont

    try:
        with TTFont(path, lazy=True, fontNumber=0) as font:
            metrics, em = font["hmtx"].metrics, font["head"].unitsPerEm
            return {chr(code): metrics[name][0] / em for code, name in font.getBestCmap().items()}
    # fontTools raises whatever its parser happens to meet in a file that is not a font.
    except Exception:
        raise InputError(f"{path.name}: this is not a readable TrueType or OpenType font.") from None


@dataclass(frozen=True)
class Typefaces:
    extra: Sequence[Path] = ()

    @cached_property
    def files(self) -> list[Path]:
        """In order of preference. matplotlib's DejaVu Sans covers many scripts that Source Sans lacks."""
        matplotlib = Path(find_spec("matplotlib").origin).parent  # type: ignore[arg-type, union-attr]
        return [STYLES / "fonts/SourceSans3-Regular.ttf", *self.extra, matplotlib / "mpl-data/fonts/ttf/DejaVuSans.ttf"]

    @property
    def families(self) -> str:
        return ", ".join(f"Pack{position}" for position in range(len(self.files))) + ", sans-serif"

    def _home(self, character: str) -> int | None:
        return next((position for position, path in enumerate(self.files) if character in _widths(path)), None)

    def printable(self, text: str) -> str:
        """A character that no typeface has becomes its code, since an archival PDF may not hold an empty box."""
        if text.isascii():
            return text
        missing = {ord(c): f"[U+{ord(c):04X}]" for c in set(text) if not c.isspace() and self._home(c) is None}
        return text.translate(missing) if missing else text

    def width(self, text: str, size: float) -> float:
        """In points."""
        return size * sum(_widths(self.files[self._home(own) or 0]).get(own, 1) for own in text)

    def css(self, text: str) -> str:
        """Font faces that hold just the characters of `text`, and those that page furniture may add."""
        by_file: dict[int | None, set[str]] = {}
        for character in {*text, *map(chr, range(32, 127)), *"•◦▪‐\u00a0"}:
            by_file.setdefault(self._home(character), set()).add(character)
        faces = [(0, STYLES / f"fonts/SourceSans3-{name}.ttf", style) for name, style in _OWN.items()]
        faces += [(position, path, "") for position, path in enumerate(self.files) if position and position in by_file]
        return "\n".join(
            f"@font-face {{ font-family: Pack{position}; {style} "
            f"src: url(data:font/ttf;base64,{_subset(path, ''.join(sorted(by_file[position])))}); }}"
            for position, path, style in faces
        )


@cache
def _subset(path: Path, characters: str) -> str:
    from fontTools import subset
    from fontTools.ttLib import TTFont

    logging.getLogger("fontTools.subset").setLevel(logging.ERROR)
    options = subset.Options(hinting=False, name_IDs=[0, 1, 2, 13, 14], notdef_outline=True)
    if path.is_relative_to(STYLES):
        # Its tables of alternates and kerning take most of the time, and it reads well without them.
        options.drop_tables += ["GSUB", "GPOS", "GDEF", "BASE"]
    with TTFont(path, recalcTimestamp=False, lazy=True, fontNumber=0) as font:
        subsetter, data = subset.Subsetter(options), io.BytesIO()
        subsetter.populate(text=characters)
        subsetter.subset(font)
        font.save(data)
    return base64.b64encode(data.getvalue()).decode()
