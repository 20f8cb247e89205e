"""What each finding costs in a year."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import Literal

from reportgen.decision.rule import Evidence
from reportgen.estimates import Estimate
from reportgen.results.checks import Segment
from reportgen.results.model import ModelResult, Money, Priced
from reportgen.results.monitoring import Cause
from reportgen.results.validation import Finding

_FINDINGS = {
    "level": ["level"],
    "relativities": ["calibration"],
    "ranking": ["no-skill", "overfitting", "ranking", "calibration"],
}
"""A validation's findings that each priced one measures."""


@dataclass(frozen=True)
class Pricing:
    basis: Literal["amounts", "average_cost", "severity_model", "observed", "steadied"] | None
    unit_cost: float | None
    """The money in one unit of the model's actual."""
    per_year: float
    """From the period's reported claims to a whole year's ultimate."""


def price(evidence: Evidence, pricing: Pricing, segment_change: float) -> Money:
    level, fit = evidence.level, evidence.calibration.test
    if level.gap is None or level.actual is None:
        return Money()

    def priced(kind: str, size: Estimate, segment: Segment | None = None) -> Priced:
        yearly = size.times(pricing.per_year)
        cost = yearly.times(pricing.unit_cost) if pricing.unit_cost else None
        return Priced(kind=kind, segment=segment, size=yearly, cost=cost)

    findings = [priced("level", level.gap)] if level.is_alarm else []
    is_flat = fit and fit.flat_p_value is not None and evidence.calibration.is_alarm
    if fit and fit.slope_is_off and (evidence.ranking.is_alarm or fit.has_no_skill or is_flat):
        findings.append(priced("ranking", fit.subsidy.times(level.actual)))
    elif fit and evidence.calibration.is_alarm:
        if fit.slope_is_off:
            findings.append(priced("relativities", fit.subsidy.times(level.actual)))
        elif not level.is_alarm:
            findings.append(priced("level", level.gap))
    findings += [priced("segment", s.excess, s) for s in evidence.segments.changed if abs(s.change) > segment_change]
    findings += [priced("standing", s.excess, s) for s in evidence.segments.standing]
    findings.sort(key=lambda finding: -abs(finding.size.value))
    return Money(
        basis=pricing.basis,
        claim_cost=None if pricing.basis == "amounts" else pricing.unit_cost,
        level_gap=priced("level", level.gap).cost,
        findings=findings,
    )


def staked_on(money: Money, cause: Cause, lead: Segment | None) -> Money:
    """With the finding that gave the recommendation as the one at stake."""
    kind = "ranking" if cause in ("no_skill", "flat") else cause
    costs = (finding.cost for finding in money.findings if finding.kind == kind and finding.segment in (None, lead))
    return money.model_copy(update={"at_stake": next(costs, None)})


def staked_on_finding(money: Money, findings: Sequence[Finding], lead: Segment | None) -> Money:
    """With the largest of the findings that gave the opinion as the one at stake, if any of them has a price."""
    keys = {finding.key for finding in findings if finding.grade == findings[0].grade != "low"}

    def is_behind(priced: Priced) -> bool:
        if priced.segment is None:
            return not keys.isdisjoint(_FINDINGS[priced.kind])
        return f"factor-{priced.segment.feature}" in keys or ("segment" in keys and priced.segment == lead)

    return money.model_copy(update={"at_stake": next((own.cost for own in money.findings if is_behind(own)), None)})


def total_gap(models: Sequence[ModelResult]) -> tuple[Estimate | None, list[str]]:
    """A pack's models share one set of claims, so either cost or frequency and severity is counted, never both."""
    first = {model.target: model for model in reversed(models) if model.money.level_gap}
    if "burning_cost" in first:
        counted = [first["burning_cost"]]
    else:
        counted = [first[target] for target in ("frequency", "severity") if target in first]
    gaps = [gap for model in counted if (gap := model.money.level_gap)]
    if not gaps:
        return None, []
    total = sum(gap.value for gap in gaps)
    down, up = hypot(*(gap.value - gap.lower for gap in gaps)), hypot(*(gap.upper - gap.value for gap in gaps))
    return Estimate(value=total, lower=total - down, upper=total + up), [model.id for model in counted]
