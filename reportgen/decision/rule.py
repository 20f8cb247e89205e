"""The whole rule. The first step that is met gives the recommendation."""

from dataclasses import dataclass

from reportgen.estimates import Status
from reportgen.results.checks import FLATTEST_SLOPE, Check, Decomposition, Level, Ranking, Segments
from reportgen.results.monitoring import Cause, Decision, Recommendation, Step
from reportgen.spec.thresholds import Thresholds

LARGEST_LOCAL_SHARE = 0.3
LARGEST_UNEXPLAINED = 0.3
IMPLAUSIBLE = 8.0
"""An A/E this many times out, either way, is a fault in the data before it is one in the model."""


@dataclass(frozen=True)
class Evidence:
    """The four deciding checks, on one period."""

    level: Level
    ranking: Ranking
    calibration: Decomposition
    segments: Segments


def decide(evidence: Evidence, limits: Thresholds, *, lacks_claims: bool = False) -> Decision:
    steps = _steps(evidence, limits)
    unproven = [name for name, check in vars(evidence).items() if check.status in ("thin", "untested")]
    recommendation: Recommendation = "NO_ACTION"
    cause: Cause = "none"
    if evidence.level.reason == "no_period":
        recommendation, cause = "INVESTIGATE", "no_period"
    elif evidence.level.is_alarm and (evidence.level.actual or 0) <= 0:
        # No factor can mend a feed of claims that has failed.
        recommendation, cause = "INVESTIGATE", "no_claims"
    elif evidence.level.is_alarm and not 1 / IMPLAUSIBLE < (evidence.level.ratio or 1) < IMPLAUSIBLE:
        recommendation, cause = "INVESTIGATE", "implausible"
    elif step := next((step for step in steps if step.outcome == "met"), None):
        recommendation, cause = step.leads_to, _cause(step, evidence)
    if lacks_claims and cause == "level" and (evidence.level.ratio or 0) < 1:
        recommendation, cause = "INVESTIGATE", "lost_claims"
    return Decision(recommendation=recommendation, cause=cause, steps=steps, unproven=unproven)


def _steps(evidence: Evidence, limits: Thresholds) -> list[Step]:
    level, ranking, calibration, segments = vars(evidence).values()
    gini, fit, lead = ranking.test, calibration.test, segments.lead()
    # Where the rest of the book is off as well, the level is the larger part and is mended first.
    is_general = lead is not None and not lead.rest_is_sound and (level.is_alarm or calibration.is_alarm)
    is_local = not is_general and _is_one_segments_doing(ranking, segments)
    clearest = lead or next(iter(segments.changed), None)
    skill = "met" if fit and fit.has_no_skill else "not_met" if fit and fit.could_show_skill else None
    return [
        Step(
            key="ranking",
            leads_to="REFIT",
            figure=gini and gini.model_effect.value,
            threshold=-limits.gini_fall,
            p_value=gini and gini.fall_p_value,
            alpha=ranking.alpha,
            outcome=_outcome(ranking, is_explained=is_local),
        ),
        Step(
            key="skill",
            leads_to="REFIT",
            figure=calibration.dsc,
            threshold=0,
            p_value=fit and fit.dsc.p_value,
            alpha=None,
            outcome=skill or ("untested" if fit is None else "not_met" if fit.dsc.p_value < 0.05 else "thin"),
        ),
        *_slope_step(calibration, is_explained=is_local),
        Step(
            key="segment",
            leads_to="INVESTIGATE",
            figure=clearest.change if clearest else segments.largest_change,
            threshold=limits.segment_change,
            p_value=clearest.p_value if clearest else segments.smallest_p_value,
            alpha=segments.alpha,
            outcome=_outcome(segments, is_explained=is_general),
        ),
        Step(
            key="level",
            leads_to="RECALIBRATE",
            figure=level.ratio,
            threshold=limits.ae_green,
            p_value=level.p_value,
            alpha=level.alpha,
            outcome=_outcome(level),
        ),
        Step(
            key="calibration",
            leads_to="RECALIBRATE",
            figure=fit and fit.move,
            threshold=limits.recalibration_move,
            p_value=fit and fit.deciding_p_value,
            alpha=calibration.alpha,
            outcome=_outcome(calibration),
        ),
    ]


def _slope_step(calibration: Decomposition, *, is_explained: bool) -> list[Step]:
    """Only where the correction that fits would flatten or reverse the order of risks, and so is no correction."""
    fit = calibration.test
    if not (fit and fit.slope_is_off and fit.flat_p_value is not None and calibration.is_alarm):
        return []
    figures = {"figure": fit.slope.value, "threshold": FLATTEST_SLOPE, "p_value": fit.flat_p_value}
    return [
        Step(
            key="slope",
            leads_to="REFIT",
            alpha=calibration.alpha,
            outcome="explained" if is_explained else "met",
            **figures,
        )
    ]


def _outcome(check: Check, *, is_explained: bool = False) -> str:
    if check.is_alarm:
        return "explained" if is_explained else "met"
    return check.status if check.status in ("thin", "untested") else "not_met"


def _is_one_segments_doing(ranking: Ranking, segments: Segments) -> bool:
    """Extra claims among the low risks lower the Gini too. That calls for a look at them, not for a new model."""
    lead = segments.lead()
    if lead is None or ranking.test is None or lead.share > LARGEST_LOCAL_SHARE:
        return False
    effect = ranking.test.model_effect
    rest, margin = effect.value - lead.gini_effect, effect.upper - effect.value
    stands_alone = all(abs(other.z) < 0.6 * abs(lead.z) for other in segments.changed if other is not lead)
    # Correlated features echo a segment's drift, so one that explains nearly all of the fall need not stand alone.
    is_enough = stands_alone or (lead.rest_is_sound and rest > LARGEST_UNEXPLAINED * effect.value)
    return is_enough and lead.gini_effect < 0 and rest > -1.25 * margin


def _cause(step: Step, evidence: Evidence) -> Cause:
    fit = evidence.calibration.test
    if step.key == "calibration":
        return "relativities" if fit and fit.slope_is_off else "level"
    return "no_skill" if step.key == "skill" else "flat" if step.key == "slope" else step.key


def status_of(decision: Decision) -> Status:
    if decision.recommendation == "REFIT" or decision.escalation:
        return "red"
    if decision.recommendation != "NO_ACTION":
        return "amber"
    return "thin" if {"level", "ranking"} & set(decision.unproven) else "green"
