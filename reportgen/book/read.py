"""Reads a book in two passes: a survey, and then the reduction to cells of what the survey kept."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from functools import reduce as fold
from typing import Any

from reportgen import progress
from reportgen.book.bands import Bands, NumberBands, bands_of
from reportgen.book.baseline import Baseline
from reportgen.book.condensed import Condensed
from reportgen.book.extract.decoder import Field
from reportgen.book.extract.reader import Extract
from reportgen.book.layout import ModelLayout
from reportgen.book.limits import refuse_empty_periods, refuse_large_losses
from reportgen.book.maturity import Maturity, judged_slot, maturities
from reportgen.book.mistakes import refuse_mistakes
from reportgen.book.partitions import Partitions, in_threads
from reportgen.book.plan import Plan
from reportgen.book.prepare import Preparer
from reportgen.book.readout import Readout
from reportgen.book.reconcile import model_rows, reconcile
from reportgen.book.reduce import Layout, Reduction, reduce
from reportgen.book.refusal import RowsRefused
from reportgen.book.shelf import Shelf
from reportgen.book.sources import POLICIES, BookRun, Sources
from reportgen.book.survey import Survey
from reportgen.book.timeline import Timeline
from reportgen.errors import InputError
from reportgen.results.reconciliation import ModelRows, Reconciliation
from reportgen.spec import MonitoringSpec
from reportgen.stats.sample import Factor, Sample


@dataclass(frozen=True)
class ModelBook:
    samples: dict[int, Sample]
    """By slot. A period in which the model has no row is absent."""
    maturities: dict[int, Maturity]
    judged: int | None
    baseline: Sample | None
    rows: ModelRows


@dataclass(frozen=True)
class Book:
    timeline: Timeline
    factors: Sequence[Factor]
    bands: Sequence[Bands]
    models: Sequence[ModelBook]
    reconciliation: Reconciliation
    extracts: Sequence[Extract]


def read_book(run: BookRun, policies: Any = None, claims: Any = None) -> Book:
    spec, baseline, kinds = run.spec, None, {}
    plan = Plan(spec, Timeline.of(spec))
    if isinstance(spec, MonitoringSpec) and spec.periods.baseline:
        baseline = Baseline.read(run.path(spec.periods.baseline))
        if baseline.last_period:
            plan = Plan(spec, plan.timeline.after(baseline.last_period))
        for alias, feature in zip(plan.features, spec.data.features, strict=True):
            is_number = isinstance(baseline.bands_of(feature.name), NumberBands)
            kinds[alias] = Field(feature.name, "number" if is_number else "category")
    sources = Sources.open(run, plan, kinds, policies, claims)
    try:
        with closing(Shelf()) as shelf:
            return _read(run, sources, baseline, None if sources.spark else shelf)
    except RowsRefused as refusal:
        extract = sources.extracts[refusal.role]
        # A Spark frame's rows have no numbers.
        places = refusal.places if refusal.role != POLICIES or not sources.spark else ()
        examples = [f"  {extract.quote(place, refusal.aliases)}" for place in places]
        raise InputError("\n".join([f"{extract.name}: {refusal.message}", *examples])) from None


def _read(run: BookRun, sources: Sources, baseline: Baseline | None, shelf: Shelf | None) -> Book:
    claims, predictions = sources.side_tables()
    partitions = sources.partitions()
    prepare, survey = _survey(partitions, Preparer(sources.plan, claims.index if claims else None, predictions), shelf)
    plan, spec = prepare.plan, run.spec
    survey.tally.drop_grand_total()
    refuse_large_losses(survey, plan)
    refuse_empty_periods(survey, plan, run.document, sources.extracts[POLICIES].name)
    reconciliation = reconcile(survey, plan, claims)
    refuse_mistakes(survey, plan)

    slots = survey.tally.used_slots
    known = [maturities(run, position, plan.timeline, slots) for position in range(len(spec.models))]
    judged = [judged_slot(own, plan.timeline) for own in known]
    needs_rows = [bool(spec.data.columns.time) or "pinball" in model.extra_losses for model in spec.models]
    layout = Layout(
        slots=tuple(slots),
        bands=tuple(
            baseline.bands_of(feature.name) if baseline else bands_of(feature, histogram.table())
            for feature, histogram in zip(spec.data.features, survey.histograms, strict=True)
        ),
        models=tuple(ModelLayout.of(own, survey.largest_policy) for own in survey.models),
        observed_slots=tuple(slot if needed else None for slot, needed in zip(judged, needs_rows, strict=True)),
    )
    readout = Readout(_reduced(partitions, prepare, layout, shelf), layout, plan)
    names = [feature.name for feature in spec.data.features]
    models = [
        ModelBook(
            readout.samples(position),
            known[position],
            judged[position],
            baseline.sample_of(model, names) if baseline else None,
            model_rows(survey.models[position], model, plan),
        )
        for position, model in enumerate(spec.models)
    ]
    return Book(plan.timeline, readout.factors(), layout.bands, models, reconciliation, list(sources.extracts.values()))


def _survey(partitions: Partitions, prepare: Preparer, shelf: Shelf | None) -> tuple[Preparer, Survey]:
    """Looks again, in the rare book whose first survey changes how its rows must be read."""
    plan = prepare.plan
    survey = fold(Survey.merge, partitions.map(partial(Survey.of, prepare, shelf), plan.grouping))
    learnt = replace(
        plan,
        has_reversals=plan.has_reversals or bool(survey.counts["reversals"]),
        has_zero_counts=plan.has_zero_counts or bool(survey.counts["zero_counts"] and survey.counts["blank_counts"]),
    )
    if (learnt.grouping, learnt.blank_count_is_unknown) == (plan.grouping, plan.blank_count_is_unknown):
        return prepare, survey
    if shelf:
        shelf.clear()
    return _survey(partitions, replace(prepare, plan=learnt), shelf)


def _reduced(partitions: Partitions, prepare: Preparer, layout: Layout, shelf: Shelf | None) -> list[Reduction]:
    progress.report("Summing the book")
    summed, condense = partial(reduce, prepare.plan, layout), partial(Condensed.afresh, prepare)
    if shelf and shelf.is_whole:
        return in_threads(summed, shelf.pending())
    return partitions.map(lambda batches: summed(map(condense, batches)), prepare.plan.grouping)
