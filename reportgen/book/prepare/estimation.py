"""Estimates the share of each period's claims that is known, from dated claims or from a triangle."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import Literal

import numpy as np
import polars as pl

from reportgen.book.plan import Plan
from reportgen.book.prepare.dated_claims import DatedClaims
from reportgen.development import DevelopedPeriod, Pace, Pattern, Source
from reportgen.spec.models import Model
from reportgen.spec.periods import MONTHS_IN
from reportgen.stats.cells import Floats
from reportgen.stats.chain_ladder import ChainLadder, latest_diagonal

HALF_LIFE_MONTHS, HALF_LIFE_PERIODS = 12, 2
"""A diagonal's weight halves in the longer of these."""
LEAST_SHARE, WIDEST_ERROR = 0.1, 0.25
"""A period is not judged on less, or with more."""
RUN_OFF = 0.01
"""A share of claims so small that a step which adds it is the last, and a period which lacks it is over."""
PACE_ALPHA, LEAST_CHANGE = 0.01, {"delay": 0.03, "diagonal": 0.1}
UNSETTLED_ERROR = 0.5
"""Of the unreported share, once the pace has changed and the past is a poor guide."""
INTERPOLATION_ERROR = 0.15
"""Of a step, half way between two of a triangle's ages."""


@dataclass(frozen=True)
class _Share:
    known: float | None
    value: float = np.nan
    mack_error: float = np.nan
    error: float = np.nan
    """Without the chance of which claims came early, which every test counts already."""

    @classmethod
    def at(cls, ladder: ChainLadder, column: int, known: float | None, usual: float) -> "_Share":
        if not (volume := known if known and known > 0 else usual) > 0:
            return cls(known)
        errors = (ladder.error(column, volume, with_chance=with_chance) for with_chance in (True, False))
        return cls(known, ladder.share(column), *errors)

    def over(self, count: "_Share") -> "_Share":
        """That of the average cost."""
        errors = hypot(self.mack_error, count.mack_error), hypot(self.error, count.error)
        return _Share(self.known, self.value / count.value, *errors)

    @property
    def is_usable(self) -> bool:
        return self.value >= LEAST_SHARE and self.error <= WIDEST_ERROR


def from_claims(dated: DatedClaims, model: Model, plan: Plan, slots: Sequence[int], mature_at: int) -> Pattern:
    """For the claims of one model."""
    target, claims = model.measure, plan.spec.data.claims
    source: Source = "transactions" if claims and claims.transaction_date and target.is_money else "report_dates"
    if target.is_money and source != "transactions":
        return Pattern(source=source, lack="undated_amounts")
    cells, size = dated.cells(model, is_money=target.is_money)
    triangle = dated.triangle(cells)
    if not _reaches_the_end(triangle, _age(plan, dated.slots.start), mature_at):
        return Pattern(source=source, lack="short_history")
    shares = _shares(dated, cells, size, plan, slots)
    if target.is_per_claim:
        counts = _shares(dated, *dated.cells(model, is_money=False), plan, slots)
        shares = {slot: share.over(counts[slot]) for slot, share in shares.items()}
    judged = max((slot for slot, share in shares.items() if share.is_usable), default=slots[-1])
    delays = dated.delays(judged)
    by_delay = _pace("delay", delays[:3], plan.timeline.labels[delays[3]]) if delays else None
    paces = [by_delay, _pace("diagonal", latest_diagonal(triangle, size))]
    found = sorted(filter(None, paces), key=lambda pace: pace.change is None)
    return _pattern(source, shares, found[0] if found else None, plan)


