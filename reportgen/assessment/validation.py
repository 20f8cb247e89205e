"""The validation: the same checks, with the training sample as reference and the holdout as the current period."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from reportgen.assessment.common import book_fields, gather, model_fields, pooled_side, pricing_of, setting_of
from reportgen.assessment.front_matter import front_matter
from reportgen.assessment.steadying import judged_steadily
from reportgen.book import HOLDOUT, TRAIN, Book, read_rating_table
from reportgen.checks.case import Case
from reportgen.checks.challenger import check_challenger
from reportgen.checks.dislocation import check_dislocation
from reportgen.checks.fit import by_period, check_fit
from reportgen.checks.large_losses import check_large_losses
from reportgen.checks.relativities import check_relativities, compare_tables
from reportgen.checks.structure import check_factors, check_interactions
from reportgen.decision.money import staked_on_finding
from reportgen.decision.opinion import Tests, opine, require_reason
from reportgen.decision.rationale import explained
from reportgen.decision.scorecard import claim_figures, mix_figures, scorecard
from reportgen.results.pack import ValidationResults
from reportgen.results.validation import ValidationResult
from reportgen.spec import Run, ValidationSpec
from reportgen.spec.periods import MONTHS_IN
from reportgen.stats.sample import Sample


def assess_validation(run: Run[ValidationSpec], book: Book) -> ValidationResults:
    spec = run.spec
    train, holdout = "the training sample", "the holdout"
    if book.timeline.sample_periods:
        train, holdout = (" to ".join(dict.fromkeys((span.first, span.last))) for span in spec.samples.spans())
    pack = ValidationResults(
        **front_matter(run, None),
        **book_fields(spec, book),
        **spec.review.model_dump(exclude={"models"}),
        period=holdout,
        reference=train,
        is_out_of_time=bool(book.timeline.sample_periods),
        maturity_months=spec.samples.maturity_months,
        models=[],
    )
    models = [explained(_assess(run, book, position), pack) for position in range(len(spec.models))]
    return pack.model_copy(update={"models": models})


def _assess(run: Run[ValidationSpec], book: Book, position: int) -> ValidationResult:
    own, model = book.models[position], run.spec.models[position]
    result = judged_steadily(partial(_validate, run, book, position), own, model, HOLDOUT)
    if model.target != "frequency":
        large_losses = check_large_losses(own.samples, own.swings, HOLDOUT, run.spec.thresholds)
        result = result.model_copy(update={"large_losses": large_losses})
    require_reason(result)
    return result


def _validate(
    run: Run[ValidationSpec], book: Book, position: int, samples: Mapping[int, Sample], level_error: float
) -> ValidationResult:
    spec, own, model = run.spec, book.models[position], run.spec.models[position]
    # Here the fall from the rows that the model was fitted on is the very thing being tested.
    setting = replace(setting_of(spec, book, position), model=model.model_copy(update={"reference_in_sample": False}))
    train, holdout = (
        pooled_side(setting, book.timeline.labels[slot], [samples[slot]] if slot in samples else [])
        for slot in (TRAIN, HOLDOUT)
    )
    holdout = replace(holdout, level_error=level_error)
    case, spans = Case(train, holdout), book.timeline.sample_periods
    evidence = gather(case)
    per_year = 12 / (len(spans[HOLDOUT]) * MONTHS_IN[book.timeline.grain]) if spans else 1.0
    fields = model_fields(case, case, evidence, pricing_of(spec, book, position, HOLDOUT, per_year))
    interactions, tested = check_interactions(case)
    challenger = check_challenger(case, [holdout], train)
    periods = by_period(case)
    fit = check_fit(case, evidence.ranking, challenger, periods)
    tests = Tests(evidence, fit, check_factors(case), interactions, challenger, book.reconciliation)
    opinion = opine(tests, model, spec.review, spec.as_at)
    fields["money"] = staked_on_finding(fields["money"], opinion["findings"], evidence.segments.lead())
    figures = claim_figures(evidence) | mix_figures(fields["psi"], fields["csi"])
    if fit.fall == "flattered":
        figures["ranking"]["status"] = "amber"
        fields["gini"] = evidence.ranking.model_copy(update={"status": "amber"})
    lead = evidence.segments.lead()
    missed = sum(own.is_missed or (lead is not None and own.feature == lead.feature) for own in tests.unevenness)
    unproven = evidence.segments.status if evidence.segments.status in ("thin", "untested") else "green"
    figures["segments"] |= {
        "value": missed if evidence.segments.tests else None,
        "status": "amber" if missed else unproven,
    }
    tables = model.factor_tables
    rating = [read_rating_table(file, run) for file in (tables.old, tables.new)] if tables else [{}, {}]
    return ValidationResult(
        **fields,
        **opinion,
        periods=periods,
        scorecard=scorecard(figures, {}, spec.thresholds, spec.kind),
        challenger=challenger,
        rows=own.rows,
        fit=tests.fit,
        unevenness=tests.unevenness,
        interactions=interactions,
        interactions_tested=tested,
        relativities=check_relativities(fields["factors"], holdout.sample),
        factor_changes=compare_tables(*rating),
        dislocation=check_dislocation(case),
    )
