"""Reads a book in two passes: a survey, and then the reduction to cells of what the survey kept."""

from contextlib import closing
from dataclasses import replace
from functools import partial
from functools import reduce as fold
from typing import Any

from reportgen.book.bands import NumberBands
from reportgen.book.baseline import Baseline
from reportgen.book.extract.decoder import Field
from reportgen.book.limits import refuse_empty_periods, refuse_large_losses
from reportgen.book.mistakes import refuse_mistakes
from reportgen.book.partitions import Partitions
from reportgen.book.plan import Plan
from reportgen.book.prepare import Preparer
from reportgen.book.reconcile import reconcile
from reportgen.book.refusal import RowsRefused
from reportgen.book.shelf import Shelf
from reportgen.book.sources import POLICIES, BookRun, Sources
from reportgen.book.summing import Book, sum_book
from reportgen.book.survey import Survey
from reportgen.book.timeline import Timeline
from reportgen.errors import InputError
from reportgen.spec import MonitoringSpec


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
    plan = prepare.plan
    survey.tally.drop_grand_total()
    refuse_large_losses(survey, plan)
    refuse_empty_periods(survey, plan, run.document, sources.extracts[POLICIES].name)
    reconciliation = reconcile(survey, plan, claims)
    refuse_mistakes(survey, plan)

    return sum_book(run, sources, prepare, survey, baseline, shelf, reconciliation)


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
