"""Which periods' claims can be judged, and what share of them is known."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from reportgen.book.extract.fields import Field
from reportgen.book.extract.files import find_files
from reportgen.book.extract.formats import open_file
from reportgen.book.extract.header import Wanted, fold
from reportgen.book.extract.reader import read_table
from reportgen.book.timeline import Timeline
from reportgen.errors import InputError
from reportgen.spec import MonitoringSpec, Run, ValidationSpec
from reportgen.spec.data import Source
from reportgen.spec.models import Development


@dataclass(frozen=True)
class Maturity:
    is_mature: bool
    reported: float | None
    """The share of ultimate claims known at the valuation date, or None where that is unknown."""
    error: float = 0.0
    """The relative standard error of `reported`."""


def maturities(
    run: Run[MonitoringSpec | ValidationSpec], position: int, timeline: Timeline, slots: Iterable[int]
) -> dict[int, Maturity]:
    """One model's, by slot. The share reported is linear in age between the points of its pattern."""
    spec, development = run.spec, run.spec.models[position].development
    if isinstance(spec, ValidationSpec) or (spec.data.columns.outcome and not spec.periods.maturity_months):
        return dict.fromkeys(slots, Maturity(True, 1.0))
    months = spec.periods.maturity_months
    pattern = _pattern(development, run, position) if development else {}
    if max(pattern, default=-np.inf) < months:
        pattern[months] = 1.0

    def at(age: float) -> Maturity:
        is_mature = age >= months
        if age < min(pattern) and not is_mature:
            return Maturity(False, None)
        share = float(np.interp(age, list(pattern), list(pattern.values())))
        return Maturity(is_mature, share, abs(1 - share) / share * (development.uncertainty if development else 0))

    return {slot: at(timeline.period(slot).age_in_months(spec.as_at)) for slot in slots}


def judged_slot(known: dict[int, Maturity], timeline: Timeline) -> int | None:
    """The latest period after the reference whose claims can be compared with anything."""
    return max((s for s, maturity in known.items() if s >= timeline.reference.stop and maturity.reported), default=None)


def _pattern(development: Development, run: Run[MonitoringSpec | ValidationSpec], position: int) -> dict[float, float]:
    role = f"models.{position}.development.file"
    if development.file is None:
        factors = development.factors or {}
        return dict(sorted((development.reported or {age: 1 / factor for age, factor in factors.items()}).items()))
    header = next(open_file(find_files([Source(file=development.file)], run)[0], Wanted()).batches(), None)
    column = "factor" if header is not None and "factor" in map(fold, header.columns) else "reported"
    table = read_table(
        role, development.file, {"age": Field("months", "number"), "value": Field(column, "number")}, run
    )
    rows = sorted(table.select("age", "value").rows())
    low, high = (0.5, np.inf) if column == "factor" else (1e-6, 2)
    if any(not low <= value <= high for _, value in rows) or any(a[0] == b[0] for a, b in pairwise(rows)):
        raise InputError(
            f"{development.file}: give each of 'months' once, with a share reported (0.7 or 70%) or a factor (1.43)."
        )
    return {age: 1 / value if column == "factor" else value for age, value in rows}
