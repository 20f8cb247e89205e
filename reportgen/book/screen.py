"""Decides which rows can be used, for the book and then for each model."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
import polars as pl

from reportgen.book.exact import LARGEST
from reportgen.book.plan import Plan
from reportgen.book.timeline import BEFORE, UNKNOWN
from reportgen.book.treatment import measures, treated
from reportgen.results.reconciliation import Reason
from reportgen.stats.cells import Floats, Ints

SMALLEST_RATE = 1e-12
SMALLEST_EXPOSURE = 1e-9


@dataclass(frozen=True)
class Usable:
    """Rows that have a period and exposure."""

    frame: pl.DataFrame
    slot: Ints
    exposure: Floats
    hit: Ints
    """The positions of rows with a claim. Sums of claims need only these few."""
    claims: pl.DataFrame

    @cached_property
    def policy(self) -> Ints | None:
        """A number shared by the rows of one policy in one period, and -1 for a row that stands alone."""
        if "id" not in self.frame:
            return None
        shared = pl.col("id").is_not_null() & pl.struct("id", "slot").is_duplicated()
        rows = self.frame.select("id", "slot").with_row_index().filter(shared)
        numbers = np.full(len(self.slot), -1)
        numbers[rows["index"].to_numpy()] = rows.select(pl.col("index").min().over("id", "slot"))["index"].to_numpy()
        return numbers if rows.height else None


def _has_claims(columns: tuple[str, ...]) -> pl.Expr:
    return pl.any_horizontal(pl.col(name) != 0 for name in columns).fill_null(False)


def _with_measures(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    if "count" in rows and rows["count"].has_nulls():
        rows = rows.with_columns(pl.col("count").fill_null(0))
    return rows.with_columns(**measures(plan)) if "amount" in rows else rows


@cache
def _faults(size: int, is_sampled: bool, claims: tuple[str, ...], blank_is_unknown: bool) -> tuple[pl.Expr, pl.Expr]:
    """Whether a row cannot be used, and the first reason that applies. They are slow to build."""
    slot, exposure = pl.col("slot"), pl.col("exposure")
    faults: dict[Reason, pl.Expr] = {
        "blank": pl.col("blank"),
        "no_period": slot == UNKNOWN,
        "other_sample" if is_sampled else "earlier": slot == BEFORE,
        "later": slot == size,
        "no_exposure": exposure.is_null() | (exposure.abs() > LARGEST),
        "negative_exposure": exposure < 0,
        "claims_on_zero_exposure": (exposure < SMALLEST_EXPOSURE) & _has_claims(claims),
        "zero_exposure": exposure < SMALLEST_EXPOSURE,
    }
    if "count" in claims:
        faults["bad_count"] = ~pl.col("count").is_between(0, LARGEST).fill_null(True)
    if blank_is_unknown:
        faults["blank_claims"] = pl.col(claims[0]).is_null()
    reason = pl.coalesce(pl.when(test).then(pl.lit(name)) for name, test in faults.items())
    return pl.any_horizontal(faults.values()), reason


def screen(rows: pl.DataFrame, plan: Plan) -> tuple[Usable, dict[Reason, pl.DataFrame]]:
    """The usable rows, and the others by reason."""
    columns = tuple(name for name in ("count", "amount", "cost") if name in rows)
    is_faulty, reason = _faults(plan.timeline.size, plan.timeline.is_sampled, columns, plan.blank_count_is_unknown)
    others = {}
    if (faulty := rows.select(is_faulty).to_series()).any():
        parts = rows.filter(faulty).with_columns(reason=reason).partition_by("reason", as_dict=True)
        others, rows = {key[0]: part for key, part in parts.items()}, rows.filter(~faulty)
    hit = rows.select(_has_claims(columns).arg_true()).to_series()
    claims = _with_measures(rows.drop(*plan.features, *plan.predictions.values(), "blank")[hit], plan)
    usable = Usable(rows, rows["slot"].to_numpy(), rows["exposure"].to_numpy(), hit.to_numpy().astype(np.int64), claims)
    return usable, others


@dataclass(frozen=True)
class Scored:
    """The rows that one model is judged on. `actual`, `count` and `amount` are given for the rows at `hit` only."""

    take: Any
    """Picks these rows out of an array over all usable rows."""
    slot: Ints
    weight: Floats
    rate: Floats
    rival: Floats | None
    """The challenger's rate, or NaN where it has none."""
    hit: Ints
    actual: Floats
    count: Floats
    amount: Floats
    set_aside: dict[Reason, Ints]

    @cached_property
    def expected(self) -> Floats:
        return self.weight * self.rate

    def spread(self, power: float) -> Floats:
        return self.expected if power == 1 else self.weight * self.rate**power

    def paired(self) -> "Scored":
        """The rows that the challenger has scored as well."""
        assert self.rival is not None
        known = ~np.isnan(self.rival)
        if known.all():
            return self
        own, kept = known[self.hit], np.flatnonzero(known)
        by_row = {name: getattr(self, name)[kept] for name in ("slot", "weight", "rate", "rival")}
        by_claim = {name: getattr(self, name)[own] for name in ("actual", "count", "amount")}
        take = kept if isinstance(self.take, slice) else self.take[kept]
        return replace(self, take=take, hit=np.searchsorted(kept, self.hit[own]), **by_row, **by_claim)

    def as_rival(self) -> "Scored":
        assert self.rival is not None
        return replace(self, rate=self.rival)


def score(rows: Usable, plan: Plan, position: int) -> Scored:
    model, size = plan.spec.models[position], len(rows.slot)
    claims = treated(rows.claims, model, position)
    rate = rows.frame[plan.alias(model, model.predicted)].to_numpy()
    weight, kept = rows.exposure, np.ones(size, bool)
    set_aside: dict[Reason, Ints] = {}
    if model.target != "frequency":
        set_aside["no_amount"] = rows.hit[rows.claims["unpriced"].to_numpy() > 0]
        kept[set_aside["no_amount"]] = False
    if model.target == "severity":
        weight = np.zeros(size)
        weight[rows.hit] = claims.count
        set_aside["amount_without_claim"] = rows.hit[(claims.count <= 0) & (claims.amount != 0) & kept[rows.hit]]
        kept &= weight > 0
    set_aside["no_prediction"] = np.flatnonzero(kept & ~_is_rate(rate))
    kept[set_aside["no_prediction"]] = False
    take: Any = slice(None) if kept.all() else np.flatnonzero(kept)
    own = kept[rows.hit]
    hit = rows.hit if isinstance(take, slice) else np.searchsorted(take, rows.hit[own])
    rival = None
    if model.challenger:
        rival = rows.frame[plan.alias(model, model.challenger)].to_numpy()[take]
        rival = np.where(_is_rate(rival), rival, np.nan)
    count, amount = claims.count[own], claims.amount[own]
    actual = count if model.target == "frequency" else amount
    return Scored(take, rows.slot[take], weight[take], rate[take], rival, hit, actual, count, amount, set_aside)


def _is_rate(values: Floats) -> Any:
    return (values >= SMALLEST_RATE) & (values <= LARGEST)
