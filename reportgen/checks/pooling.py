"""Runs a check on the last few periods together, so that a thin book gets its answer and one storm decides nothing."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil, sqrt
from typing import Any

from reportgen.checks.base import Check, Effect, Evidence, OutcomeT, PooledCheck, ResultT
from reportgen.checks.comparison import Comparison, PeriodData
from reportgen.checks.outcome import UNPROVEN
from reportgen.spec.labels import Grain
from reportgen.stats.cells import RateCells
from reportgen.stats.reserving.completeness import Completeness
from reportgen.stats.sample import Sample

WINDOWS = {"year": (1, 2, 4), "quarter": (1, 2, 4, 8), "month": (1, 3, 6, 12, 24)}
POOLED_REPLICATES = 200
"""A pooled Gini needs only its standard error from the bootstrap."""
STILL_CLEAR = 1.645
"""Standard errors by which a finding must stand without any one of its periods."""
GONE = 2.0
"""Standard errors by which the latest period must fall short of a finding, for that to have passed."""
MOST_OF_IT = 0.5
"""The share of a finding that must be left in either case."""


def run_over_time(check: Check[ResultT], comparison: Comparison, evidence: Evidence) -> ResultT | None:
    """Run a check on the period and, if it is a `PooledCheck`, on windows of the latest periods too."""
    if isinstance(check, PooledCheck) and _can_pool(comparison):
        return _deciding_result(check, comparison, evidence)
    return check.run(comparison, evidence)


def _deciding_result(check: PooledCheck[OutcomeT], comparison: Comparison, evidence: Evidence) -> OutcomeT:
    """Return the result of the shortest window that shows a lasting fault, or else that has enough data."""
    usable = usable_periods(comparison)
    lengths = sorted({min(length, len(usable)) for length in WINDOWS[comparison.setting.grain]})
    tried: list[OutcomeT] = []
    for length in lengths:
        window = pooled_window(comparison, length, check, len(lengths))
        result = check.run(window, evidence)
        if window.current.label != comparison.current.label:
            result = result.model_copy(update={"window": window.current.label, "periods": length})
        if result.is_alarm and _lasts(check, result, window, usable[-length:]):
            return result
        tried.append(result)
    shortest = tried[0]
    if shortest.is_alarm and usable[-1] is comparison.current and not comparison.current.event:
        return shortest.model_copy(update={"is_alone": True})
    quiet = [result for result in tried if not result.is_alarm]
    if not quiet:
        return shortest.model_copy(update={"is_alarm": False, "status": "thin", "detectable": None})
    result = next((result for result in quiet if result.status not in UNPROVEN), quiet[-1])
    expected = sum(period.sample.expected for period in usable[-result.periods :])
    reference_share = 0.0 if check.ignores_level else expected / (expected + comparison.reference.sample.expected)
    for_green = check.detectable_for_green(comparison.limits)
    wait = periods_needed(comparison, result.periods, result.detectable, for_green, reference_share)
    return result.model_copy(update={"periods_needed": wait})


def pooled_window(comparison: Comparison, length: int, check: Check[Any], windows_tried: int = 1) -> Comparison:
    """Return the comparison in which the last `length` periods, each at the same level, are the current one.

    A check that is not pooled gets `comparison` as it is.
    """
    if not (isinstance(check, PooledCheck) and _can_pool(comparison)):
        return comparison
    periods = usable_periods(comparison)[-length:]
    reference, current = comparison.reference, periods[-1]
    if length > 1:
        reference_periods = [period for period in comparison.reference_periods if not period.why_untestable]
        if len(reference_periods) > 1:
            reference = _pooled(reference_periods, "reference")
        current = _pooled(periods, f"{periods[0].label} to {periods[-1].label}")
    if check.ignores_level and is_levelled(length, comparison.setting.grain):
        current = current.at_level(1.0)
    return replace(comparison, reference=reference, current=current, windows_tried=windows_tried)


def is_levelled(periods: int, grain: Grain) -> bool:
    """Return whether a check that ignores the level gets this window at an A/E of 1. Only a single year does not."""
    return periods > 1 or grain != "year"


def periods_needed(
    comparison: Comparison, periods: int, smallest: float | None, needed: float | None, reference_share: float = 0.0
) -> int | None:
    """Return about how many more periods would bring the smallest detectable change down to `needed`, if any would.

    `reference_share` is the part of the test's variance that comes from the reference, and so will not shrink.
    """
    if not (smallest and needed) or smallest <= needed or (room := (needed / smallest) ** 2 - reference_share) <= 0:
        return None
    total = ceil(periods * (1 - reference_share) / room)
    return total - periods if total <= WINDOWS[comparison.setting.grain][-1] else None


def _can_pool(comparison: Comparison) -> bool:
    return comparison.current.period_number is not None and bool(comparison.current.sample.weight)


def usable_periods(comparison: Comparison) -> list[PeriodData]:
    """Return the judged periods that a window may hold: those with claims and no event, or else the current one."""
    return [period for period in comparison.judged if not (period.event or period.why_untestable)] or [
        comparison.current
    ]


def _pooled(periods: Sequence[PeriodData], label: str) -> PeriodData:
    """Return the periods as one, at their joint A/E. It is cached on the last, since several checks ask for it."""

    def pooled() -> PeriodData:
        weights = [period.sample.expected / sum(other.sample.expected for other in periods) for period in periods]
        level = sum(weight * period.level for weight, period in zip(weights, periods, strict=True))
        return replace(
            joined_periods(periods, label, level),
            setting=replace(periods[0].setting, replicates=min(periods[0].setting.replicates, POOLED_REPLICATES)),
            level_error=sum(weight * period.level_error for weight, period in zip(weights, periods, strict=True)),
        )

    return periods[-1].cached(("pooled", label), pooled)


def joined_periods(periods: Sequence[PeriodData], label: str, level: float | None = None) -> PeriodData:
    """Return several periods as one side, each brought to the same `level` if that is given.

    A period's share reported and its own level go into its weight, and not into its predictions. Otherwise they would
    rank whole periods, and a model with one price for all would seem to tell high risks from low.
    """
    setting, levelled = periods[0].setting, [period.at_level(level) if level else period for period in periods]
    samples, expected = [period.sample for period in levelled], [period.sample.expected for period in periods]
    completeness, rates = Completeness.pooled([period.completeness for period in periods], expected), None
    if setting.model.measure.is_probability:
        scale = sum(claims * period.scale for claims, period in zip(expected, levelled, strict=True)) / sum(expected)
    else:
        as_priced = sum(period.sample.expected / period.scale for period in periods)
        scale = sum(sample.expected for sample in samples) / as_priced
        if len({period.scale for period in levelled}) > 1:
            reweighted = [
                period.sample.rates.scaled(1 / period.scale).stretched(corrected.scale / scale)
                for period, corrected in zip(periods, levelled, strict=True)
            ]
            rates = RateCells.pooled(reweighted).scaled(scale)
    return PeriodData(setting, label, Sample.pooled(samples, rates), scale=scale, completeness=completeness)


def _lasts(check: PooledCheck[OutcomeT], result: OutcomeT, window: Comparison, periods: Sequence[PeriodData]) -> bool:
    """Return whether an alarm over these periods is a lasting one.

    A whole year is enough. Otherwise no one period may account for it, and the latest must not have shed it.
    """
    if len(periods) == 1:
        return window.setting.grain == "year" and not periods[0].event
    effects = [check.effect(result, replace(window, current=period)) for period in periods]
    known = [effect for effect in effects if effect and effect.standard_error > 0]
    if len(known) < 2:
        return True
    overall, latest = _weighted_mean(known).size, effects[-1]
    if latest and latest.size < min(MOST_OF_IT * overall, overall - GONE * latest.standard_error):
        return False
    without_one = (_weighted_mean(known[:index] + known[index + 1 :]) for index in range(len(known)))
    return all(rest.size > max(STILL_CLEAR * rest.standard_error, MOST_OF_IT * overall) for rest in without_one)


def _weighted_mean(effects: Sequence[Effect]) -> Effect:
    """Return the inverse-variance weighted mean."""
    precision = sum(error**-2 for _, error in effects)
    return Effect(sum(size / error**2 for size, error in effects) / precision, sqrt(1 / precision))
