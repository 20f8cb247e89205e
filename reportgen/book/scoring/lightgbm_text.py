"""LightGBM's text format."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import polars as pl

from reportgen.book.scoring.base import Link
from reportgen.book.scoring.fitted import Fitted, Input, matrix
from reportgen.errors import needs_extra
from reportgen.stats.cells import Floats

_LOG = ("poisson", "gamma", "tweedie")
_LOGIT = ("binary sigmoid:1", "cross_entropy")
_IDENTITY = ("regression", "regression_l1", "huber", "fair", "quantile", "mape")


def read_lightgbm(content: bytes, file: str) -> Fitted:
    """An offset (`init_score`) takes nothing from the trees, so they alone give the rate."""
    with needs_extra("lightgbm", f"Scoring with {file}"):
        import lightgbm

    text = content.decode("utf-8-sig").replace("\r\n", "\n")
    if "\nend of trees" not in text:
        raise ValueError("it ends early")
    # Given the trees' sizes, LightGBM reads them on threads, where a fault ends the whole process.
    booster = lightgbm.Booster(model_str=re.sub(r"(?m)^tree_sizes=.*\n", "", text))
    header = dict(line.partition("=")[::2] for line in text.partition("\nTree=")[0].splitlines())
    objective = header.get("objective", "")
    links: dict[Link, Sequence[str]] = {"log": _LOG, "logit": _LOGIT, "identity": _IDENTITY}
    link = next((link for link, objectives in links.items() if objective in objectives), None)
    trees = booster.current_iteration() if "average_output" in header else 1
    return Fitted("LightGBM", _inputs(booster, header["feature_infos"].split()), link, partial(_margin, booster, trees))


def _inputs(booster: Any, infos: Sequence[str]) -> list[Input]:
    """The levels of pandas's categories are stored in order, but not which inputs they belong to."""
    names = ["" if name == f"Column_{at}" else name for at, name in enumerate(booster.feature_name())]
    coded = {at for at, info in enumerate(infos) if info != "none" and not info.startswith("[")}
    declared = booster.params.get("categorical_feature") or []
    categories = sorted(coded | {at for at in declared if isinstance(at, int)})
    inputs, stored = [Input(name) for name in names], booster.pandas_categorical or []
    if len(stored) == len(categories):
        for at, levels in zip(categories, stored, strict=True):
            inputs[at] = Input(names[at], [str(level) for level in levels])
    elif not stored:
        for at in coded:
            codes = [code for code in map(int, infos[at].split(":")) if code >= 0]
            inputs[at] = Input(names[at], [str(code) for code in codes], codes)
    else:
        for at in categories:
            inputs[at] = Input(names[at], is_category=True)
    return inputs


def _margin(booster: Any, trees: int, columns: Sequence[pl.Series]) -> Floats:
    """A forest's raw score is the sum of its trees, where its prediction is of their mean."""
    return booster.predict(matrix(columns), raw_score=True, num_threads=1) / trees
