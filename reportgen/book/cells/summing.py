"""Sums a surveyed book into each model's cells."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import polars as pl

from reportgen.book.cells.bands import Bands, bands_of
from reportgen.book.cells.baseline import Baseline
from reportgen.book.cells.factors import SummedFeatures
from reportgen.book.cells.group_bands import GroupBands
from reportgen.book.cells.influence import InfluenceFilter
from reportgen.book.cells.joint import JointSums, JointTable
from reportgen.book.cells.layout import Layout, ModelLayout
from reportgen.book.cells.measures import ScaledMeasures
from reportgen.book.cells.model_cells import ModelCells
from reportgen.book.cells.premiums import PremiumBook, PremiumLayout, claim_cap
from reportgen.book.cells.price_response import fitted_price_range
from reportgen.book.cells.second_pass import BookSums
from reportgen.book.cells.speeds import speeds_by_period
from reportgen.book.development.maturity import Maturities, Maturity, judged_period
from reportgen.book.extract.partitions import in_threads
from reportgen.book.extract.reader import Extract
from reportgen.book.plan import Plan
from reportgen.book.prepare.passes import Passes
from reportgen.book.prepare.sources import POLICIES, Sources
from reportgen.book.safeguards.reconcile import reconcile_model
from reportgen.book.screen.batch import screened_again
from reportgen.book.screen.cache import BatchCache
from reportgen.book.screen.premium_rows import premium_plans
from reportgen.book.survey.change_survey import ChangeHistory
from reportgen.book.survey.distributions import price_feature_index
from reportgen.book.survey.survey import Survey
from reportgen.book.timeline import Timeline
from reportgen.book_results.development import Pattern, Waiting
from reportgen.book_results.reconciliation import ModelRows, Reconciliation, ScoredWith
from reportgen.common import progress
from reportgen.spec.scopes import Scope
from reportgen.stats.prices.implementation import PriceGaps
from reportgen.stats.privacy.dominance import stands_out
from reportgen.stats.reserving.speeds import Speeds
from reportgen.stats.sample import Factor, LargeLossSummary, Sample

T = TypeVar("T", BookSums, JointSums)


@dataclass(frozen=True)
class ModelBook:
    """All that the checks know of one model's rows."""

    samples: dict[int, Sample]
    """By period index, as the claims stand. A period in which the model has no row is absent."""
    maturities: dict[int, Maturity]
    judged: int | None
    baseline: Sample | None
    rows: ModelRows
    large_loss_summary: LargeLossSummary
    large_loss_adjusted: dict[int, Sample]
    """As `samples`, with each large loss at its usual size and without outlying policies."""
    development: Pattern | None
    scored_with: Sequence[ScoredWith] = ()
    price_gaps: PriceGaps | None = None
    changes: ChangeHistory = field(default_factory=ChangeHistory)
    waiting: Waiting | None = None
    speeds: Mapping[int, Speeds] = field(default_factory=dict)
    """By period index, for periods whose dated claims are still developing."""

    @property
    def has_conspicuous_policy(self) -> bool:
        """Whether the claims as they stand would show which bands one policy is in."""
        return any(
            stands_out(whole.actual, adjusted.actual, adjusted.aa)
            for period_index, sample in self.samples.items()
            if period_index in self.large_loss_adjusted
            for whole, adjusted in zip(sample.bands, self.large_loss_adjusted[period_index].bands, strict=True)
        )


@dataclass(frozen=True)
class Book:
    """All that the checks know of the rows."""

    timeline: Timeline
    factors: Sequence[Factor]
    bands: Sequence[Bands]
    models: Sequence[ModelBook]
    reconciliation: Reconciliation
    extracts: Sequence[Extract]
    premiums: Sequence[PremiumBook]
    unmodelled_cost: Mapping[Scope, Mapping[int, Maturity]]
    """How complete the cost is in each period, for the scopes that have no model of it."""
    histograms: Sequence[pl.DataFrame]
    """Each feature's values in the reference, as `Histogram.table` gives them."""


@dataclass(frozen=True)
class SurveyedBook:
    """A book that has been surveyed and has passed the safeguards."""

    plan: Plan
    sources: Sources
    batches: BatchCache | Passes
    """The first pass's batches or, on Spark, the means of making them again."""
    survey: Survey
    baseline: Baseline | None
    reconciliation: Reconciliation
    developments: Sequence[Maturities]
    """How complete each model's claims are."""
    unmodelled_cost: Mapping[Scope, Mapping[int, Maturity]]

    def summed(self, declare: Callable[[], T]) -> T:
        """Return the declared sums of every screened batch.

        Threads fill one set of tables between them, since those are most of the memory. Each Spark task has its own.
        """
        sums = declare()
        if isinstance(self.batches, BatchCache):
            in_threads(sums.add, self.batches.pending())
            return sums
        for contents in self.batches.map(lambda *task: declare().add(screened_again(*task)).contents()):
            sums.merge(contents)
        return sums


