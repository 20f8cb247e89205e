"""What follows from a recommendation: the correction to apply, and whether to escalate."""

from collections.abc import Sequence
from itertools import takewhile
from math import log

from reportgen.checks.listing import Evidence
from reportgen.results.monitoring import Decision, Escalation, PeriodResult, Remedy
from reportgen.spec.thresholds import Thresholds


def remedy(decision: Decision, evidence: Evidence, reported: float) -> Remedy | None:
    """`reported` is the share of the period's claims by which its predictions were scaled."""
    level, fit = evidence.ae, evidence.decomposition.test
    if decision.recommendation != "RECALIBRATE" or level.factor is None:
        return None
    factor = level.factor
    if fit is None or not fit.slope_is_off or fit.flat_p_value is not None:
        return Remedy(factor=factor, intercept=None, slope=None, ae_after=1.0)
    # The fit is of s·m, and the remedy is for m itself.
    intercept = fit.intercept.value + (fit.slope.value - 1) * log(reported)
    return Remedy(factor=factor, intercept=intercept, slope=fit.slope, ae_after=fit.ae_after)


def escalation(judged: Sequence[PeriodResult], limits: Thresholds) -> Escalation | None:
    """`judged` holds the periods after the reference, up to the one in question."""
    if not judged:
        return None
    mature = [period for period in judged if period.is_mature][-2:]
    gaps = [period.ae.factor.value - 1 if period.ae.factor and period.ae.is_alarm else 0 for period in mature]
    is_live = judged[-1].recommendation != "NO_ACTION"
    if is_live and len(gaps) == 2 and min(map(abs, gaps)) > limits.ae_escalate:
        return Escalation(kind="level", periods=[period.period for period in mature])
    run = list(takewhile(lambda period: period.recommendation != "NO_ACTION", reversed(judged)))
    if len(run) >= limits.persistence:
        return Escalation(kind="persistence", periods=[period.period for period in reversed(run)])
    return None
