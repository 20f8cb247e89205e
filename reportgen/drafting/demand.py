"""Guesses whether an extract is of quotes or renewal invitations, and which columns show that."""

import re
from dataclasses import dataclass

import polars as pl

from reportgen.drafting.preview import Preview, spelt

_TARGETS = {
    "retention": r"renew|retain|retention|lapse|churn",
    "conversion": r"conver|(^|_)(conv|sold|sales?|bought|purchased|accepted|bound|won)(_|$)",
}
_OUTCOME = "|".join([*_TARGETS.values(), r"^(outcome|actual|response|target|y)$"])
_PROBABILITY = "|".join([*_TARGETS.values(), r"prob|propensity|demand|^p_"])
_PREDICTION = rf"{_PROBABILITY}|pred|glm|gbm|xgb|lgb|expected|fitted|model|champion|challenger|score|yhat|^p$"
_TRIALS = r"^((n|num|no)_)?(quotes|invitations|invites|invited|offers)$"
_KEPT_ROLES = ("sample", "period", "policy_id")


@dataclass(frozen=True)
class GuessedDemand:
    """The columns of a demand model."""

    target: str
    outcome: str
    trials: str | None
    predictions: list[str]

    @classmethod
    def of(cls, preview: Preview, roles: dict[str, str]) -> "GuessedDemand | None":
        """None for a book of claims, in which a flag for renewed business is only a feature."""
        trials = next((name for name in preview.numbers if re.search(_TRIALS, spelt(name))), None)
        named = [name for name in preview.rows.columns if re.search(_OUTCOME, spelt(name)) and name != trials]
        outcomes = [name for name in named if _is_outcome(name, preview, trials)]
        predictions = [name for name in preview.numbers if _is_probability(name, preview) and name not in outcomes]
        has_claims = "claim_count" in roles or "claim_amount" in roles
        is_named = any(re.search(_PROBABILITY, spelt(name)) and "claim" not in spelt(name) for name in predictions)
        if not outcomes or (has_claims and not is_named):
            return None
        predictions.sort(key=lambda name: bool(re.search("chall|^new|_new|gbm|xgb|lgb", spelt(name))))
        # The outcome that the prediction is named after comes first, and then the one that it is nearest to.
        wanted = _target(*predictions[:1])
        mean = _mean(preview.numbers[predictions[0]]) if predictions else 0.5

        def distance(name: str) -> tuple[bool, float]:
            return _target(name) != wanted, abs(_mean(preview.read(name, "outcome")) - mean)

        outcome = min(outcomes, key=distance)
        return cls(_target(outcome, *predictions) or next(reversed(_TARGETS)), outcome, trials, predictions[:2])

    def columns(self, preview: Preview, roles: dict[str, str]) -> dict[str, str]:
        """`data.columns`. Nothing is earned, so a date serves as the period."""
        kept = {role: name for role, name in roles.items() if role in _KEPT_ROLES}
        dates = [name for name in preview.rows.columns if re.search(r"date|month|(^|_)(dt|on)$", spelt(name))]
        dates.sort(key=lambda name: not re.search(f"quote|invit|{_OUTCOME}", spelt(name)))
        dated = (name for name in dates if not re.search("birth|licen", spelt(name)))
        found = (name for name in dated if preview.read(name, "period").count() > 0.9 * preview.rows.height)
        if not {"period", "sample"} & set(kept) and (period := next(found, roles.get("cover_start"))):
            kept["period"] = period
        return kept | {"outcome": self.outcome} | ({"exposure": self.trials} if self.trials else {})


def _mean(values: pl.Series) -> float:
    return float(values.fill_nan(None).drop_nulls().to_numpy().mean())


def _target(*names: str) -> str | None:
    return next((own for name in names for own, pattern in _TARGETS.items() if re.search(pattern, spelt(name))), None)


def _is_outcome(name: str, preview: Preview, trials: str | None) -> bool:
    if preview.rows[name].dtype.is_temporal() or (name not in preview.numbers and preview.rows[name].n_unique() > 12):
        return False
    values = preview.read(name, "outcome")
    fits = (values == values.round()) & (values >= 0) & (values <= (preview.numbers[trials] if trials else 1))
    return values.n_unique() > 1 and fits.sum() > 0.9 * values.count()


def _is_probability(name: str, preview: Preview) -> bool:
    """Percentages are drafted too, so that the build can say what to do with them."""
    values = preview.numbers[name]
    top = 100 if re.search(_PROBABILITY, spelt(name)) else 1
    is_named = re.search(_PREDICTION, spelt(name)) and not re.search("prem|price|cost", spelt(name))
    return bool(is_named and (values.is_between(0, top) & (values != values.round())).sum() > 0.8 * values.count())
