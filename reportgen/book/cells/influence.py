"""Picks out the few policies that could sway a period's figures, while the book is summed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.book.screen.measures import cost_of_a_claim, expected, has_claims, log_rate
from reportgen.book.sums import Array, Rows
from reportgen.book.sums.rows import NO_OTHER_ROWS, shares_its_policy
from reportgen.book.survey.model_survey import ModelSurvey
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats

OUTLYING_ERRORS, OUTLYING_CLAIMS = 0.5, 5.0
"""An outlying policy is off by this many of the others' standard errors, and by this many typical claims."""
NARROWEST_SPREAD = 0.25
"""The spread of ln m is taken to be at least this, where a prediction's distance from the others is measured."""
_SLACK = 0.4
"""The filter passes a policy that is off by this share of what would make it an outlier."""


def leverage(distance: Floats, spread: float, power: float) -> Floats:
    """Return how many times an ordinary row's weight a row has in the fit, at this distance in ln m from the others."""
    return np.abs(distance) / spread * np.exp(np.maximum((1 - power) * distance, 0))


@dataclass(frozen=True)
class InfluenceFilter:
    """A loose and quick test, which every large loss and every outlying policy passes."""

    model: Model
    threshold: float | None
    """The cost at which large losses begin."""
    basis: Sequence[int]
    """The indexes of the periods whose claims set that, and the usual size of a large loss."""
    floors: Floats
    """For each period, the least gap between actual and expected, times leverage, that an outlier could have."""
    typical_log_rate: float

    @classmethod
    def of(cls, survey: ModelSurvey, model: Model, basis: Sequence[int]) -> "InfluenceFilter":
        """Set the filter from the model's survey."""
        # One yes or no can sway nothing.
        claim = survey.average_claim if model.measure.is_money else float(not model.measure.is_probability)
        counts, weight = survey.claim_counts, survey.sizes["weight"].total
        floors = _SLACK * claim * np.maximum(OUTLYING_CLAIMS, OUTLYING_ERRORS * np.sqrt(np.maximum(counts, 0)))
        rate = survey.sizes["expected"].total / weight if weight else 1.0
        threshold = None if model.large_loss_cap else survey.large_loss_threshold(basis)
        return cls(
            model, threshold, basis, np.where((counts > 0) & (claim > 0), floors, np.inf), round(np.log(rate), 2)
        )

    def candidates(self, rows: Rows) -> Rows:
        """Return every row of each policy that passes."""
        if not rows.height:
            return rows
        if not self._can_pass_without_claims(rows):
            rows = rows.where(_has_claims_or_other_rows if "policy" in rows else has_claims)
        pull = np.abs(rows[self.model.measure.actual] - rows[expected]) * self._leverage(rows[log_rate])
        policy, is_shared = rows["policy"] if "policy" in rows else np.zeros(rows.height, int), rows[shares_its_policy]
        pull[is_shared] = np.bincount(policy[is_shared], pull[is_shared])[policy[is_shared]]
        passes = pull >= self.floors[rows["period_index"]]
        if self.threshold:
            passes |= rows[cost_of_a_claim] > self.threshold
        passes[is_shared] = np.isin(policy[is_shared], policy[passes & is_shared])
        return rows.chosen(np.flatnonzero(passes))

    def _leverage(self, log_rates: Floats) -> Floats:
        return 1 + leverage(log_rates - self.typical_log_rate, NARROWEST_SPREAD, self.model.power)

    def _can_pass_without_claims(self, rows: Rows) -> bool:
        """Return whether some row's expected alone could be far enough from an actual of zero."""
        log_rates, period_indexes = rows[log_rate], rows["period_index"]
        heaviest = self._leverage(np.array([log_rates.min(), log_rates.max()])).max()
        lowest_floor = self.floors[period_indexes.min() : int(period_indexes.max()) + 1].min()
        return bool(rows[expected].max() * heaviest >= lowest_floor)


def _has_claims_or_other_rows(rows: Rows) -> Array:
    return rows[has_claims] | rows[shares_its_policy]


def joined_candidates(batches: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Return the candidates of several batches as one frame, in which no two policies share a `policy` number."""
    numbered = [
        rows.with_columns(batch=index, policy=pl.col("policy") if "policy" in rows else NO_OTHER_ROWS)
        for index, rows in enumerate(batches)
    ]
    number = pl.when(pl.col("policy") != NO_OTHER_ROWS).then(pl.struct("batch", "policy").rank("dense").cast(pl.Int64))
    joined = pl.concat(numbered, how="diagonal_relaxed").with_columns(policy=number.fill_null(NO_OTHER_ROWS))
    return joined.drop("batch").with_columns(pl.col("^account$").fill_null(0))
