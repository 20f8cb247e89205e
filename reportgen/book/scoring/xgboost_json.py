"""XGBoost's JSON, as text or binary."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from math import log
from typing import Any

import numpy as np
import polars as pl
from scipy.special import logit

from reportgen.book.scoring.base import Link
from reportgen.book.scoring.fitted import Fitted, Input, matrix
from reportgen.errors import InputError, needs_extra
from reportgen.stats.cells import Floats

_LINKS: dict[str, Link] = {
    **dict.fromkeys(("count:poisson", "reg:gamma", "reg:tweedie"), "log"),
    **dict.fromkeys(("binary:logistic", "reg:logistic"), "logit"),
    **dict.fromkeys(("reg:squarederror", "reg:absoluteerror", "reg:pseudohubererror", "reg:quantileerror"), "identity"),
}
FIRST_STEP = 0.1
"""A fit that starts from the mean leaves its first tree less than this to correct, even on a sample of the rows."""


def read_xgboost(content: bytes, file: str, *, seeks_offset: bool) -> Fitted:
    """An offset (`base_margin`) replaces the intercept, and the file does not say whether there was one."""
    with needs_extra("xgboost", f"Scoring with {file}"):
        import xgboost

    booster = xgboost.Booster({"nthread": 1}, model_file=bytearray(content))
    learner = json.loads(booster.save_raw("json"))["learner"]
    model = learner["gradient_booster"].get("gbtree", learner["gradient_booster"])["model"]
    link = _LINKS.get(learner["objective"]["name"])
    start = float(learner["learner_model_param"]["base_score"].strip("[]").split(",")[0])
    intercept = log(start) if link == "log" else float(logit(start)) if link == "logit" else start
    notes = []
    if seeks_offset and link == "log" and intercept and _had_offset(model, learner, file):
        intercept, notes = 0.0, [("offset", "")]
    count = booster.num_features()
    names, types = booster.feature_names or [""] * count, booster.feature_types or ["float"] * count
    stored = model.get("cats", {}).get("enc") or [{}] * count
    inputs = [
        Input(name, _levels(levels), is_category=True) if kind == "c" else Input(name)
        for name, kind, levels in zip(names, types, stored, strict=True)
    ]
    # As XGBoost's scikit-learn models do, which keep the trees that were grown after the best.
    trees = int(booster.attr("best_iteration") or -1) + 1
    notes += [("best iteration", str(trees))] * (0 < trees < booster.num_boosted_rounds())
    return Fitted("XGBoost", inputs, link, partial(_margin, booster, trees), intercept, notes=notes)


def _had_offset(model: dict[str, Any], learner: dict[str, Any], file: str) -> bool:
    """From release 3, which stores its intercept as a list, a fit with no offset starts at the mean."""
    settings, trees = learner["learner_model_param"], model.get("trees")
    if trees and abs(trees[0]["base_weights"][0]) < FIRST_STEP:
        return False
    if trees and settings.get("boost_from_average") == "1" and "cats" in model:
        return True
    raise InputError(
        f"{file}: an XGBoost file does not say whether it was fitted with an offset. Under score_with, set "
        "'offset: exposure' if base_margin was the logarithm of exposure, or else 'offset: none'."
    )


def _levels(stored: dict[str, Any]) -> list[str] | None:
    if "offsets" not in stored:
        return [str(level) for level in stored.get("values", ())] or None
    # XGBoost 3.2 cuts names in the wrong places once one has a letter beyond ASCII.
    if not all(0 <= byte < 128 for byte in stored["values"]):
        return None
    return [bytes(stored["values"][start:end]).decode() for start, end in pairwise(stored["offsets"])] or None


def _margin(booster: Any, trees: int, columns: Sequence[pl.Series]) -> Floats:
    import xgboost

    values = matrix(columns)
    rows = xgboost.DMatrix(values, base_margin=np.zeros(len(values)), feature_types=booster.feature_types, nthread=1)
    return booster.predict(rows, output_margin=True, validate_features=False, iteration_range=(0, trees))
