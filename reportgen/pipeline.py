"""The wiring of an assessment: spec → book → checks and decision → results."""

from dataclasses import replace
from datetime import date
from typing import Any, cast

from reportgen.assessment.monitoring import assess_monitoring
from reportgen.book.cells.summing import Book
from reportgen.book.read import read_book
from reportgen.book.scoring.mlflow_models import models_unpacked
from reportgen.results.pack import MonitoringResults, Results, ValidationResults
from reportgen.spec import CommitteeSpec, MonitoringSpec, Run, Spec, SpecLike, ValidationSpec, load
from reportgen.writers import notebook

# What only some runs need is imported where it is used, since most of a short run is spent on imports.


def assess(
    spec: SpecLike,
    policies: Any = None,
    claims: Any = None,
    *,
    period: str | None = None,
    as_at: date | str | None = None,
) -> notebook.Results:
    """Computes every figure and renders nothing. A frame stands in for the spec's file of that name."""
    with models_unpacked(load(spec, period=period, as_at=as_at)) as run:
        return notebook.shown(compute(run, policies, claims)[0])


def compute(
    run: Run[Spec], policies: Any = None, claims: Any = None, *, reads_ledgers: bool = True
) -> tuple[Results, Book | None]:
    """The results, and the book that they were drawn from. Without `reads_ledgers`, an overview seeks none."""
    if run.spec.look.sections or run.spec.commentary:
        from reportgen.document.outline import refuse_unknown_sections

        refuse_unknown_sections(run)
    if isinstance(run.spec, CommitteeSpec):
        from reportgen.assessment.committee import assess_committee

        return assess_committee(cast(Run[CommitteeSpec], run), reads_ledgers=reads_ledgers), None
    book = read_book(cast(Run[MonitoringSpec | ValidationSpec], run), policies, claims)
    results: MonitoringResults | ValidationResults
    if isinstance(run.spec, MonitoringSpec):
        if run.spec.ledger:
            from reportgen.archive.memory import with_events

            run = replace(run, spec=with_events(run.spec, run.path(run.spec.ledger)))
        results = assess_monitoring(cast(Run[MonitoringSpec], run), book)
    else:
        from reportgen.assessment.validation import assess_validation

        results = assess_validation(cast(Run[ValidationSpec], run), book)
    if run.spec.ledger:
        from reportgen.archive.memory import remembering

        results = remembering(results, run.path(run.spec.ledger))
    return results, book
