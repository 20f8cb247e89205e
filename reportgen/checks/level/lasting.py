"""The level that lasts, apart from the season and from each period's luck. It decides, and it is the remedy."""

from math import exp, hypot, log
from typing import Literal, NamedTuple

import numpy as np

from reportgen.checks.base import Outcome
from reportgen.checks.case import Case, Kept, Side, quiet_status
from reportgen.checks.level.measure import Level, check_level, is_outside, judged_log_ratio
from reportgen.checks.pooling import WINDOWS, periods_needed
from reportgen.estimates import Estimate, Result
from reportgen.spec.labels import MONTHS_IN
from reportgen.stats.inference import TAILS_95, detectable
from reportgen.stats.lasting import History, Mixture, Reading

LIKELIER_THAN_NOT = 0.5
PART_OF_BAND = 0.5
"""A move in the level counts from this share of the green band."""
NOTABLE_SEASON = 0.02
"""A season that moves A/E by less than this goes unmentioned."""
_READINGS, _HISTORIES = Kept[Reading](), Kept[History]()
Pattern = Literal["steady", "standing", "step", "creep"]


class Point(Result):
    """The lasting level in one period, as it looks today."""

    period: str
    ratio: float


class LastingLevel(Outcome):
    """A/E without the season and without each period's luck. A named event is left out of it."""

    ratio: float
    lower: float
    upper: float
    since: str | None = None
    """The period in which it most likely moved."""
    pattern: Pattern
    certainty: float
    """The probability that it lies beyond half of the green band, on the side of `ratio`, and has lasted."""
    season: float
    """What this period's season multiplies A/E by."""
    luck: float
    """The standard deviation of a period's ln(A/E) that sampling, the season and the level leave unexplained."""
    is_out_of_line: bool = False
    """The period is far from what the earlier ones foretold, or is off in a season that has not been seen."""
    is_before: bool = False
    """`ratio` is the level as it stood before the period."""
    is_new_season: bool = False
    event: str | None = None
    foretold: Estimate | None = None
    """The 95% range for this period's A/E, from the earlier ones."""
    forecast: Estimate | None = None
    """The same for the next period, with the model as it is and barring an event."""
    path: list[Point] = []

    @property
    def factor(self) -> Estimate:
        """With its 95% interval."""
        return Estimate(value=self.ratio, lower=self.lower, upper=self.upper)

    @property
    def has_shifted(self) -> bool:
        """Whether it calls for recalibration."""
        return self.is_alarm and not self.is_alone

    def gap_in(self, side: Side) -> Estimate:
        """Actual less expected in a period like this one, were it at the lasting level."""
        cells, loss = side.sample.rates, side.setting.loss
        value, lower, upper = (
            (cells.weight * loss.corrected(cells.rate, ratio)).sum() - cells.expected.sum()
            for ratio in (self.ratio, self.lower, self.upper)
        )
        return Estimate(value=value, lower=lower, upper=upper)

    def verdict_on(self, level: Level) -> Level:
        """The period's own figures, with this verdict."""
        names = ("status", "is_alarm", "is_alone", "detectable", "periods_needed")
        return level.model_copy(update={name: getattr(self, name) for name in names})


class _Judged(NamedTuple):
    level: Estimate
    certainty: float
    """The probability that it is beyond half the band."""
    has_shifted: bool


def check_lasting_level(case: Case) -> LastingLevel | None:
    """None in a validation, and for a period with no rows."""
    side = case.current
    if side.index is None or not side.sample.weight:
        return None
    now, before = _history(case), _history(case, with_current=False)
    foretold = _forecast(before, case, side.index)
    in_season = exp(_reading(side, case).value - before.season_of(side.index))
    is_before = _is_out_of_line(case, side.index, foretold)
    history = before if is_before else now
    judged = _judged(history, case)
    verdict, level = _verdict(case, judged, in_season, is_before=is_before), judged.level
    pattern, since = _pattern(history, case, level)
    return LastingLevel(
        **dict(verdict),
        ratio=level.value,
        lower=level.lower,
        upper=level.upper,
        since=since,
        pattern=pattern,
        certainty=judged.certainty,
        season=exp(history.season_of(side.index)) / _yearly_mean(history),
        luck=history.typical_luck,
        is_out_of_line=verdict.is_alone or (is_before and is_outside(in_season, case.limits.ae_green)),
        is_before=is_before,
        is_new_season=_is_new_season(before, side.index),
        event=side.event,
        foretold=_range(foretold),
        forecast=_range(_forecast(now, case, side.index + 1)),
    )


def _is_out_of_line(case: Case, index: int, foretold: Mixture) -> bool:
    """Whether a quarter or a month is too odd to count towards the level until the next one bears it out.

    It is if it is far from what was foretold, or is off in a new season and does not by itself prove a shift.
    """
    if case.setting.grain == "year" or case.current.event:
        return False
    before, reading = _history(case, with_current=False), _reading(case.current, case)
    # A handful of claims can fall far short in logs by chance, which their own error allows for.
    wide = before.forecast(index, reading.error**2) if reading.value < foretold.mean else foretold
    below = wide.below(reading.value)
    is_unlikely = min(below, 1 - below) < case.setting.alpha("level") / 2
    if is_unlikely and is_outside(exp(reading.value - foretold.mean), case.limits.ae_green):
        return True
    return (
        _is_new_season(before, index) and check_level(case).is_alarm and not _judged(_history(case), case).has_shifted
    )


def _is_new_season(history: History, index: int) -> bool:
    seasons = {own.period % history.per_year for own in history.readings if own.period is not None}
    return history.per_year > 1 and index % history.per_year not in seasons


