"""Which periods' claims can be judged, and what share of them is known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from reportgen.book.development.ageing import Ageing
from reportgen.book.development.dated_claims import DatedClaims
from reportgen.book.development.estimation import from_claims, from_triangle
from reportgen.book.development.triangle import read_triangle
from reportgen.book.development.typed_pattern import share_at_age, typed_shares
from reportgen.book.development.ultimates import Known, from_ultimates
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import of_scope
from reportgen.book.prepare.sources import BookRun
from reportgen.book.timeline import Timeline
from reportgen.book_results.development import DevelopedPeriod, Pattern, Waiting
from reportgen.spec import ValidationSpec
from reportgen.spec.models import Model
from reportgen.spec.scopes import Scope

COMPLETE = 0.005
"""A mature period that is estimated to be this near to complete is taken as it stands."""


@dataclass(frozen=True)
class Maturity:
    """How complete one period's claims are."""

    is_mature: bool
    reported: float | None
    """The share of ultimate claims known at the valuation date, or None where that is unknown."""
    error: float = 0.0
    """The relative standard error of `reported`."""
    tail_error: float = 0.0
    """The part of `error` that comes from the tail, and so is common to all periods."""
    is_assumed: bool = False
    """Whether its amounts are taken as final for their age alone, since nothing says how they develop."""


@dataclass(frozen=True)
class Maturities:
    """How complete one model's claims are."""

    by_period: dict[int, Maturity]
    pattern: Pattern | None = None
    waits: Mapping[int, Waiting] = field(default_factory=dict)
    """The reason for waiting, for each period after the reference that cannot be judged yet."""
    dated: DatedClaims | None = None
    """The model's claims, where their dates show how what it is judged on develops."""


@dataclass(frozen=True)
class ClaimsSoFar:
    """What the first pass over the book learnt that bears on development."""

    period_indexes: Sequence[int]
    totals: Sequence[Known]
    """The totals of each model's claims, by period."""
    dated: pl.DataFrame | None
    """The matched claims, where they have report dates."""
    transactions: pl.DataFrame | None
    cover_runs_on: bool
    """Whether cover begins within each row's period and ends after it, which marks an underwriting period."""


def maturities_of(run: BookRun, plan: Plan, claims: ClaimsSoFar) -> list[Maturities]:
    """Return how complete each model's claims are: from its `development`, or else their dates, or else their age."""
    spec = run.spec
    if isinstance(spec, ValidationSpec) or (spec.data.columns.outcome and not spec.periods.maturity_months):
        return [Maturities(dict.fromkeys(claims.period_indexes, Maturity(True, 1.0))) for _ in spec.models]
    ageing = Ageing.of(spec, plan.timeline, cover_runs_on=claims.cover_runs_on)
    scopes = {scope: plan.of_model(model_index) for model_index, scope in enumerate(plan.model_scopes)}
    dated = {scope: _dated_claims(scoped, ageing, claims) for scope, scoped in scopes.items()}
    return [_of_model(run, plan, ageing, index, claims, dated[scope]) for index, scope in enumerate(plan.model_scopes)]


def unmodelled_cost(plan: Plan, claims: ClaimsSoFar) -> dict[Scope, dict[int, Maturity]]:
    """Return how complete the cost is, for the loss ratio, in each scope that has no model of all its cost."""
    spec = plan.spec
    scopes = {Scope(): plan, **plan.scoped}
    if not any(scoped.columns.premium and scoped.has_amounts for scoped in scopes.values()):
        return {}
    if isinstance(spec, ValidationSpec):
        return {scope: dict.fromkeys(claims.period_indexes, Maturity(True, 1.0)) for scope in scopes}
    ageing = Ageing.of(spec, plan.timeline, cover_runs_on=claims.cover_runs_on)
    models = zip(spec.models, plan.model_scopes, strict=True)
    costed = {scope for model, scope in models if model.measure.is_money and not model.measure.is_per_claim}
    # The whole book's is always given, since it stands in for any peril that has no dates of its own.
    needed = (scope for scope in scopes if scope not in costed or scope == Scope())
    return {scope: _of_cost(scopes[scope], ageing, claims) for scope in needed}


def _of_cost(scoped: Plan, ageing: Ageing, claims: ClaimsSoFar) -> dict[int, Maturity]:
    """Develop the cost by its own dates. Where they are only of reports, it is whole once its claims all are."""
    dated, data = _dated_claims(scoped, ageing, claims), scoped.spec.data
    cost = Model(id="cost", target="burning_cost", predicted="cost")
    model = cost if cost.has_dated_growth(data) else Model(id="claims", target="frequency", predicted="claims")
    pattern = from_claims(dated, model, scoped, ageing, claims.period_indexes) if dated else None
    by_period = _by_period(pattern, ageing, claims.period_indexes, is_assumed=data.amounts != "ultimate")
    if model is cost:
        return by_period
    complete, unknown = Maturity(True, 1.0, is_assumed=data.amounts != "ultimate"), Maturity(False, None)
    return {
        period_index: complete if maturity.is_mature and maturity.reported == 1 else unknown
        for period_index, maturity in by_period.items()
    }


def judged_period(maturities: dict[int, Maturity], timeline: Timeline) -> int | None:
    """Return the index of the latest period after the reference whose claims can be compared with anything."""
    return max(
        (
            period_index
            for period_index, maturity in maturities.items()
            if period_index >= timeline.reference.stop and maturity.reported
        ),
        default=None,
    )