def _shares(
    dated: DatedClaims, cells: pl.DataFrame, size: float, plan: Plan, slots: Sequence[int]
) -> dict[int, _Share]:
    whole = dated.triangle(cells)
    fitted, shares = ChainLadder.fit(whole, _decay(plan), size), {}
    for slot in slots:
        lag, triangle, ladder = dated.now - slot, whole, fitted
        to_come, added = pl.col("occurred") > lag, pl.col("added")
        is_over = _age(plan, slot) >= 0 and cells.select(added.filter(to_come).sum() <= RUN_OFF * added.sum()).item()
        if not is_over and plan.earns_exposure:
            # Its exposure stops at the valuation date, so the share is of the losses that have happened by this age.
            triangle = dated.triangle(cells.filter(~to_come))
            ladder = ChainLadder.fit(triangle, _decay(plan), size)
        elif not is_over:
            # Nothing says whether an exposure column runs to the valuation date or to the end of cover.
            shares[slot] = _Share(None)
            continue
        known = float(triangle[slot - dated.slots.start, lag])
        shares[slot] = _Share.at(ladder, lag, known, float(np.nanmean(triangle[:, lag])))
    return shares


def from_triangle(
    triangle: Floats, ages: Floats, first: int, model: Model, plan: Plan, slots: Sequence[int], mature_at: int
) -> Pattern:
    """`ages` are its columns' months since a period's last day, and `first` is the slot of its first row."""
    if not len(ages) or not _reaches_the_end(triangle, ages[-1], mature_at):
        return Pattern(source="triangle", lack="short_history")
    size = 0.0 if model.measure.is_money else 1.0
    ladder, shares = ChainLadder.fit(triangle, _decay(plan), size), {}
    for slot in slots:
        if (age := _age(plan, slot)) < max(ages[0], 0):
            shares[slot] = _Share(None)
            continue
        place = float(np.interp(age, ages, np.arange(len(ages))))
        column, part = int(place), place % 1
        cell = triangle[slot - first, column] if 0 <= slot - first < len(triangle) and not part else np.nan
        share = _Share.at(ladder, column, None if np.isnan(cell) else cell, float(np.nanmean(triangle[:, column])))
        if part:
            step = ladder.share(column + 1) - share.value
            value = share.value + part * step
            error = hypot(share.error, INTERPOLATION_ERROR * 4 * part * (1 - part) * step / value)
            share = _Share(None, value, share.mack_error, error)
        shares[slot] = share
    return _pattern("triangle", shares, _pace("diagonal", latest_diagonal(triangle, size)), plan)


def _age(plan: Plan, slot: int) -> float:
    return plan.timeline.period(slot).age_in_months(plan.spec.as_at)


def _decay(plan: Plan) -> float:
    return float(0.5 ** min(MONTHS_IN[plan.timeline.grain] / HALF_LIFE_MONTHS, 1 / HALF_LIFE_PERIODS))


def _reaches_the_end(triangle: Floats, oldest: float, mature_at: int) -> bool:
    """Whether some period is mature, or has stopped growing. Otherwise nothing shows what is still to come."""
    if triangle.shape[1] < 2 or not np.nansum(triangle) > 0:
        return False
    return oldest >= mature_at or abs(ChainLadder.fit(triangle).factors[-1] - 1) <= RUN_OFF


def _pace(
    measure: Literal["delay", "diagonal"], found: tuple[float, float, float] | None, since: str | None = None
) -> Pace | None:
    if found is None:
        return None
    latest, usual, p_value = found
    has_changed = p_value < PACE_ALPHA and abs(latest - usual) > LEAST_CHANGE[measure] * usual
    way: Literal["faster", "slower"] = "slower" if (latest > usual) == (measure == "delay") else "faster"
    return Pace(
        measure=measure, latest=latest, usual=usual, p_value=p_value, change=way if has_changed else None, since=since
    )


def _pattern(source: Source, shares: dict[int, _Share], pace: Pace | None, plan: Plan) -> Pattern:
    doubt = UNSETTLED_ERROR if pace and pace.change else 0.0
    periods = [
        DevelopedPeriod(
            period=plan.timeline.labels[slot],
            months=_age(plan, slot),
            known=share.known,
            share=share.value if share.is_usable else None,
            mack_error=share.mack_error if share.is_usable else None,
            error=hypot(share.error, doubt * (1 - share.value)) if share.is_usable else None,
        )
        for slot, share in shares.items()
    ]
    return Pattern(source=source, periods=periods, pace=pace)
