"""What follows from a recommendation: the correction to apply, and whether to escalate."""

from collections.abc import Sequence
from itertools import takewhile
from math import isclose, log

from reportgen.checks.listing import Evidence
from reportgen.results.monitoring import Decision, Escalation, PeriodResult, Remedy
from reportgen.spec.thresholds import Thresholds


def remedy(decision: Decision, evidence: Evidence) -> Remedy | None:
    """The correction that brings the lasting level to 1, with the slope where that is off too."""
    lasting, own = evidence.lasting_level, evidence.decomposition
    if decision.recommendation != "RECALIBRATE" or lasting is None:
        return None
    after = lasting.forecast and lasting.forecast.times(1 / lasting.ratio)
    left = (evidence.ae.factor or lasting.factor).value / lasting.ratio
    fit, plain = own.test, Remedy(factor=lasting.factor, intercept=None, slope=None, ae_after=left, forecast=after)
    # Once the level is out of the fit, any significant slope would outweigh it, so the slope must matter by itself.
    is_wanted = own.is_sloped or not isclose(own.level or 0, 1)
    if fit is None or not (fit.slope_is_off and is_wanted and own.level) or fit.flat_p_value is not None:
        return plain
    # The fit is of s·m at the periods' own level, and the remedy is for m itself at the lasting one.
    intercept = fit.intercept.value + (fit.slope.value - 1) * log(own.scale) + log(lasting.ratio / own.level)
    return plain.model_copy(update={"intercept": intercept, "slope": fit.slope, "ae_after": fit.ae_after * left})


def escalation(judged: Sequence[PeriodResult], limits: Thresholds) -> Escalation | None:
    """`judged` holds the periods after the reference, up to the one in question."""
    if not judged:
        return None
    mature = [period for period in judged if period.is_mature][-2:]
    gaps = [(period.lasting_level or 1) - 1 if period.ae.is_alarm else 0 for period in mature]
    is_live = judged[-1].recommendation != "NO_ACTION"
    if is_live and len(gaps) == 2 and min(map(abs, gaps)) > limits.ae_escalate:
        return Escalation(kind="level", periods=[period.period for period in mature])
    run = list(takewhile(lambda period: period.recommendation != "NO_ACTION", reversed(judged)))
    if len(run) >= limits.persistence:
        return Escalation(kind="persistence", periods=[period.period for period in reversed(run)])
    return None
