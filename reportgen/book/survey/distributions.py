"""The histograms from which bands are fixed: of the features, the customer groups and any change in price."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from reportgen.book.exact import policy_shares
from reportgen.book.extract.keys import alike_rows
from reportgen.book.plan import Plan
from reportgen.book.screen.batch import Batch
from reportgen.book.screen.usable_rows import UsableRows
from reportgen.book.sums.rows import NO_OTHER_ROWS
from reportgen.book.survey.histogram import Histogram, RowWeights
from reportgen.spec.models import price_feature
from reportgen.stats.cells import Floats, Ints


@dataclass(frozen=True)
class Distributions:
    """Every histogram of the first pass."""

    features: list[Histogram]
    """One for each feature, of the reference alone."""
    groups: dict[str, Histogram]
    """One for each column under `fairness`, by alias, of every period."""
    price_changes: dict[int, Histogram]
    """By feature index, for each demand model's change in price. It is of every period, since today's may be new."""

    @classmethod
    def empty(cls, plan: Plan) -> "Distributions":
        """Return the histograms before any batch."""
        prices = {price_feature_index(plan, model_index) for model_index in range(len(plan.spec.models))}
        return cls(
            [Histogram() for _ in plan.features],
            {alias: Histogram() for alias in plan.groups},
            {feature_index: Histogram() for feature_index in prices if feature_index is not None},
        )

    def add(self, usable: UsableRows, batch: Batch) -> None:
        """Take in a batch."""
        self._add_reference(usable, batch)
        exposure = usable.frame["exposure"].to_numpy()
        if self.groups:
            weights = RowWeights.of(exposure, _shares_of_policies(usable, slice(None)))
            for alias, histogram in self.groups.items():
                histogram.add(batch.groups[alias], weights)
        for feature_index, histogram in self.price_changes.items():
            if batch.features[feature_index].is_number:
                histogram.add(batch.features[feature_index], RowWeights.of(exposure, None))

    def _add_reference(self, usable: UsableRows, batch: Batch) -> None:
        reference, period_indexes = usable.plan.timeline.reference, batch.book["period_index"]
        is_reference = (period_indexes >= reference.start) & (period_indexes < reference.stop)
        if not (self.features and is_reference.any()):
            return
        chosen = slice(None) if is_reference.all() else np.flatnonzero(is_reference)
        has_levels = not all(feature.is_number for feature in batch.features)
        weights = RowWeights.of(
            usable.frame["exposure"].to_numpy()[chosen],
            _shares_of_policies(usable, chosen),
            _log_predictions(batch)[chosen] if has_levels else None,
        )
        for feature, histogram in zip(batch.features, self.features, strict=True):
            histogram.add(feature.within(chosen), weights)

    def merge(self, other: "Distributions") -> None:
        """Add another thread's or task's histograms."""
        for ours, theirs in zip(self._all(), other._all(), strict=True):
            ours.merge(theirs)

    def _all(self) -> list[Histogram]:
        return [*self.features, *self.groups.values(), *(self.price_changes[key] for key in sorted(self.price_changes))]


def price_feature_index(plan: Plan, model_index: int) -> int | None:
    """Return the index of the feature that holds a demand model's change in price, if it has one."""
    return price_feature(plan.spec.models[model_index], [feature.name for feature in plan.spec.data.features])


def _log_predictions(batch: Batch) -> Floats:
    """Return the first model's ln m for each usable row, or NaN. Rare levels are grouped by it."""
    rows = batch.models[0]
    logs = np.log(rows["rate"])
    if "row_index" not in rows:
        return logs
    on_every_row = np.full(len(batch.book["period_index"]), np.nan)
    on_every_row[rows["row_index"]] = logs
    return on_every_row


def _shares_of_policies(usable: UsableRows, row_indexes: Ints | slice) -> Ints | None:
    """Return each row's share of its policy's rows in all periods. If each row is a whole policy, return None."""
    if not usable.plan.policy_columns:
        return None
    keys = usable.frame.select(usable.plan.policy_columns)[row_indexes]
    if (numbers := alike_rows(keys)) is None:
        return None
    numbers[keys.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()] = NO_OTHER_ROWS
    return policy_shares(numbers)
