"""What each finding costs in a year."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import hypot
from typing import Literal, cast

from reportgen.checks.base import Found
from reportgen.checks.listing import Evidence, each
from reportgen.checks.segments.result import Segment
from reportgen.estimates import Estimate
from reportgen.results.model import ModelResult, Money, Priced
from reportgen.results.validation import Finding
from reportgen.spec.scopes import Scope
from reportgen.spec.thresholds import Thresholds
from reportgen.targets import TARGETS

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


def price(evidence: Evidence, pricing: Pricing, limits: Thresholds) -> Money:
    """Each finding's size for a year, the largest first."""
    level, found = evidence.ae, cast(Found, evidence)
    if level.gap is None:
        return Money()

    def priced(kind: str, size: Estimate, segment: Segment | None = None) -> Priced:
        # A segment's excess of lapses is a shortfall of renewals.
        yearly = size.times(-pricing.per_year if segment and level.is_turned else pricing.per_year)
        cost = yearly.times(pricing.unit_cost) if pricing.unit_cost else None
        return Priced(kind=kind, segment=segment, size=yearly, cost=cost)

    findings = [priced(*size) for check, own in each(evidence) for size in check.sizes(own, found, limits)]
    findings.sort(key=lambda finding: -abs(finding.size.value))
    return Money(
        basis=pricing.basis,
        claim_cost=None if pricing.basis == "amounts" else pricing.unit_cost,
        level_gap=priced("level", level.gap).cost,
        findings=findings,
    )


def staked_on(money: Money, cause: str, lead: Segment | None) -> Money:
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


def total_gap(models: Sequence[ModelResult], scopes: Sequence[Scope]) -> tuple[Estimate | None, list[str]]:
    """The sum over perils that share no claim, and the models that it comes from. `scopes` are the models' own."""
    perils: dict[Scope, list[ModelResult]] = {}
    for model, scope in zip(models, scopes, strict=True):
        if model.money.level_gap:
            perils.setdefault(next((known for known in perils if known.has_claims_of(scope)), scope), []).append(model)
    counted = {scope: _counted_once(own) for scope, own in perils.items()}
    chosen: list[Scope] = []
    # Where two overlap, the one that measures all its cost is taken, and then the one with more perils.
    for scope in sorted(
        counted, key=lambda own: (not _is_whole_cost(counted[own]), own.has_own_claims, -len(own.perils))
    ):
        chosen += [scope] * (not any(map(scope.overlaps, chosen)))
    parts = [model for scope, own in counted.items() if scope in chosen for model in own]
    gaps = [gap for model in parts if (gap := model.money.level_gap)]
    if not gaps:
        return None, []
    total = sum(gap.value for gap in gaps)
    down, up = hypot(*(gap.value - gap.lower for gap in gaps)), hypot(*(gap.upper - gap.value for gap in gaps))
    return Estimate(value=total, lower=total - down, upper=total + up), [model.id for model in parts]


def _counted_once(models: Sequence[ModelResult]) -> list[ModelResult]:
    """Of models that share one set of claims, either cost or frequency and severity is counted, never both."""
    parts: dict[tuple[str, str], ModelResult] = {}
    for model in models:
        parts.setdefault((TARGETS[model.target].actual, TARGETS[model.target].weight), model)
    whole = [model for (actual, weight), model in parts.items() if actual == "amount" and weight != "count"]
    return whole[:1] or sorted(parts.values(), key=lambda model: TARGETS[model.target].is_money)


def _is_whole_cost(models: Sequence[ModelResult]) -> bool:
    targets = [TARGETS[model.target] for model in models]
    return any(target.is_money for target in targets) and not all(target.is_per_claim for target in targets)
