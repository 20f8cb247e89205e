"""What a monitoring pack and a validation assemble alike."""

from collections.abc import Sequence
from math import isclose
from typing import Any

from reportgen.assessment.steadying import SWAY
from reportgen.book import Book
from reportgen.checks.calibration import check_calibration, other_losses, with_isotonic
from reportgen.checks.case import Case, Setting, Side
from reportgen.checks.level import check_level
from reportgen.checks.mix import check_features, check_prediction
from reportgen.checks.one_way import by_feature, by_prediction
from reportgen.checks.ranking import check_ranking
from reportgen.checks.segments import check_segments
from reportgen.decision.money import Pricing, price
from reportgen.decision.rule import Evidence
from reportgen.results.model import Card
from reportgen.results.pack import Threshold
from reportgen.spec import BookSpec
from reportgen.spec.thresholds import Thresholds
from reportgen.stats.sample import Sample


def setting_of(spec: BookSpec, book: Book, position: int) -> Setting:
    return Setting(spec.models[position], spec.thresholds, book.factors, spec.seed, spec.replicates)


def gather(case: Case) -> Evidence:
    return Evidence(check_level(case), check_ranking(case), check_calibration(case), check_segments(case))


def pricing_of(spec: BookSpec, book: Book, position: int, slot: int | None, per_year: float) -> Pricing:
    model, own = spec.models[position], book.models[position]
    if model.target != "frequency":
        return Pricing("amounts", 1.0, per_year)
    if model.average_cost:
        return Pricing("average_cost", model.average_cost, per_year)
    # At the severity model's own expectation, the two models' gaps add up to the gap in cost.
    severity = (
        b.steadied.get(slot or 0) for m, b in zip(spec.models, book.models, strict=True) if m.target == "severity"
    )
    if expected := next(filter(None, severity), None):
        return Pricing("severity_model", expected.expected / expected.weight, per_year)
    if slot is None or slot not in own.steadied:
        return Pricing(None, None, per_year)
    label = book.timeline.labels[slot]
    unpriced = next(period.claims_without_amount for period in book.reconciliation.periods if period.period == label)
    whole, steadied = (s[slot].amount / max(s[slot].claims - unpriced, 1) for s in (own.samples, own.steadied))
    if steadied <= 0 or own.steadied[slot].claims <= 0:
        return Pricing(None, None, per_year)
    is_swayed = not isclose(whole, steadied, rel_tol=SWAY)
    return Pricing("steadied", steadied, per_year) if is_swayed else Pricing("observed", whole, per_year)


def model_fields(claims: Case, mix: Case, evidence: Evidence, pricing: Pricing) -> dict[str, Any]:
    """The fields of a `ModelResult` that depend on nothing but its two cases."""
    model = claims.setting.model
    return {
        "id": model.id,
        "name": model.name or model.id,
        "target": model.target,
        "predicted": model.predicted,
        "predicted_is": model.predicted_is,
        "reference_in_sample": model.reference_in_sample,
        "card": Card(**dict(model.card)),
        "ae": evidence.level,
        "reference_ae": check_level(Case(claims.reference, claims.reference)),
        "deciles": by_prediction(claims),
        "gini": evidence.ranking,
        "decomposition": with_isotonic(evidence.calibration, claims),
        "other_losses": other_losses(claims.current),
        "segments": evidence.segments,
        "factors": by_feature(claims),
        "psi": check_prediction(mix),
        "csi": check_features(mix),
        "money": price(evidence, pricing, claims.limits.segment_change),
    }


def pooled_side(setting: Setting, label: str, samples: Sequence[Sample]) -> Side:
    return Side(setting, label, Sample.pooled(samples) if samples else Sample.empty(setting.factors))


def book_fields(spec: BookSpec, book: Book) -> dict[str, Any]:
    thresholds = {
        name: Threshold(value=getattr(spec.thresholds, name), default=field.default, meaning=field.description)
        for name, field in Thresholds.model_fields.items()
    }
    return {
        "thresholds": thresholds,
        "reconciliation": book.reconciliation,
        "seed": spec.seed,
        "replicates": spec.replicates,
    }
