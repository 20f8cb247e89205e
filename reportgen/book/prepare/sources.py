"""Opens the policies, and any claims and predictions held apart from them."""

from dataclasses import dataclass, replace
from typing import Any

from reportgen.book.extract.fields import Field
from reportgen.book.extract.keys import KeyIndex, dated_keys, padded_keys
from reportgen.book.extract.partitions import LocalPartitions, Partitions
from reportgen.book.extract.reader import Extract, open_extract
from reportgen.book.extract.spark import SparkPartitions, is_spark
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import ClaimsFile, claim_fields, read_claims
from reportgen.book.prepare.predictions import index_predictions
from reportgen.book.scoring.scored import Scoring
from reportgen.errors import InputError
from reportgen.spec import MonitoringSpec, Run, ValidationSpec
from reportgen.spec.labels import MONTHS_IN, Period, read_label

BookRun = Run[MonitoringSpec | ValidationSpec]
POLICIES, CLAIMS, PREDICTIONS = "data.policies", "data.claims.file", "data.predictions.file"


@dataclass(frozen=True)
class Sources:
    plan: Plan
    extracts: dict[str, Extract]
    spark: SparkPartitions | None
    scorings: dict[str, Scoring]
    """By the alias of the predictions that each gives."""

    @classmethod
    def open(cls, run: BookRun, plan: Plan, kinds: dict[str, Field], policies: Any, claims: Any) -> "Sources":
        data, grain, fields = run.spec.data, plan.timeline.grain, plan.policy_fields | kinds
        scorings = {plan.alias(m, name): Scoring.of(m, name, run) for m in run.spec.models for name in m.model_files}
        fields |= {alias: own for scoring in scorings.values() for alias, own in scoring.fields.items()}
        # A feature that is to be a number may be stored as dates.
        fields |= {
            alias: replace(fields[alias], kind="time") for alias in plan.features if fields[alias].kind == "number"
        }
        spark = SparkPartitions.of(policies, fields, run, grain) if is_spark(policies) else None
        extract = (
            spark.extract if spark else open_extract(POLICIES, data.policies, fields, run, frame=policies, grain=grain)
        )
        extracts = {POLICIES: extract.in_calendar_of(run.spec).coding([*plan.features, *plan.groups])}
        if data.claims:
            frame = claims.toArrow() if is_spark(claims) else claims
            wanted = claim_fields(data.claims, plan)
            extracts[CLAIMS] = open_extract(CLAIMS, data.claims.file, wanted, run, frame=frame, grain=grain)
        elif claims is not None:
            raise InputError("A claims frame was passed, but the spec has no data.claims to say how it matches.")
        if data.predictions:
            wanted = plan.key_fields("j", data.predictions.match_on) | plan.prediction_fields
            extracts[PREDICTIONS] = open_extract(PREDICTIONS, data.predictions.file, wanted, run, grain=grain)
        extracts = {role: e.reading_as(dated_keys(e, *extracts.values())) for role, e in extracts.items()}
        plan = replace(plan, file_months=_file_months(extracts[POLICIES], plan, run))
        _refuse_what_needs_periods(plan, run)
        return cls(plan, extracts, spark and replace(spark, extract=extracts[POLICIES]), scorings)

    def partitions(self) -> Partitions:
        return self.spark or LocalPartitions(self.extracts[POLICIES])

    def side_tables(self) -> tuple[ClaimsFile | None, KeyIndex | None]:
        if len(self.extracts) == 1:
            return None, None
        first = next(self.extracts[POLICIES].pending(), None)
        padded = self.spark.padded_keys() if self.spark else padded_keys(first()) if first else frozenset()
        claims = self.plan.spec.data.claims
        return (
            read_claims(self.extracts[CLAIMS], claims, self.plan, padded) if claims else None,
            index_predictions(self.extracts[PREDICTIONS], padded) if PREDICTIONS in self.extracts else None,
        )


def _file_months(extract: Extract, plan: Plan, run: BookRun) -> tuple[int, ...]:
    """Each file's own period, where nothing else gives one. Cover dates come before a period in a file's name."""
    data = run.spec.data
    is_stated = any(source.period for source in data.policies)
    if data.columns.period or plan.timeline.sample_values or (data.columns.cover_start and not is_stated):
        return ()
    months = []
    for part in extract.parts:
        if part.file and part.file.label and part.file.period is None:
            try:
                read_label(part.file.label, run.spec.periods.year_starts)
            except ValueError as error:
                raise InputError(f"{part.table.name}: in its name, {error}.") from None
        if part.file is None or part.file.period is None:
            raise InputError(
                f"{run.document.at('data', 'columns')}: nothing gives the period of {part.table.name}. Name a 'period' "
                "column, put the period in each file's name, or list each as {file: ..., period: 2024Q1}."
            )
        period = Period.of(part.file.period)
        if MONTHS_IN[period.grain] > MONTHS_IN[plan.timeline.grain]:
            raise InputError(
                f"{part.table.name} holds the {period.grain} {period}, but the spec's periods are "
                f"{plan.timeline.grain}s. Name a 'period' column, or give the spec's periods as {period.grain}s."
            )
        months.append(period.months[0])
    return tuple(months)


def _refuse_what_needs_periods(plan: Plan, run: BookRun) -> None:
    for position, model in enumerate(run.spec.models):
        where = run.document.at("models", position)
        if plan.splits_cover and model.measure.is_per_claim and any(map(model.is_total, model.prediction_names)):
            raise InputError(
                f"{where}: a row's expected total cannot be split over periods. Give the cost of one claim."
            )
        if model.inflation is None:
            continue
        if plan.timeline.sample_values and not run.spec.data.columns.period:
            raise InputError(f"{where}: an inflation index needs a 'period' under data.columns.")
        if any(MONTHS_IN[Period.of(label).grain] < MONTHS_IN[plan.timeline.grain] for label in model.inflation.index):
            raise InputError(
                f"{where}: the inflation index is finer than the periods. Give it by {plan.timeline.grain}."
            )
