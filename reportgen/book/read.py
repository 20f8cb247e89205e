"""Reads a book: surveys it, runs the safeguards, and sums what the survey kept into cells."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial, reduce
from typing import Any

import polars as pl

from reportgen.book.cells.bands import NumberBands
from reportgen.book.cells.baseline import Baseline
from reportgen.book.cells.summing import Book, SurveyedBook, sum_book
from reportgen.book.development.maturity import ClaimsSoFar, maturities_of, unmodelled_cost
from reportgen.book.extract.fields import Field
from reportgen.book.plan import Plan
from reportgen.book.prepare.impossible import usual_values
from reportgen.book.prepare.passes import Passes
from reportgen.book.prepare.restating import needs_months
from reportgen.book.prepare.sources import CLAIMS, POLICIES, BookRun, Sources
from reportgen.book.refusal import RowsRefused
from reportgen.book.safeguards.claims_match import Match, refuse_lost_claims
from reportgen.book.safeguards.copied_files import refuse_copied_files
from reportgen.book.safeguards.limits import refuse_empty_periods, refuse_unusable_rows
from reportgen.book.safeguards.mistakes import refuse_mistakes
from reportgen.book.safeguards.order_of_magnitude import refuse_wrong_magnitude
from reportgen.book.safeguards.outcomes import refuse_open_outcomes, refuse_opposite_outcome, refuse_percentages
from reportgen.book.safeguards.peril_codes import refuse_recoded_perils
from reportgen.book.safeguards.reconcile import reconcile
from reportgen.book.safeguards.scopes import refuse_faulty_scopes
from reportgen.book.safeguards.stale_claims import refuse_stale_claims
from reportgen.book.safeguards.unmatched import listed, with_policy_periods
from reportgen.book.scoring.scored import refuse_misread_levels
from reportgen.book.screen.cache import BatchCache
from reportgen.book.survey.claims_tally import ClaimsTally
from reportgen.book.survey.survey import Survey
from reportgen.book.timeline import Timeline
from reportgen.common.errors import InputError
from reportgen.spec import MonitoringSpec


def read_book(run: BookRun, policies: Any = None, claims: Any = None) -> Book:
    """Return all that the checks know of the rows. Frames passed as `policies` and `claims` stand in for files."""
    sources, baseline = _open(run, policies, claims)
    with _quoting_rows(sources), closing(BatchCache()) as local_cache:
        return sum_book(_safeguarded(run, sources, baseline, None if sources.spark else local_cache))


def _safeguarded(run: BookRun, sources: Sources, baseline: Baseline | None, cache: BatchCache | None) -> SurveyedBook:
    """Survey the book, refuse it if it is at fault, and say how complete its claims are."""
    passes, survey = _surveyed(sources, cache)
    plan = passes.plan
    refuse_misread_levels(sources.scorings, survey.scoring_counts)
    refuse_unusable_rows(survey, plan)
    refuse_empty_periods(survey, plan, run.document, sources.extracts[POLICIES].name)
    if match := _match(passes, survey):
        refuse_lost_claims(match, survey, plan)
    refuse_faulty_scopes(survey, plan, match)
    reconciliation = reconcile(survey, plan, match)
    refuse_percentages(survey, plan)
    refuse_open_outcomes(survey, plan)
    refuse_opposite_outcome(survey, plan)
    refuse_mistakes(survey, plan)
    period_indexes = survey.row_totals.used_periods
    if match:
        refuse_recoded_perils(match.tally, survey, plan)
        refuse_stale_claims(match.tally, plan, range(period_indexes[0], period_indexes[-1] + 1))
    dated, booked = (match.tally.dated, match.tally.booked) if match else (None, None)
    totals = [survey.claims_by_period(plan.of_model(index)) for index in range(len(plan.spec.models))]
    so_far = ClaimsSoFar(period_indexes, totals, dated, booked, survey.cover_runs_on)
    maturities = maturities_of(run, plan, so_far)
    refuse_wrong_magnitude(survey, plan, [model.by_period for model in maturities])
    other_cost = unmodelled_cost(plan, so_far)
    return SurveyedBook(plan, sources, cache or passes, survey, baseline, reconciliation, maturities, other_cost)


def read_unmatched(run: BookRun, policies: Any = None, claims: Any = None) -> pl.DataFrame:
    """Return the claims of a claims file that reach no policy row, however many they are."""
    sources, _ = _open(run, policies, claims)
    with _quoting_rows(sources):
        passes, survey = _surveyed(sources, None)
        match = _match(passes, survey)
        assert match is not None
        return listed(match.sought(match.unmatched), sources.extracts[CLAIMS], passes.plan)


def _open(run: BookRun, policies: Any, claims: Any) -> tuple[Sources, Baseline | None]:
    spec, baseline, kinds = run.spec, None, {}
    plan = Plan(spec, Timeline.of(spec))
    if isinstance(spec, MonitoringSpec) and spec.periods.baseline:
        baseline = Baseline.read(run.path(spec.periods.baseline))
        if baseline.last_period:
            plan = Plan(spec, plan.timeline.after(baseline.last_period))
        for alias, feature in zip(plan.features, spec.data.features, strict=True):
            is_number = isinstance(baseline.bands_of(feature.name), NumberBands)
            kinds[alias] = Field(feature.name, "number" if is_number else "category")
    return Sources.open(run, plan, kinds, policies, claims), baseline


@contextmanager
def _quoting_rows(sources: Sources) -> Iterator[None]:
    try:
        yield
    except RowsRefused as refusal:
        extract = sources.extracts[refusal.role]
        source_rows = refusal.source_rows if extract.has_row_numbers else ()
        examples = [f"  {extract.quote(source_row, refusal.aliases)}" for source_row in source_rows]
        raise InputError("\n".join([f"{extract.name}: {refusal.message}", *examples])) from None


def _surveyed(sources: Sources, cache: BatchCache | None) -> tuple[Passes, Survey]:
    plan, data = sources.plan, sources.plan.spec.data
    if "repeated_rows" not in data.skip_checks:
        refuse_copied_files(sources.extracts[POLICIES], periods_tell_apart=bool(data.claims and plan.file_months))
        if data.claims:
            refuse_copied_files(sources.extracts[CLAIMS], periods_tell_apart=False)
    return _survey(Passes.of(sources), cache)


def _match(passes: Passes, survey: Survey) -> Match | None:
    if passes.claims is None:
        return None
    plan, sources, held = passes.plan, passes.sources, passes.prepare.claims
    tally = ClaimsTally.of(held, survey.matches, plan) if held else ClaimsTally.joined(survey.tallies)
    # The survey outlives the tally, and these are as large as the claims file.
    survey.matches, survey.tallies = [], []
    strict = passes.padded & passes.claims.padded
    sought = partial(with_policy_periods, sources.policy_keys, strict, sources.partitions(), plan)
    return Match.of(tally, passes.shared_ids(), sought, survey, plan)


def _survey(passes: Passes, cache: BatchCache | None) -> tuple[Passes, Survey]:
    """Survey the book, and do so again in the rare book whose first survey changes how its rows must be read."""
    plan, survey = passes.plan, reduce(Survey.merge, passes.map(partial(Survey.over, cache)))
    learnt = replace(
        plan,
        has_reversals=plan.has_reversals or bool(survey.counts["reversals"]),
        has_zero_counts=plan.has_zero_counts or survey.within(plan).has_zero_counts,
        scopes_with_zero_counts=plan.scopes_with_zero_counts
        | {scope for scope in plan.scoped if survey.scopes[scope].has_zero_counts},
        has_months=needs_months(plan, survey.months),
        usual=plan.usual or usual_values(survey.magnitudes, plan),
    )
    deciding = ("grouping", "blank_count_is_unknown", "scopes_with_zero_counts", "usual", "has_months")
    if all(getattr(learnt, name) == getattr(plan, name) for name in deciding):
        return passes, survey
    if cache:
        cache.close()
    return _survey(replace(passes, prepare=replace(passes.prepare, plan=learnt)), cache)