def _verdict(case: Case, judged: _Judged, in_season: float, *, is_before: bool) -> Outcome:
    """`in_season` is the period's A/E without its season. With `is_before`, the period had no part in `judged`."""
    limits, level = case.limits, judged.level.value
    sides = [own for own in case.judged if not own.event][-WINDOWS[case.setting.grain][-1] :]
    # A handful of amounts says too little about their own spread.
    claims = sum(own.sample.claims for own in (case.reference, *sides))
    if not sides or (case.setting.model.measure.is_money and claims < limits.min_claims):
        return Outcome(status="thin", alpha=limits.false_alarm_budget)
    is_off = is_outside(in_season, limits.ae_green)
    # A period that has come back, as after an overlay, is no ground for the old remedy.
    is_alone = is_before and ((in_season - 1) / (level - 1) < 1 if judged.has_shifted else is_off)
    smallest = _detectable(_history(case), len(sides), case.setting.alpha("level"))
    is_near = is_outside(level, limits.ae_green) or (case.setting.grain == "year" and is_off)
    status = quiet_status(smallest, limits.detectable_level, is_near=is_near)
    if judged.has_shifted or is_alone:
        status = "red" if not is_alone and is_outside(level, limits.ae_amber) else "amber"
    return Outcome(
        status=status,
        is_alarm=judged.has_shifted or is_alone,
        is_alone=is_alone,
        detectable=smallest,
        periods_needed=periods_needed(case, len(sides), smallest, limits.detectable_level),
        alpha=limits.false_alarm_budget,
    )


def with_path(own: LastingLevel, case: Case) -> LastingLevel:
    """With the level in each period, for the chart."""
    history = _history(case, with_current=not own.is_before)
    labels, ratios = _labels(case), np.exp(history.path()) * _yearly_mean(history)
    readings = zip(history.readings, ratios, strict=True)
    path = [Point(period=labels[at.period], ratio=ratio) for at, ratio in readings if at.period is not None]
    return own.model_copy(update={"path": path})


def _labels(case: Case) -> dict[int | None, str]:
    return {side.index: side.label for side in (*case.reference_periods, *case.judged)}


def _reading(side: Side, case: Case) -> Reading:
    def read() -> Reading:
        value, error = judged_log_ratio(check_level(Case(case.reference, side)))
        return Reading(side.index, value, error, min(side.level_error, error))

    return _READINGS.of(side, read) if side.sample.weight else Reading(None, 0.0, 1.0, 0.0)


def _history(case: Case, *, with_current: bool = True) -> History:
    """Each is kept on its last period, since that is the next period's past."""
    reference = [side for side in case.reference_periods if not side.event] or [case.reference]
    judged = [side for side in (case.judged if with_current else case.earlier) if not side.event]
    readings = [_reading(side, case)._replace(is_reference=True) for side in reference]
    readings += [_reading(side, case) for side in judged]
    return _HISTORIES.of((*reference, *judged)[-1], lambda: History(readings, 12 // MONTHS_IN[case.setting.grain]))


def _yearly_mean(history: History) -> float:
    """Seasons add up to nothing in logs, and so to a little more than nothing in claims."""
    return float(np.mean([exp(history.season_of(index)) for index in range(history.per_year)]))


def _range(logs: Mixture) -> Estimate:
    lower, upper = (exp(logs.quantile(share)) for share in TAILS_95)
    return Estimate(value=exp(logs.mean), lower=lower, upper=upper)


def _judged(history: History, case: Case) -> _Judged:
    logs, scale, band = history.level(), _yearly_mean(history), case.limits.ae_green
    estimate = _range(logs).times(scale)
    below = logs.below(log((1 + PART_OF_BAND * band * (1 if estimate.value > 1 else -1)) / scale))
    certainty = 1 - below if estimate.value > 1 else below
    if history.per_year > 1 and (rests_on_last := history.chances[0, -1]) >= LIKELIER_THAN_NOT:
        certainty = min(certainty, 1 - rests_on_last)
    is_sure = 1 - certainty < case.limits.false_alarm_budget
    return _Judged(estimate, certainty, is_sure and is_outside(estimate.value, band))


def _pattern(history: History, case: Case, estimate: Estimate) -> tuple[Pattern, str | None]:
    steps, creeps = history.chances
    moved = np.ptp(history.path())
    if steps.sum() + creeps.sum() < LIKELIER_THAN_NOT or moved < PART_OF_BAND * case.limits.ae_green:
        return "standing" if is_outside(estimate.value, case.limits.ae_green) else "steady", None
    pattern: Pattern = "step" if steps.sum() >= creeps.sum() else "creep"
    at = int((steps if pattern == "step" else creeps).argmax())
    return pattern, _labels(case).get(history.readings[at].period)


def _detectable(history: History, periods: int, alpha: float) -> float:
    """The smallest shift that would be found, had it lasted through the periods that are pooled."""
    readings = history.readings[-periods:]
    precision = sum(1 / (max(own.error**2 - own.shared_error**2, 1e-12) + history.typical_luck**2) for own in readings)
    shared = sum(own.shared_error for own in readings) / len(readings)
    return detectable(hypot(precision**-0.5, shared), alpha, sides=2)


def _forecast(history: History, case: Case, index: int) -> Mixture:
    """For a period as large as this one, with the sampling error that it would have at the level foretold."""
    reading, usual = _reading(case.current, case), history.path()[-1] + history.season_of(index)
    return history.forecast(index, min(reading.error**2 * exp(reading.value - usual), 1.0))
