"""The validation: the same checks, with the training sample as reference and the holdout as the current period."""

from dataclasses import replace

from reportgen.assessment.common import book_fields, gather, model_fields, pooled_side, pricing_of, setting_of
from reportgen.assessment.front_matter import front_matter
from reportgen.book.rating_tables import read_rating_table
from reportgen.book.summing import Book
from reportgen.book.timeline import HOLDOUT, TRAIN
from reportgen.checks.case import Case
from reportgen.checks.challenger import check_challenger
from reportgen.checks.dislocation import check_dislocation
from reportgen.checks.fit import check_fit
from reportgen.checks.relativities import check_relativities, compare_tables
from reportgen.checks.structure import check_factors, check_interactions
from reportgen.decision.opinion import Tests, opine
from reportgen.decision.rationale import explained
from reportgen.decision.scorecard import claim_figures, mix_figures, scorecard
from reportgen.results.pack import ValidationResults
from reportgen.results.validation import ValidationResult
from reportgen.spec import Run, ValidationSpec
from reportgen.spec.periods import MONTHS_IN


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
    models = [explained(_validate(run, book, position), pack) for position in range(len(spec.models))]
    return pack.model_copy(update={"models": models})


def _validate(run: Run[ValidationSpec], book: Book, position: int) -> ValidationResult:
    spec, own, model = run.spec, book.models[position], run.spec.models[position]
    # Here the fall from the rows that the model was fitted on is the very thing being tested.
    setting = replace(setting_of(spec, book, position), model=model.model_copy(update={"reference_in_sample": False}))
    train, holdout = (
        pooled_side(setting, book.timeline.labels[slot], [own.samples[slot]] if slot in own.samples else [])
        for slot in (TRAIN, HOLDOUT)
    )
    case, spans = Case(train, holdout), book.timeline.sample_periods
    evidence = gather(case)
    per_year = 12 / (len(spans[HOLDOUT]) * MONTHS_IN[book.timeline.grain]) if spans else 1.0
    fields = model_fields(case, case, evidence, pricing_of(spec, book, position, HOLDOUT, per_year))
    interactions, tested = check_interactions(case)
    challenger = check_challenger(case, [holdout], train)
    tests = Tests(
        evidence, check_fit(case, evidence.ranking), check_factors(case), interactions, challenger, book.reconciliation
    )
    figures = claim_figures(evidence) | mix_figures(fields["psi"], fields["csi"])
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
        **opine(tests, model, spec.review, spec.as_at),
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
