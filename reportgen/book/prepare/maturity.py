"""Which periods' claims can be judged, and what share of them is known."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import polars as pl

from reportgen.book.extract.fields import Field
from reportgen.book.extract.files import find_files
from reportgen.book.extract.formats import open_file
from reportgen.book.extract.header import Wanted, fold
from reportgen.book.extract.reader import read_table
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import of_scope
from reportgen.book.prepare.dated_claims import DatedClaims, refuse_stale_claims
from reportgen.book.prepare.estimation import from_claims, from_triangle
from reportgen.book.prepare.sources import BookRun
from reportgen.book.prepare.triangle import read_triangle
from reportgen.book.timeline import Timeline
from reportgen.development import DevelopedPeriod, Pattern
from reportgen.errors import InputError
from reportgen.spec import ValidationSpec
from reportgen.spec.data import Source
from reportgen.spec.models import Development

COMPLETE = 0.005
"""A mature period that is estimated to be this near to complete is taken as it stands."""


@dataclass(frozen=True)
class Maturity:
    """How complete one period's claims are."""

    is_mature: bool
    reported: float | None
    """The share of ultimate claims known at the valuation date, or None where that is unknown."""
    error: float = 0.0
    """The relative standard error of `reported`."""


def patterns_of(
    run: BookRun, plan: Plan, slots: Sequence[int], claims: pl.DataFrame | None, booked: pl.DataFrame | None
) -> list[Pattern | None]:
    """Each model's, from its factors or its triangle, or else from the dates of its own among the matched `claims`."""
    spec, timeline = run.spec, plan.timeline
    if isinstance(spec, ValidationSpec):
        return [None] * len(spec.models)
    span, months = range(slots[0], slots[-1] + 1), spec.periods.maturity_months

    def of(position: int) -> Pattern | None:
        model = spec.models[position]
        if model.development and (file := model.development.triangle):
            triangle = read_triangle(f"models.{position}.development.triangle", file, run, timeline)
            return from_triangle(*triangle, model, plan, slots, months)
        if model.development:
            return Pattern(source="typed")
        if claims is None or "report_date" not in claims:
            return None
        refuse_stale_claims(claims, timeline, span, spec.as_at)
        scoped = plan.of_model(position)
        transactions = of_scope(booked, scoped) if booked is not None else None
        dated = DatedClaims.of(of_scope(claims, scoped), transactions, timeline, span, spec.as_at)
        return from_claims(dated, model, plan, slots, months)

    return [of(position) for position in range(len(spec.models))]


def maturities(
    run: BookRun, position: int, timeline: Timeline, slots: Iterable[int], estimated: Pattern | None
) -> dict[int, Maturity]:
    """One model's, by slot. A typed share is linear in age between the points of its pattern."""
    spec, development = run.spec, run.spec.models[position].development
    if isinstance(spec, ValidationSpec) or (spec.data.columns.outcome and not spec.periods.maturity_months):
        return dict.fromkeys(slots, Maturity(True, 1.0))
    months = spec.periods.maturity_months
    if estimated and estimated.periods:
        return {slot: _estimated(period, months) for slot, period in zip(slots, estimated.periods, strict=True)}
    pattern = _pattern(development, run, position) if development and not development.triangle else {}
    if max(pattern, default=-np.inf) < months:
        pattern[months] = 1.0

    def at(age: float) -> Maturity:
        is_mature = age >= months
        if age < min(pattern) and not is_mature:
            return Maturity(False, None)
        share = float(np.interp(age, list(pattern), list(pattern.values())))
        return Maturity(is_mature, share, abs(1 - share) / share * (development.uncertainty if development else 0))

    return {slot: at(timeline.period(slot).age_in_months(spec.as_at)) for slot in slots}


def _estimated(period: DevelopedPeriod, months: int) -> Maturity:
    is_mature = period.months >= months
    if is_mature and (period.share is None or abs(period.share - 1) < COMPLETE):
        return Maturity(True, 1.0)
    return Maturity(is_mature, period.share, period.error or 0.0)


def judged_slot(known: dict[int, Maturity], timeline: Timeline) -> int | None:
    """The latest period after the reference whose claims can be compared with anything."""
    return max((s for s, maturity in known.items() if s >= timeline.reference.stop and maturity.reported), default=None)


def _pattern(development: Development, run: BookRun, position: int) -> dict[float, float]:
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
