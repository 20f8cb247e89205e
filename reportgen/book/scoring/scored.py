"""Adds each model's predictions to a batch."""

import hashlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.book.extract.fields import Field
from reportgen.book.extract.header import fold
from reportgen.book.scoring.base import Reading, Scorer
from reportgen.book.scoring.files import read_model
from reportgen.errors import InputError, suggest
from reportgen.reconciliation import ScoredWith
from reportgen.spec import BookSpec, Run
from reportgen.spec.models import Model
from reportgen.spec.scoring import SCORED

UNKNOWN = "unknown_"
"""Before a prediction's alias, names the column that says which value of a row the model does not know."""
Unknowns = Counter[tuple[str, str, str]]
"""Rows, by the alias of the prediction, the column and its value."""
_TAB = "\t"
LEVELS_NAMED = 5


@dataclass(frozen=True)
class Scoring:
    """A model, and the columns of the extract that are its inputs."""

    scorer: Scorer
    columns: Mapping[str, str]
    """By input."""
    record: ScoredWith

    @classmethod
    def of(cls, model: Model, prediction: str, run: Run[BookSpec]) -> "Scoring":
        """Reads one of a model's files. An input is the column of its own name, unless the spec gives another."""
        given = model.model_files[prediction]
        where = run.document.cite(given.model)
        scorer = read_model(
            given, run, is_by_exposure=model.measure.weight == "exposure" and not model.is_total(prediction)
        )
        names = list(dict.fromkeys(name for name, _ in scorer.wanted))
        for name in given.columns:
            if fold(name) not in map(fold, names):
                raise InputError(f"{where}: 'columns' names '{name}', which is no input. {suggest(name, names)}")
        renamed = {fold(name): column for name, column in given.columns.items()}
        columns = {name: renamed.get(fold(name), name) for name in names}
        with run.path(given.model).open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        role = "challenger" if prediction != SCORED else "approved" if model.is_compared else "predicted"
        about = {"origin": given.origin, "columns": list(dict.fromkeys(columns.values())), "notes": scorer.notes}
        return cls(scorer, columns, ScoredWith(role=role, kind=scorer.kind, sha256=sha256, **about))

    def recorded(self, unknowns: Unknowns, alias: str) -> ScoredWith:
        """With the rows that it could not score. Their values could name a policyholder, so are left out."""
        rows = Counter[str]()
        for (at, column, _), count in sorted(unknowns.items()):
            rows[column] += count * (at == alias)
        return self.record.model_copy(update={"unknown": dict(+rows)})

    def _alias(self, name: str, reading: Reading) -> str:
        # Models share the columns that they read alike. In hexadecimal, no name can be taken for a pattern.
        return f"input_{reading}_{self.columns[name].encode().hex()}"

    @property
    def fields(self) -> dict[str, Field]:
        """What it needs of the extract."""
        wanted = self.scorer.wanted
        return {self._alias(*own): Field(self.columns[own[0]], own[1], is_exact=True) for own in wanted}

    def predicted(self, rows: pl.DataFrame, alias: str) -> list[pl.Series]:
        """The predictions, which are null where a value is not known; and what that value is."""
        columns = {own: rows[self._alias(*own)] for own in self.scorer.wanted}
        values, why = np.full(rows.height, np.nan), pl.repeat(None, rows.height, dtype=pl.String, eager=True)
        if rows.height:
            scores = self.scorer.score(columns)
            values[:] = scores.values
            for names, is_unknown in reversed(list(scores.unknown.items())):
                if len(at := is_unknown.arg_true()):
                    texts = (columns.get((name, "category"), columns.get((name, "number"))) for name in names)
                    shown = (pl.lit(t[at]).cast(pl.String).fill_null("") for t in texts if t is not None)
                    label = " × ".join(self.columns[name] for name in names) + _TAB
                    why.scatter(at, pl.select(pl.lit(label) + pl.concat_str(shown, separator=" × ")).to_series())
                    values[at.to_numpy()] = np.nan
        return [pl.Series(alias, values, nan_to_null=True), why.alias(UNKNOWN + alias)]


def with_scores(rows: pl.DataFrame, scorings: Mapping[str, Scoring]) -> pl.DataFrame:
    """With each model's predictions in place of its inputs."""
    scores = [column for alias, own in scorings.items() for column in own.predicted(rows, alias)]
    return rows.drop({name for own in scorings.values() for name in own.fields}).hstack(scores)


def unknowns_in(rows: pl.DataFrame) -> Unknowns:
    """Of scored rows."""
    found: Unknowns = Counter()
    for name in (name for name in rows.columns if name.startswith(UNKNOWN)):
        for why, count in rows[name].drop_nulls().value_counts().iter_rows():
            column, _, value = why.partition(_TAB)
            found[name.removeprefix(UNKNOWN), column, value] += count
    return found


def unknown_levels(unknowns: Unknowns, alias: str) -> str:
    """A sentence that names the commonest values that a model does not know; nothing if there are none."""
    own = sorted((-rows, column, value) for (at, column, value), rows in unknowns.items() if at == alias)
    named = [
        f"{column} {_spelt(value)} ({-rows:,} {'row' if rows == -1 else 'rows'})"
        for rows, column, value in own[:LEVELS_NAMED]
    ]
    more = f" and {len(own) - LEVELS_NAMED:,} more" * (len(own) > LEVELS_NAMED)
    remedy = "Correct the extract or the model; if the model takes codes, list their 'levels' under score_with"
    return f"The model does not know {', '.join(named)}{more}. {remedy}" if own else ""


def _spelt(value: str) -> str:
    return {"": "left blank", "NaN": "as text, where it takes a number"}.get(value.strip(), f"'{value[:40]}'")
