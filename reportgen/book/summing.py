"""From a surveyed book to each model's cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from reportgen import progress
from reportgen.book.bands import Bands, bands_of
from reportgen.book.baseline import Baseline
from reportgen.book.condensed import Condensed
from reportgen.book.extract.reader import Extract
from reportgen.book.layout import ModelLayout
from reportgen.book.maturity import Maturity, judged_slot, maturities
from reportgen.book.partitions import Partitions, in_threads
from reportgen.book.prepare import Preparer
from reportgen.book.readout import Readout
from reportgen.book.reconcile import model_rows
from reportgen.book.reduce import Layout, Reduction, reduce
from reportgen.book.shelf import Shelf
from reportgen.book.sources import BookRun, Sources
from reportgen.book.survey import Survey
from reportgen.book.timeline import Timeline
from reportgen.results.reconciliation import ModelRows, Reconciliation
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


def sum_book(
    run: BookRun,
    sources: Sources,
    prepare: Preparer,
    survey: Survey,
    baseline: Baseline | None,
    shelf: Shelf | None,
    reconciliation: Reconciliation,
) -> Book:
    """Fixes the bands and scales from the survey, and sums the rows into them."""
    plan, spec, partitions = prepare.plan, run.spec, sources.partitions()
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


def _reduced(partitions: Partitions, prepare: Preparer, layout: Layout, shelf: Shelf | None) -> list[Reduction]:
    progress.report("Summing the book")
    summed, condense = partial(reduce, prepare.plan, layout), partial(Condensed.afresh, prepare)
    if shelf and shelf.is_whole:
        return in_threads(summed, shelf.pending())
    return partitions.map(lambda batches: summed(map(condense, batches)), prepare.plan.grouping)
