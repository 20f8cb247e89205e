"""One row for each question that the checks answer."""

from collections.abc import Sequence
from typing import Any

from reportgen.decision.rule import Evidence
from reportgen.estimates import Status
from reportgen.results.checks import FeatureStability, PredictionStability
from reportgen.results.model import Score
from reportgen.spec.thresholds import Thresholds
from reportgen.wording import words

Figures = dict[str, dict[str, Any]]
_WORST_FIRST: tuple[Status, ...] = ("red", "amber", "thin", "green", "untested")


def claim_figures(evidence: Evidence) -> Figures:
    level, gini, fit = evidence.level, evidence.ranking.test, evidence.calibration.test
    figures: Figures = {
        "level": {"style": "ratio", "value": level.ratio, "lower": level.lower, "upper": level.upper},
        "ranking": {"style": "change", "value": None} | (dict(gini.model_effect) if gini else {}),
        "calibration": {"style": "percent", "value": fit and fit.move},
        "segments": {"style": "count", "value": evidence.segments.flagged},
    }
    if fit and fit.mcb.value:
        bounds = {"lower": fit.mcb.lower if fit.deciding_p_value < 0.05 else 0, "upper": fit.mcb.upper}
        figures["calibration"] |= {name: fit.move * (bound / fit.mcb.value) ** 0.5 for name, bound in bounds.items()}
    return {key: figures[key] | {"status": c.status, "detectable": c.detectable} for key, c in vars(evidence).items()}


def mix_figures(psi: PredictionStability, csi: Sequence[FeatureStability]) -> Figures:
    worst = min(csi, key=lambda own: (_WORST_FIRST.index(own.status), -(own.value or 0)), default=None)
    checks = {"psi": psi} | ({"csi": worst} if worst else {})
    return {
        key: {"style": "index", "value": check.value, "status": check.status, "detectable": check.detectable}
        for key, check in checks.items()
    }


def scorecard(now: Figures, before: Figures, limits: Thresholds, kind: str) -> list[Score]:
    return [
        Score(
            key=key,
            **{part: words(f"scorecard.{part}", key, limits, kind) for part in ("label", "question", "limit")},
            **figures,
            previous=before.get(key, {}).get("value"),
            previous_status=before.get(key, {}).get("status"),
        )
        for key, figures in now.items()
    ]
