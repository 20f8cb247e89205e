"""Applies the remedy that a pack puts forward to any frame of policies."""

import os
from collections.abc import Sequence
from operator import ge, gt, le, lt
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from reportgen.archive.pack_folder import stored_results
from reportgen.book.cells.levels import LevelBands
from reportgen.book.extract.decoder import Decoder
from reportgen.book.extract.fields import Field
from reportgen.book.extract.formats import open_frame
from reportgen.book.extract.header import Wanted
from reportgen.checks.causes.naming import Clause
from reportgen.errors import InputError, suggest
from reportgen.results.monitoring import MonitoringResult, Remedy
from reportgen.results.pack import MonitoringResults, Results
from reportgen.spec.scoring import SCORED
from reportgen.stats.banding import NOISE
from reportgen.stats.cells import Floats
from reportgen.stats.joint import Flags
from reportgen.stats.losses import Loss
from reportgen.targets import TARGETS, Target

NAME = "the policies frame"
_TESTS = {"from": (ge, -1), "above": (gt, 1), "to": (le, 1), "below": (lt, -1)}
"""With the way in which each bound is nudged, so that a 32-bit 0.3 is still 0.3."""


def apply_remedy(results: Results | str | os.PathLike[str], policies: Any, model: str | None = None) -> pl.Series:
    """The corrected predictions, in row order. Where the pack puts no remedy forward, they are unchanged.

    `results` are those of `assess` or `build`, or a pack's folder. `policies` is a Polars, pandas or Arrow frame with
    the model's predictions and the features that the remedy names. `model` is an id, if the pack has several.
    """
    own = _chosen(stored_results(Path(results)) if isinstance(results, str | os.PathLike) else results, model)
    change, plain = own.rating_change, own.decision.remedy
    rows = change.multipliers if change and change.kind == "table" else []
    clauses = [clause for row in rows for clause in row.clauses]
    fields = {f"f {clause.feature}": _field(clause.feature, clauses) for clause in clauses}
    if own.predicted == SCORED and SCORED not in getattr(policies, "columns", [SCORED]):
        raise InputError(
            f"The pack scored '{own.id}' from its file. Pass its predictions in a column named '{SCORED}'."
        )
    fields["predicted"] = Field(own.predicted, "number")
    target = TARGETS[own.target]
    if plain and not rows and (plain.slope or target.is_probability) and own.predicted_is == "total":
        fields["weight"] = Field(_weight_column(own), "number")
    frame = _decoded(policies, fields)
    predicted = frame["predicted"].to_numpy()
    if change and rows:
        factor = np.full(len(predicted), change.base)
        for row in rows:
            factor[np.all([_meets(frame[f"f {clause.feature}"], clause) for clause in row.clauses], axis=0)] *= (
                row.value
            )
        predicted = predicted * factor
    elif plain:
        predicted = _recalibrated(predicted, frame["weight"].to_numpy() if "weight" in frame else 1.0, plain, target)
    return pl.Series(own.predicted, predicted, nan_to_null=True)


def _recalibrated(predicted: Floats, weight: Floats | float, remedy: Remedy, target: Target) -> Floats:
    """On the scale of the link: of the logarithm or, for a probability, of the odds."""
    loss = Loss.named(target.loss, 1)
    shift, slope = (remedy.intercept or 0, remedy.slope.value) if remedy.slope else (np.log(remedy.factor.value), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(predicted == 0, 0, loss.unlink(shift + slope * loss.link(predicted / weight)) * weight)


def _chosen(results: Results, model: str | None) -> MonitoringResult:
    if not isinstance(results, MonitoringResults):
        raise InputError("Only a monitoring pack has a remedy. Pass its results, or its folder.")
    models = {own.id: own for own in results.models}
    if model is None and len(models) > 1:
        raise InputError(f"The pack has several models. Pass one as `model`: {', '.join(models)}.")
    if model is not None and model not in models:
        raise InputError(f"The pack has no model '{model}'. {suggest(model, models)}")
    return models[model] if model else results.models[0]


def _weight_column(model: MonitoringResult) -> str:
    if not (model.rating_change and model.rating_change.weight_column):
        raise InputError(
            f"'{model.predicted}' holds each row's total, and the remedy is for its rate, but the pack names no "
            "column to divide by. Divide by the exposure, apply the remedy as page one gives it, and multiply back."
        )
    return model.rating_change.weight_column


def _field(feature: str, clauses: Sequence[Clause]) -> Field:
    own = [clause for clause in clauses if clause.feature == feature]
    if any(clause.bounds for clause in own):
        return Field(feature, "number", is_date=any(clause.is_date for clause in own))
    return Field(feature, "category")


def _decoded(policies: Any, fields: dict[str, Field]) -> pl.DataFrame:
    """As an extract is read, so that each policy falls where it fell in the pack."""
    wanted = Wanted(tuple(dict.fromkeys(field.column for field in fields.values())), lambda name: "The remedy", fields)
    table = open_frame(policies, NAME, wanted)
    decoder = Decoder(NAME, fields).settled(table.batches())
    batches = [decoder.decode(raw, rows) for raw, rows in table.numbered()]
    return pl.concat(batches) if batches else pl.DataFrame(schema=dict.fromkeys(fields, pl.Float64))


def _meets(column: pl.Series, clause: Clause) -> Flags:
    if column.dtype == pl.String:
        # The clause's own levels make band 0. Band 1 is for any other level, and band 2 for a missing value.
        bands = LevelBands({own: 0 for own in clause.spellings if own is not None}, ("", "", ""))
        found = bands.by_text(column)
        return (found == 0) | ((found == 2) & (None in clause.spellings))
    values: Floats = column.cast(pl.Float64).to_numpy()
    if not clause.bounds:
        return np.isnan(values)
    meets = ~np.isin(values, clause.excluding)
    for key, bound in clause.bounds.items():
        test, way = _TESTS[key]
        meets &= test(values, bound + way * min(NOISE * abs(bound) + 1e-12, 0.01))
    return meets
