"""What the first pass learns of one model: the rows that it cannot use, and the range of its figures."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.book.plan import Plan, capped_alias, excess_alias
from reportgen.book.screen.batch import Batch
from reportgen.book.screen.measures import cost_of_a_claim, has_challenger, has_claims, model_measures
from reportgen.book.screen.usable_rows import UsableRows
from reportgen.book.sums import Measure, Rows, Sums, SumTable
from reportgen.book.survey.change_survey import ChangeSurvey
from reportgen.book.survey.prediction_totals import PredictionTotals
from reportgen.book.survey.row_totals import RowTotals, row_totals_table
from reportgen.book.survey.sizes import Sizes
from reportgen.stats.cells import Floats
from reportgen.stats.level.large_losses import MOST_LARGE, large_loss_threshold


@dataclass
class ModelSurvey:
    """One model's part of the survey."""

    model_index: int
    predictions: PredictionTotals
    challenger: PredictionTotals
    set_aside_sums: Sums
    treatment: Sums
    """The nil, negative and capped claims of the model's scope, and their amounts."""
    changes: ChangeSurvey
    sizes: Sizes
    largest_claims: dict[int, Floats] = field(default_factory=dict)
    """The costs of each period's costliest claims, from the top down."""

    @classmethod
    def empty(cls, plan: Plan, model_index: int) -> "ModelSurvey":
        """Declare the model's tables."""
        model, scoped = plan.spec.models[model_index], plan.of_model(model_index)
        treated = {name: name for name in ("nil", "negative", "recovered")} if scoped.has_amounts else {}
        if scoped.has_amounts and model.large_loss_cap:
            treated |= {"capped": capped_alias(model_index), "excess": excess_alias(model_index)}
        return cls(
            model_index,
            predictions=PredictionTotals.empty(model, plan.timeline.size),
            challenger=PredictionTotals.empty(model, plan.timeline.size),
            set_aside_sums=Sums(row_totals_table(scoped)),
            treatment=Sums(SumTable([], {name: Measure(alias) for name, alias in treated.items()})),
            changes=ChangeSurvey.empty(plan, model_index),
            sizes=Sizes(model_measures(model, plan)),
        )

    def add(self, usable: UsableRows, batch: Batch, set_aside: pl.DataFrame) -> None:
        """Take in a batch, and those of its usable rows that the model has `set_aside`."""
        plan = usable.plan
        model, scope = plan.spec.models[self.model_index], usable.within(plan.of_model(self.model_index))
        self.set_aside_sums.add(Rows(set_aside))
        self.treatment.add(Rows(scope.claims))
        aliases = [*self.changes.aliases, *(["term"] if model.measure.weight == "exposure" else [])]
        more = {alias: usable.frame[alias].to_numpy() for alias in aliases if alias in usable.frame}
        columns = batch.with_book_columns(batch.models[self.model_index], more)
        rows = Rows(columns)
        self.predictions.add(rows)
        if model.challenger:
            self.challenger.add(Rows(columns | {"rate": columns["challenger_rate"]}).where(has_challenger))
        self.changes.add(rows)
        self.sizes.add(rows)
        if scope.plan.has_amounts:
            self._keep_largest_of(rows.where(has_claims))

    def _keep_largest_of(self, claims: Rows) -> None:
        costs, period_indexes = claims[cost_of_a_claim], claims["period_index"]
        for period_index in np.unique(period_indexes).tolist():
            self._keep_largest(period_index, costs[period_indexes == period_index])

    def _keep_largest(self, period_index: int, costs: Floats) -> None:
        descending = np.sort(np.concatenate([costs, self.largest_claims.get(period_index, [])]))[::-1]
        self.largest_claims[period_index] = descending[: MOST_LARGE + 1].copy()

    def merge(self, other: "ModelSurvey") -> None:
        """Take in what another thread or task learnt, apart from its tables, which `Survey.merge` adds up."""
        self.sizes.merge(other.sizes)
        for period_index, costs in other.largest_claims.items():
            self._keep_largest(period_index, costs)

    @cached_property
    def set_aside(self) -> RowTotals:
        """The rows that the book can use and the model cannot."""
        return RowTotals.read(self.set_aside_sums)

    @property
    def claim_counts(self) -> Floats:
        """The number of claims in each period."""
        return self.predictions.by_period["count"]

    @property
    def without_challenger(self) -> Floats:
        """The number of rows in each period that the challenger, if there is one, has not scored."""
        if "challenger_rate" not in self.sizes.measures:
            return np.zeros(len(self.claim_counts))
        return self.predictions.by_period["rows"] - self.challenger.by_period["rows"]

    @property
    def average_claim(self) -> float:
        """The cost of a claim, over all periods."""
        return abs(self.predictions.claims.total("amount")) / max(self.predictions.claims.total("count"), 1e-9)

    def large_loss_threshold(self, period_indexes: Iterable[int]) -> float | None:
        """Return the cost at which large losses begin, by the claims of these periods."""
        chosen = [index for index in period_indexes if np.any(self.largest_claims.get(index, 0))]
        largest = np.sort(np.concatenate([[], *(self.largest_claims[index] for index in chosen)]))[::-1]
        claims, amount = (float(self.predictions.by_period[name][chosen].sum()) for name in ("count", "amount"))
        return large_loss_threshold(largest, claims, amount)
