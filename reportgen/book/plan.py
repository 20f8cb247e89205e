"""What the spec asks of the rows, in a form that can travel to another thread or machine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from reportgen.book.extract.fields import Field, Kind
from reportgen.book.extract.header import fold
from reportgen.book.timeline import Timeline
from reportgen.spec import MonitoringSpec, ValidationSpec
from reportgen.spec.models import Model
from reportgen.targets import Target


@dataclass(frozen=True)
class _Prediction:
    column: str
    total_of: str | None
    """The weight by which the column must be divided to give a rate, if it holds totals."""


@dataclass(frozen=True)
class Usual:
    """How large one column's ordinary values run."""

    top: float
    mean: float
    """Over all rows, to within a fifth."""
    filled: float
    """The share of rows that are not zero."""
    has_outliers: bool


@dataclass(frozen=True)
class Plan:
    spec: MonitoringSpec | ValidationSpec
    timeline: Timeline
    file_months: tuple[int, ...] = ()
    """The month that each file's name gives, where there is no period column."""
    has_reversals: bool = False
    """Learnt from a first look at the rows, as are the next two."""
    has_zero_counts: bool = False
    usual: Mapping[str, Usual] = field(default_factory=dict)
    """How large each column's values run. Empty unless some stand far above the rest."""

    @cached_property
    def predictions(self) -> dict[_Prediction, str]:
        """The alias of each distinct column of predictions."""
        named = (_prediction(m, column) for m in self.spec.models for column in (m.predicted, m.challenger) if column)
        return {prediction: f"p{position}" for position, prediction in enumerate(dict.fromkeys(named))}

    @cached_property
    def targets(self) -> dict[str, Target]:
        """By the alias of each column of predictions."""
        return {
            self.alias(m, name): m.measure for m in self.spec.models for name in (m.predicted, m.challenger) if name
        }

    def alias(self, model: Model, column: str) -> str:
        return self.predictions[_prediction(model, column)]

    @property
    def features(self) -> list[str]:
        return [f"f{position}" for position in range(len(self.spec.data.features))]

    @property
    def splits_cover(self) -> bool:
        columns = self.spec.data.columns
        return bool(columns.cover_start and not (columns.period or columns.sample or self.file_months))

    @property
    def blank_count_is_unknown(self) -> bool:
        stated = self.spec.data.blank_claims
        return stated == "unknown" if stated else self.has_zero_counts

    @property
    def grouping(self) -> list[str]:
        """The columns whose equal values must reach the same batch."""
        if self.spec.data.columns.policy_id:
            return ["id"]
        if self.spec.data.claims:
            return ["k0"]
        if self.has_reversals:
            # A reversal's total is the negative of the original's, and predictions in another file come later.
            rates = [alias for prediction, alias in self.predictions.items() if not prediction.total_of]
            return ["j0"] if self.spec.data.predictions else rates + self.features or ["blank"]
        return []

    @property
    def policy_columns(self) -> list[str]:
        """The columns that tell a policy in any period: its id, or else the key of the claims file."""
        data = self.spec.data
        if data.columns.policy_id:
            return ["id"]
        keys = self.key_fields("k", data.claims.match_on if data.claims else ())
        return [alias for alias, key in keys.items() if key.kind != "period"]

    def key_fields(self, prefix: str, names: tuple[str, ...]) -> dict[str, Field]:
        period = fold(self.spec.data.columns.period)
        return {
            f"{prefix}{i}": Field(name, "period" if fold(name) == period else "key") for i, name in enumerate(names)
        }

    @property
    def prediction_fields(self) -> dict[str, Field]:
        return {alias: Field(prediction.column, "number") for prediction, alias in self.predictions.items()}

    @property
    def policy_fields(self) -> dict[str, Field]:
        data, columns = self.spec.data, self.spec.data.columns
        named: dict[str, tuple[str | None, Kind]] = {
            "month": (columns.period, "period"),
            "sample": (columns.sample if self.timeline.sample_values else None, "category"),
            "exposure": (columns.exposure, "number"),
            "start": (columns.cover_start, "date"),
            "end": (columns.cover_end, "date"),
            "count": (columns.claim_count, "number"),
            "amount": (columns.claim_amount, "number"),
            "id": (columns.policy_id, "key"),
            "premium": (columns.premium, "number"),
            "time": (columns.time, "time"),
        }
        fields = {alias: Field(column, kind) for alias, (column, kind) in named.items() if column}
        for alias, feature in zip(self.features, data.features, strict=True):
            fields[alias] = Field(feature.name, feature.kind or ("number" if feature.bands else "feature"))
        if data.claims:
            fields |= self.key_fields("k", data.claims.match_on)
        return fields | (
            self.key_fields("j", data.predictions.match_on) if data.predictions else self.prediction_fields
        )


def _prediction(model: Model, column: str) -> _Prediction:
    return _Prediction(column, model.measure.weight if model.predicted_is == "total" else None)