def sum_book(book: SurveyedBook) -> Book:
    """Fix the bands and scales from the survey, sum the rows into them, and read the cells back."""
    plan, survey = book.plan, book.survey
    histograms = [] if book.baseline else [histogram.table() for histogram in survey.distributions.features]
    layout = _layout(book, histograms)
    histories = [model.changes.history(plan, model.model_index) for model in survey.models]
    models = [_model_layout(book, layout, index, history) for index, history in enumerate(histories)]
    premiums = [
        PremiumLayout(scoped.scope, ScaledMeasures(sizes, survey.most_rows_of_a_policy), claim_cap(survey, scoped))
        for scoped, sizes in zip(premium_plans(plan), survey.premium_sizes, strict=True)
    ]
    progress.report("Summing the book")
    sums = book.summed(partial(BookSums.declare, layout, models, premiums))

    features, names = sums.features(), [feature.name for feature in plan.spec.data.features]
    baselines = [book.baseline.sample_of(model, names) if book.baseline else None for model in plan.spec.models]
    # Each model's sums are popped, so that they are freed before the next model's cells are made.
    cells = [ModelCells.read(sums.models.pop(0), features.foldings) for _ in models]
    cells = _with_joint_cells(book, models, cells, baselines, features)
    return Book(
        plan.timeline,
        features.factors,
        layout.bands,
        [_model_book(book, features, *parts) for parts in zip(models, cells, baselines, histories, strict=True)],
        book.reconciliation,
        list(book.sources.extracts.values()),
        [tables.read(scope, layout, features.foldings) for tables, scope in zip(sums.premiums, premiums, strict=True)],
        book.unmodelled_cost,
        histograms,
    )


def _layout(book: SurveyedBook, histograms: Sequence[pl.DataFrame]) -> Layout:
    plan, survey, fields = book.plan, book.survey, book.sources.extracts[POLICIES].fields
    if book.baseline:
        bands = [book.baseline.bands_of(feature.name) for feature in plan.spec.data.features]
    else:
        features = zip(plan.spec.data.features, histograms, plan.features, strict=True)
        bands = [bands_of(feature, histogram, fields[alias].is_date) for feature, histogram, alias in features]
    return Layout(
        plan,
        survey.row_totals.used_periods,
        bands,
        groups={
            alias: GroupBands.of(column, survey.distributions.groups[alias], is_date=fields[alias].is_date)
            for alias, column in plan.groups.items()
        },
        months=sorted({0, *survey.months}) if plan.timeline.is_sampled and survey.months else [],
        accounts=survey.account_sizes.largest(),
    )


def _model_layout(book: SurveyedBook, layout: Layout, model_index: int, history: ChangeHistory) -> ModelLayout:
    plan, survey, maturities = layout.plan, book.survey.models[model_index], book.developments[model_index].by_period
    reference = plan.timeline.reference
    # A baseline holds no claims, so the extract's own stand in for the reference's.
    basis = [index for index in layout.used_periods if book.baseline or index in reference]
    price_change = None
    if (feature_index := price_feature_index(plan, model_index)) is not None:
        price_range = fitted_price_range(book.survey.distributions.price_changes[feature_index])
        price_change = price_range and (feature_index, price_range)
    of_todays_model = {index: maturities[index] for index in maturities.keys() - history.predecessor_periods}
    return ModelLayout(
        layout,
        model_index,
        ScaledMeasures(survey.sizes, book.survey.most_rows_of_a_policy),
        judged=judged_period(of_todays_model, plan.timeline),
        reported={i: share for i in sorted(maturities) if i >= reference.stop and (share := maturities[i].reported)},
        influence=InfluenceFilter.of(survey, plan.spec.models[model_index], basis),
        is_partly_paired=bool(survey.without_challenger.any()),
        price_change=price_change,
    )


def _with_joint_cells(
    book: SurveyedBook,
    models: Sequence[ModelLayout],
    cells: Sequence[ModelCells],
    baselines: Sequence[Sample | None],
    features: SummedFeatures,
) -> list[ModelCells]:
    """Make the third pass, if any model has something to search."""
    row_count = book.survey.row_totals.total(lambda _, reason: reason is None).rows
    declared = (
        JointTable.declare(model, model_cells.adjusted, baseline, features, row_count)
        for model, model_cells, baseline in zip(models, cells, baselines, strict=True)
    )
    joints, with_joint = [joint for joint in declared if joint], list(cells)
    sums = book.summed(partial(JointSums, joints)).by_model if joints else {}
    for joint in joints:
        index = joint.layout.model_index
        with_joint[index] = cells[index].with_joint_cells(joint, sums.pop(index))
    return with_joint


def _model_book(
    book: SurveyedBook,
    features: SummedFeatures,
    layout: ModelLayout,
    cells: ModelCells,
    baseline: Sample | None,
    history: ChangeHistory,
) -> ModelBook:
    plan, model, index = layout.book.plan, layout.model, layout.model_index
    development = book.developments[index]
    scored = (plan.alias(model, name) for name in model.model_files)
    bands = dict(zip(plan.features, layout.book.bands, strict=True))
    return ModelBook(
        cells.as_they_stand,
        development.by_period,
        layout.judged,
        baseline,
        reconcile_model(book.survey, index, plan),
        cells.summary,
        cells.adjusted,
        development.pattern,
        scored_with=[book.sources.scorings[alias].recorded(book.survey.scoring_counts, alias) for alias in scored],
        price_gaps=cells.price_gaps,
        changes=history,
        waiting=_first_wait(development, history) if layout.judged is None else None,
        speeds=speeds_by_period(development, model, bands, features.foldings),
    )


def _first_wait(maturities: Maturities, history: ChangeHistory) -> Waiting | None:
    """Return why the first period of today's version of the model is not judged."""
    waits = (wait for index, wait in maturities.waits.items() if index not in history.predecessor_periods)
    wait = next(waits, None)
    return wait and Waiting(**dict(wait) | {"is_new_version": bool(history.predecessor_periods)})
