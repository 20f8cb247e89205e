"""All that the first pass fixes for the second: periods, bands, scales and grids."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.book.cells.bands import Bands
from reportgen.book.cells.grids import Steps
from reportgen.book.cells.group_bands import GroupBands
from reportgen.book.cells.influence import InfluenceFilter
from reportgen.book.cells.measures import ScaledMeasures
from reportgen.book.exact import WHOLE_POLICY
from reportgen.book.plan import Plan
from reportgen.book.screen.measures import log_challenger_rate, log_rate
from reportgen.book.sums import Formula, Key
from reportgen.spec.models import Model
from reportgen.spec.periods import MAX_PERIODS
from reportgen.stats.cells import Floats, Ints

MOST_FITTED, MOST_FITTED_BANDS = 30, 600
"""The limits on the features that predictions are fitted on. Work and tables grow with their squares."""
_COARSE_STEPS, _FINE_STEPS = 32, 256


@dataclass(frozen=True)
class Layout:
    """What every model's tables share."""

    plan: Plan
    used_periods: Sequence[int]
    """The indexes of the periods that have rows."""
    bands: Sequence[Bands]
    groups: Mapping[str, GroupBands]
    """The columns under `fairness`, by alias."""
    months: Sequence[int]
    """The months of a back-test's rows, after 0, which stands for none."""
    accounts: Ints
    """The sorted ids of the accounts that are followed."""

    @cached_property
    def period_key(self) -> Key:
        """The key of periods, from the first that has rows to the last."""
        first, last = self.used_periods[0], self.used_periods[-1]
        return Key("period_index", size=last - first + 1, first=first)

    @cached_property
    def band_keys(self) -> list[Key]:
        """The key of each feature's bands. By the second pass, a feature's column holds each row's band."""
        return [Key(alias, len(bands.labels)) for alias, bands in zip(self.plan.features, self.bands, strict=True)]

    @cached_property
    def fitted_features(self) -> list[int]:
        """The indexes of the rating factors that predictions are fitted on: as many as there is room for."""
        features = self.plan.spec.data.features
        rated = [index for index, feature in enumerate(features) if feature.rated is not False][:MOST_FITTED]
        bands_so_far = np.cumsum([self.band_keys[index].size for index in rated])
        return [index for index, count in zip(rated, bands_so_far, strict=True) if count <= MOST_FITTED_BANDS]

    def policies_in(self, period_index: int, rows: Floats) -> Floats:
        """Return how many policies some cells of a period surely stand for, given their sums of `rows`.

        What is shown of the reference pools its periods, and one policy may be in them all.
        """
        reference = self.plan.timeline.reference
        if not (self.plan.policy_columns and period_index in reference):
            return rows
        period_count = sum(index in reference for index in self.used_periods)
        return np.ceil(rows * WHOLE_POLICY / period_count) / WHOLE_POLICY


@dataclass(frozen=True)
class ModelLayout:
    """What one model's tables are declared from."""

    book: Layout
    model_index: int
    measures: ScaledMeasures
    judged: int | None
    """The index of the period whose claims decide."""
    reported: Mapping[int, float]
    """For each period since the reference that can be judged, the share of its claims that should be known."""
    influence: InfluenceFilter
    is_partly_paired: bool
    """Whether its challenger has left some rows unscored."""
    price_change: tuple[int, tuple[float, float]] | None
    """For a demand model, the index of the feature that is its change in price, and the range that is fitted."""

    @property
    def model(self) -> Model:
        """The model, as the spec gives it."""
        return self.book.plan.spec.models[self.model_index]

    @cached_property
    def coarse_rate_key(self) -> Key:
        """The key of a few dozen steps of the prediction."""
        return Steps.over(self.measures.sizes["rate"], _COARSE_STEPS).key("step", log_rate)

    @cached_property
    def fine_rate_key(self) -> Key:
        """The key of a few hundred steps of the prediction."""
        return Steps.over(self.measures.sizes["rate"], _FINE_STEPS).key("step", log_rate)

    @cached_property
    def fine_challenger_key(self) -> Key:
        """The same for the challenger's prediction."""
        return Steps.over(self.measures.sizes["challenger_rate"], _FINE_STEPS).key("step", log_challenger_rate)

    @property
    def observed_period(self) -> int | None:
        """The period whose rows are kept one by one, where a time series or a quantile needs them."""
        needs_rows = self.book.plan.spec.data.columns.time or "pinball" in self.model.extra_losses
        return self.judged if needs_rows else None


def position_key(name: str, column: str, values: Sequence[int]) -> Key:
    """Return the key whose code is the position of each row's value among these."""
    return Key(name, len(values), code=lambda rows: np.searchsorted(values, rows[column]))


def is_in_periods(period_indexes: Sequence[int]) -> Formula:
    """Return the condition that a row is in one of these periods."""
    is_chosen = np.isin(np.arange(MAX_PERIODS), period_indexes)
    return lambda rows: is_chosen.take(rows["period_index"])
