"""The level that lasts, apart from the season and from each period's luck. It decides, and it is the remedy."""

from collections.abc import Sequence
from math import exp, hypot, log
from typing import Literal

import numpy as np

from reportgen.checks.base import Outcome
from reportgen.checks.case import Case, Side, quiet_status
from reportgen.checks.level.measure import Level, check_level, is_outside, judged_log_ratio
from reportgen.checks.pooling import WINDOWS, periods_needed
from reportgen.estimates import Estimate, Result, Status
from reportgen.spec.labels import MONTHS_IN
from reportgen.stats.inference import detectable
from reportgen.stats.lasting import History, Mixture, Reading

LIKELIER_THAN_NOT = 0.5
NOTABLE_SEASON = 0.02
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


def check_lasting_level(case: Case) -> LastingLevel | None:
    """None in a validation, and for a period with no rows."""
    side, limits, alpha = case.current, case.limits, case.setting.alpha("level")
    if side.index is None or not side.sample.weight:
        return None
    now, before = _history(case), _history(case, with_current=False)
    reading, foretold = _reading(side, case), _forecast(before, side, case, side.index)
    is_yearly, value = now.per_year == 1, reading.value
    # A handful of claims can fall far short in logs by chance, which their own error allows for.
    wide = before.forecast(side.index, reading.error**2) if value < foretold.mean else foretold
    is_new_season = not is_yearly and not any(
        own.period is not None and (side.index - own.period) % now.per_year == 0 for own in before.readings
    )
    is_surprise = min(wide.below(value), 1 - wide.below(value)) < alpha / 2
    is_surprise &= is_outside(exp(value - foretold.mean), limits.ae_green)
    in_season = exp(value - before.season_of(side.index))
    is_off, is_odd = (
        is_outside(in_season, limits.ae_green),
        is_surprise or (is_new_season and check_level(case).is_alarm),
    )
    is_before = not is_yearly and not side.event and is_odd and (is_surprise or not _judged(now, case)[2])
    history = before if is_before else now
    estimate, certainty, has_shifted = _judged(history, case)
    # A period that has come back, as after an overlay, is no ground for the old remedy.
    is_alone = is_before and ((in_season - 1) / (estimate.value - 1) < 1 if has_shifted else is_off)
    judged = [own for own in case.judged if not own.event][-WINDOWS[case.setting.grain][-1] :]
    # A handful of amounts says too little about their own spread.
    claims = sum(own.sample.claims for own in (case.reference, *judged))
    can_judge = bool(judged) and (not case.setting.model.measure.is_money or claims >= limits.min_claims)
    has_shifted, is_alone = has_shifted and can_judge, is_alone and can_judge
    smallest = _detectable(now, len(judged), alpha) if can_judge else None
    is_near = is_outside(estimate.value, limits.ae_green) or (is_yearly and is_off)
    status: Status = quiet_status(smallest, limits.detectable_level, is_near=is_near)
    if has_shifted or is_alone:
        status = "red" if not is_alone and is_outside(estimate.value, limits.ae_amber) else "amber"
    pattern, since = _pattern(history, case, estimate)
    return LastingLevel(
        status=status,
        is_alarm=has_shifted or is_alone,
        is_alone=is_alone,
        detectable=smallest,
        periods_needed=periods_needed(case, len(judged), smallest, limits.detectable_level),
        alpha=limits.false_alarm_budget,
        ratio=estimate.value,
        lower=estimate.lower,
        upper=estimate.upper,
        since=since,
        pattern=pattern,
        certainty=certainty,
        season=exp(history.season_of(side.index)) / _yearly_mean(history),
        luck=history.typical_luck,
        is_out_of_line=is_alone or (is_before and is_off),
        is_before=is_before,
        is_new_season=is_new_season,
        event=side.event,
        foretold=_range(foretold),
        forecast=_range(_forecast(now, side, case, side.index + 1)),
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


def _reading(side: Side, case: Case, *, is_reference: bool = False) -> Reading:
    if not side.sample.weight:
        return Reading(None, 0.0, 1.0, 0.0, is_reference)
    if "reading" not in side.memo:
        value, error = judged_log_ratio(check_level(Case(case.reference, side)))
        side.memo["reading"] = Reading(side.index, value, error, min(side.level_error, error), is_reference)
    return side.memo["reading"]


def _history(case: Case, *, with_current: bool = True) -> History:
    """Each is kept on its last period, since that is the next period's past."""
    reference: Sequence[Side] = [side for side in case.reference_periods if not side.event] or [case.reference]
    judged = [side for side in (case.judged if with_current else case.earlier) if not side.event]
    last = (*reference, *judged)[-1]
    if "history" not in last.memo:
        readings = [_reading(side, case, is_reference=True) for side in reference]
        readings += [_reading(side, case) for side in judged]
        last.memo["history"] = History(readings, 12 // MONTHS_IN[case.setting.grain])
    return last.memo["history"]


def _yearly_mean(history: History) -> float:
    """Seasons add up to nothing in logs, and so to a little more than nothing in claims."""
    return float(np.mean([exp(history.season_of(index)) for index in range(history.per_year)]))


def _range(logs: Mixture) -> Estimate:
    return Estimate(value=exp(logs.mean), lower=exp(logs.quantile(0.025)), upper=exp(logs.quantile(0.975)))


def _judged(history: History, case: Case) -> tuple[Estimate, float, bool]:
    """The level, the probability that it is beyond half the band, and whether that calls for recalibration."""
    logs, scale, band = history.level(), _yearly_mean(history), case.limits.ae_green
    estimate = _range(logs).times(scale)
    below = logs.below(log((1 + band / 2 * (1 if estimate.value > 1 else -1)) / scale))
    certainty = 1 - below if estimate.value > 1 else below
    if history.per_year > 1 and (rests_on_last := history.chances[0, -1]) >= LIKELIER_THAN_NOT:
        certainty = min(certainty, 1 - rests_on_last)
    return estimate, certainty, 1 - certainty < case.limits.false_alarm_budget and is_outside(estimate.value, band)


def _pattern(history: History, case: Case, estimate: Estimate) -> tuple[Pattern, str | None]:
    steps, creeps = history.chances
    moved = np.ptp(history.path())
    if steps.sum() + creeps.sum() < LIKELIER_THAN_NOT or moved < case.limits.ae_green / 2:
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


def _forecast(history: History, side: Side, case: Case, index: int) -> Mixture:
    """For a period as large as this one, with the sampling error that it would have at the level foretold."""
    reading, usual = _reading(side, case), history.path()[-1] + history.season_of(index)
    return history.forecast(index, min(reading.error**2 * exp(reading.value - usual), 1.0))
