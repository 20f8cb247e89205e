"""Holds each peril to the book's own limits, since a fault that is slight in the book may be all in one peril."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from reportgen.book.extract.partitions import Partitions
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import ClaimsFile, of_scope
from reportgen.book.quality.claims_match import refuse_lost_claims
from reportgen.book.quality.safeguards import refuse_counts_like_rates
from reportgen.book.quality.survey import Survey
from reportgen.book.refusal import RowsRefused, safeguard_refusal
from reportgen.reconciliation import Reason

FEWEST_WITHIN = 50
"""With fewer rows of claims than this, one column may hold all the others by chance."""


def refuse_faulty_scopes(
    survey: Survey, plan: Plan, claims: ClaimsFile | None, loose: Mapping[Reason, pl.DataFrame], partitions: Partitions
) -> None:
    _refuse_a_total_among_perils(survey, plan)
    for own in plan.scoped.values():
        if own.scope.is_rest:
            continue
        with _naming(own):
            refuse_counts_like_rates(survey.scopes[own.suffix], own)
            if claims and own.scope.perils:
                index, none = replace(claims.index, table=of_scope(claims.index.table, own)), pl.DataFrame()
                lost = {why: of_scope(part, own) for why, part in loose.items() if why not in _OF_NO_SCOPE}
                file = replace(claims, index=index, other_perils=none, without_peril=none, reported_later=none)
                refuse_lost_claims(lost, file, survey.scopes[own.suffix], own, partitions)


_OF_NO_SCOPE = ("no_peril", "other_perils", "reported_later")


@contextmanager
def _naming(plan: Plan) -> Iterator[None]:
    try:
        yield
    except RowsRefused as refusal:
        first = next(model for model in plan.spec.models if plan.spec.scope_of(model) == plan.scope)
        message = f"The claims of the model '{first.id}' cannot be used. {refusal.message}"
        raise RowsRefused(message, refusal.places, plan.own_aliases(refusal.aliases), refusal.role) from None


def _refuse_a_total_among_perils(survey: Survey, plan: Plan) -> None:
    for name, aliases in plan.summed.items() if "claim_counts" not in plan.spec.data.skip_checks else ():
        for alias in aliases:
            if survey.counts[f"beside {alias}"] >= FEWEST_WITHIN and not survey.counts[f"short {alias}"]:
                column = plan.policy_fields[alias].column
                raise safeguard_refusal(
                    "claim_counts",
                    f"On every row, '{column}' is at least the sum of the other models' claim {name}s, so it looks "
                    f"to hold them, and they would be counted twice. Name it as 'claim_{name}' under data.columns.",
                )
