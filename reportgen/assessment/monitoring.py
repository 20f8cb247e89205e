"""Assembles a monitoring pack. Every period is judged by the same rule, and the latest gives the recommendation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from reportgen.assessment.book_pack import book_results, fields_except, model_fields
from reportgen.assessment.claim_cost import pricing_of
from reportgen.assessment.explaining import explain, with_cost_bridges
from reportgen.assessment.large_loss_adjustment import judged_both_ways
from reportgen.assessment.model_periods import ModelPeriods
from reportgen.assessment.trend import Trend, with_verdict
from reportgen.assessment.wording import words_of
from reportgen.blocks.words import Words
from reportgen.book.cells.summing import Book, ModelBook
from reportgen.book_results.development import Pattern
from reportgen.checks.calibration.check import CalibrationCheck
from reportgen.checks.calibration.measure import Decomposition, with_isotonic
from reportgen.checks.comparison import Comparison
from reportgen.checks.listing import CheckResults, Evidence, run_checks
from reportgen.checks.mix.measure import check_features, check_prediction
from reportgen.checks.one_way import OneWay, by_feature
from reportgen.checks.outcome import Outcome
from reportgen.checks.pooling import pooled_window
from reportgen.checks.ranking.check import RankingCheck
from reportgen.checks.ranking.measure import Ranking, with_curves
from reportgen.checks.run_names import span_name
from reportgen.checks.segments.check import SegmentCheck
from reportgen.common.estimates import Why
from reportgen.decision.follow_up import ESCALATING_PERIODS
from reportgen.decision.money import money_in_monitoring
from reportgen.decision.perils import total_gap
from reportgen.decision.rule import status_of
from reportgen.rationale.monitoring import with_monitoring_rationale
from reportgen.rationale.scorecard import scorecard
from reportgen.results.monitoring import MonitoringResult, OwnerProposal, Pooled
from reportgen.results.pack import MonitoringResults
from reportgen.spec import MonitoringSpec, Run
from reportgen.spec.labels import MONTHS_IN
from reportgen.stats.sample import Factor, Sample

VERDICTS_SHOWN = 12
"""Only this many of the latest periods get a verdict. Earlier ones give their figures alone."""


def assess_monitoring(run: Run[MonitoringSpec], book: Book) -> MonitoringResults:
    """Return each model's result, with its rationale in words."""
    spec, span, say = run.spec, run.spec.periods.reference, words_of(run)
    models = [
        judged_both_ways(partial(_model_result, spec, book, model_index, say), model_book, model, model_book.judged)
        for model_index, (model, model_book) in enumerate(zip(spec.models, book.models, strict=True))
    ]
    scopes = [spec.scope_of(model) for model in spec.models]
    models = with_cost_bridges(models, scopes)
    gap, counted = total_gap(models, scopes)
    pack = book_results(
        run,
        book,
        say,
        period=spec.periods.current,
        reference=span_name(span.first, span.last) if span else "the validation holdout",
        maturity_months=spec.periods.maturity_months,
    )
    return MonitoringResults(
        **dict(pack),
        total_gap=gap,
        total_gap_models=counted,
        models=[with_monitoring_rationale(model, pack, spec.thresholds, say) for model in models],
    )


