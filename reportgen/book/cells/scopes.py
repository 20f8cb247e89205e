"""What each band of a feature holds, in terms that a rating engine can take."""

from reportgen.book.cells.bands import Bands, NumberBands
from reportgen.book.cells.levels import MISSING, LevelBands
from reportgen.stats.joint import Scope


def scopes_of(bands: Bands) -> dict[int, Scope]:
    """By band. Those of new levels and of levels too rare to name have none."""
    missing = {len(bands.labels) - 1: Scope(levels=(MISSING,), spellings=(None,))}
    return (_of_levels(bands) if isinstance(bands, LevelBands) else _of_numbers(bands)) | missing


def _of_levels(bands: LevelBands) -> dict[int, Scope]:
    scopes = {}
    for band in set(bands.levels.values()) - bands.unnamed_bands:
        spellings, label = tuple(sorted(own for own, at in bands.levels.items() if at == band)), bands.labels[band]
        is_group = label.endswith(f"({len(spellings):,} levels)")
        scopes[band] = Scope(levels=spellings if is_group else (label,), spellings=spellings)
    return scopes


def _of_numbers(bands: NumberBands) -> dict[int, Scope]:
    points, last = bands.bins.points, len(bands.bins.points) - 1
    exact = (*(points if bands.bins.exact else ()), *bands.bins.codes)
    first = len(points) + len(bands.bins.codes) - len(exact)
    scopes = {at: Scope({"from": value}, {"to": value}) for at, value in enumerate(exact, first)}
    for at in range(first):
        # A point that is given twice has a band to itself.
        low = {"above" if points[at] == points[at - 1] else "from": points[at]} if at else {}
        high = {"to" if points[at] == points[at + 1] else "below": points[at + 1]} if at < last else {}
        scopes[at] = Scope(low, high)
    return scopes