def _of_model(
    run: BookRun, plan: Plan, ageing: Ageing, model_index: int, claims: ClaimsSoFar, dated: DatedClaims | None
) -> Maturities:
    """Return how complete one model's claims are in each period, and why any must wait."""
    model, period_indexes = run.spec.models[model_index], claims.period_indexes
    development, first_age = model.development, float(ageing.mature_age)
    if development and development.is_typed:
        pattern: Pattern | None = Pattern(source="typed")
        shares = typed_shares(development, run, model_index)
        by_period = {
            period_index: _typed(shares, development.uncertainty, ageing, period_index)
            for period_index in period_indexes
        }
        first_age = max(min(*shares, first_age), ageing.cover_months)
    else:
        pattern = _estimate(run, plan, ageing, model_index, period_indexes, dated)
        if development and development.ultimates:
            pattern = from_ultimates(run, model_index, ageing, claims.totals[model_index], pattern)
        is_assumed = model.measure.is_money and run.spec.data.amounts != "ultimate"
        by_period = _by_period(pattern, ageing, period_indexes, is_assumed=is_assumed)
    unjudged = (
        period_index
        for period_index in period_indexes
        if period_index >= plan.timeline.reference.stop and not by_period[period_index].reported
    )
    waits = {period_index: _waiting(pattern, ageing, period_index, first_age) for period_index in unjudged}
    return Maturities(by_period, pattern, waits, dated if model.has_dated_growth(run.spec.data) else None)


def _by_period(
    pattern: Pattern | None, ageing: Ageing, period_indexes: Sequence[int], *, is_assumed: bool
) -> dict[int, Maturity]:
    """Return what an estimated pattern gives or, without one, what each period's age does."""
    if pattern and pattern.periods:
        periods = zip(period_indexes, pattern.periods, strict=True)
        return {period_index: _estimated(period, ageing.is_mature(period_index)) for period_index, period in periods}
    if pattern and pattern.lack == "unfinished":
        return dict.fromkeys(period_indexes, Maturity(False, None))
    mature, young = Maturity(True, 1.0, is_assumed=is_assumed), Maturity(False, None)
    return {period_index: mature if ageing.is_mature(period_index) else young for period_index in period_indexes}


def _dated_claims(scoped: Plan, ageing: Ageing, claims: ClaimsSoFar) -> DatedClaims | None:
    """Return the dated claims of one scope, or None where the claims have no report dates."""
    if claims.dated is None:
        return None
    span = range(claims.period_indexes[0], claims.period_indexes[-1] + 1)
    transactions = of_scope(claims.transactions, scoped) if claims.transactions is not None else None
    return DatedClaims.of(of_scope(claims.dated, scoped), transactions, scoped.timeline, span, ageing.as_at)


def _estimate(
    run: BookRun, plan: Plan, ageing: Ageing, model_index: int, period_indexes: Sequence[int], dated: DatedClaims | None
) -> Pattern | None:
    """Return the pattern of the model's triangle, or else that of its dated claims."""
    model = run.spec.models[model_index]
    if model.development and (file := model.development.triangle):
        role = f"models.{model_index}.development.triangle"
        triangle = read_triangle(role, file, run, plan.timeline, is_money=model.measure.is_money)
        return from_triangle(*triangle, model, ageing, period_indexes)
    return from_claims(dated, model, plan, ageing, period_indexes) if dated else None


def _typed(shares: dict[float, float], uncertainty: float, ageing: Ageing, period_index: int) -> Maturity:
    """Return a period's maturity under shares that the spec gives by age."""
    age, is_mature = ageing.age(period_index), ageing.is_mature(period_index)
    # A typed share is of a whole period's claims, so a period still on risk is judged only on an accident basis.
    if (age < min(shares) and not is_mature) or (ageing.cover_months and not ageing.is_earned(period_index)):
        return Maturity(False, None)
    return Maturity(is_mature, *share_at_age(shares, age, ageing.mature_age, uncertainty))


def _estimated(period: DevelopedPeriod, is_mature: bool) -> Maturity:
    """Return a period's maturity under an estimated pattern."""
    if period.share is None:
        return Maturity(False, None)
    if is_mature and max(abs(period.share - 1), period.tail_error) < COMPLETE:
        return Maturity(True, 1.0)
    return Maturity(is_mature, period.share, period.error or 0.0, period.tail_error)


def _waiting(pattern: Pattern | None, ageing: Ageing, period_index: int, first_age: float) -> Waiting:
    """Say why a period is not judged. Without a pattern, it will be at `first_age`."""
    if pattern and pattern.lack == "unfinished":
        return Waiting(reason="unfinished", first_test=None)
    if pattern and pattern.periods and not ageing.is_earned(period_index):
        return Waiting(reason="unearned", first_test=ageing.date_of_age(period_index, ageing.cover_months))
    if pattern and pattern.periods:
        return Waiting(reason="too_little_known", first_test=None)
    if first_age == ageing.mature_age:
        reason = "immature"
    elif first_age == ageing.cover_months:
        reason = "unearned"
    else:
        reason = "typed"
    return Waiting(
        reason=reason, first_test=ageing.date_of_age(period_index, first_age), is_underwriting=ageing.cover_months > 0
    )