def _model_result(
    spec: MonitoringSpec, book: Book, model_index: int, say: Words, samples: Mapping[int, Sample], level_error: float
) -> MonitoringResult:
    """Run the checks on one view of a model's claims, decide, and work out what follows from the decision."""
    model, model_book, labels = spec.models[model_index], book.models[model_index], book.timeline.labels
    periods, judged = ModelPeriods(spec, book, model_index, samples, level_error), model_book.judged
    trend = Trend(periods, _periods_with_verdicts(periods), book.reconciliation)
    comparison = periods.judged_comparison()
    evidence = _evidence_with_no_period(comparison, periods) if judged is None else trend.evidence[judged]
    changes = trend.change_review.result(has_lasting_error=evidence.ae.is_alarm and not evidence.ae.is_alone)
    development = _development(model_book, book.factors)
    results = run_checks(CheckResults, replace(comparison, development=development, changes=changes), evidence)
    rows, decision = trend.rows_and_decision(results)

    reported = None if judged is None else model_book.maturities[judged].reported
    pricing = pricing_of(spec, book, model_index, judged, 12 / MONTHS_IN[book.timeline.grain] / (reported or 1))
    explanation = explain(comparison, results, decision, pricing, reported or 1, spec.data)
    rating_change = explanation.rating_change
    if judged is not None:
        decision, rating_change = trend.through_gate(judged, decision, rating_change)
        rows = [with_verdict(row, decision) if row.period == labels[judged] else row for row in rows]

    last = max((period_index for period_index in trend.evidence if period_index != judged), default=None)
    proposal = model.proposal if model.proposal and model.proposal.period == spec.periods.current else None
    one_period = _one_period_figures(results, comparison)
    result = MonitoringResult(
        **fields_except(results, "gini", "decomposition", "factors", "causes", "standing_errors"),
        **model_fields(model, model_book),
        gini=one_period.gini,
        decomposition=one_period.decomposition,
        factors=one_period.factors,
        pooled=one_period.pooled,
        causes=explanation.causes,
        standing_errors=explanation.standing_errors or None,
        lapsed_limitations=explanation.lapsed_limitations,
        drill=explanation.drill,
        bridge=explanation.bridge,
        rating_change=rating_change,
        status=status_of(decision),
        money=money_in_monitoring(results, pricing, spec.thresholds, decision.cause),
        scorecard=scorecard(results, _previous_results(periods, trend, last), say),
        recommendation=decision.recommendation,
        assessed_period=None if judged is None else labels[judged],
        reported_share=reported,
        last_period=None if last is None else labels[last],
        decision=decision,
        proposal=OwnerProposal(action=proposal.action, reason=proposal.reason) if proposal else None,
        trend=rows,
        waiting=model_book.waiting,
        are_amounts_assumed=comparison.current.completeness.is_assumed,
        odd_periods=periods.odd_periods,
    )
    periods.clear_caches()
    return result


def _periods_with_verdicts(periods: ModelPeriods) -> list[int]:
    """Return the periods that are put through the rule: those whose verdict is shown, or can escalate."""
    mature = [period_index for period_index in periods.testable if periods.maturities[period_index].is_mature]
    latest = periods.testable[-max(VERDICTS_SHOWN, periods.setting.limits.persistence) :]
    return sorted({*latest, *mature[-ESCALATING_PERIODS:]})


def _evidence_with_no_period(comparison: Comparison, periods: ModelPeriods) -> Evidence:
    """Return the evidence of an empty period, in which each test says why there is none to judge."""
    reason: Why = "new_model" if periods.predecessors else "no_period"
    results: dict[str, Any] = {
        key: result.model_copy(update={"reason": reason}) if isinstance(result, Outcome) else result
        for key, result in run_checks(Evidence, comparison)
    }
    return Evidence(**results)


def _development(model_book: ModelBook, factors: Sequence[Factor]) -> Pattern | None:
    """Return the model's development, naming the features whose bands were each given a share reported."""
    if model_book.development is None:
        return None
    uneven = sorted({feature for speeds in model_book.speeds.values() for feature in speeds.relative})
    labels = tuple(factors[feature].label for feature in uneven)
    return model_book.development.model_copy(update={"uneven_features": labels})


def _previous_results(periods: ModelPeriods, trend: Trend, last_judged: int | None) -> CheckResults:
    """Return what the scorecard sets beside today's figures: the last judged period's claims and the last mix."""
    results = {} if last_judged is None else dict(trend.evidence[last_judged])
    previous = periods.timeline.current - 1
    if previous in periods.developed and previous >= periods.timeline.reference.stop:
        mix = periods.mix_comparison(previous)
        results |= {"psi": check_prediction(mix), "csi": check_features(mix)}
    return CheckResults.model_construct(**results)


class _OnePeriodFigures(NamedTuple):
    gini: Ranking
    decomposition: Decomposition
    factors: list[OneWay]
    pooled: Pooled | None


def _one_period_figures(results: CheckResults, comparison: Comparison) -> _OnePeriodFigures:
    """Return the judged period's figures, under the verdicts that were given. Any others that decided are `pooled`."""
    is_one_year = comparison.setting.grain == "year" and not any(
        outcome.window for outcome in (results.gini, results.decomposition, results.segments)
    )
    if comparison.current.period_number is None or is_one_year:
        return _OnePeriodFigures(results.gini, results.decomposition, results.factors, None)
    ranking = with_curves(RankingCheck().run(comparison, results), comparison)
    calibration = with_isotonic(CalibrationCheck().run(comparison, results), comparison)
    factors = results.factors
    if results.segments.pools_factors:
        # Given beside the one period's bands, these could leave a policy or two by subtraction.
        factors = by_feature(pooled_window(comparison, results.segments.periods, SegmentCheck()))
    return _OnePeriodFigures(
        ranking.with_verdict_of(results.gini),
        calibration.with_verdict_of(results.decomposition),
        factors,
        Pooled(gini=results.gini, decomposition=results.decomposition),
    )
