"""Decides which rows the book can use, and gives each scope its own frame of them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.book.exact import LARGEST
from reportgen.book.extract.keys import alike_rows
from reportgen.book.plan import Plan
from reportgen.book.prepare.scopes import view_of
from reportgen.book.prepare.treatment import measures
from reportgen.book.screen.reasons import Faults, first_reason, parted_by_fault, reason_code
from reportgen.book.sums import Array, Rows
from reportgen.book.sums.rows import NO_OTHER_ROWS
from reportgen.book.timeline import BEFORE, UNKNOWN
from reportgen.book_results.reconciliation import Reason
from reportgen.spec.scopes import Scope
from reportgen.stats.cells import Ints

SMALLEST_EXPOSURE = 1e-9
_HAS_CLAIMS = pl.col("has_claims")
_FIGURES_OF_THE_BOOK = ("period_index", "source_row", "month", "term", "has_claims", "reason", "scope_fault")


@dataclass(frozen=True)
class ScopeRows:
    """The usable rows with one scope's figures, or the whole book's, under plain names."""

    figures: Rows
    """Its column `scope_fault` has the reason for which this scope cannot use a row that the book can."""
    plan: Plan

    @property
    def claim_indexes(self) -> Ints:
        """The indexes of the rows that have claims."""
        return self.figures.indexes_where("has_claims")

    @cached_property
    def claims(self) -> pl.DataFrame:
        """Those rows, with all the measures of their claims."""
        claims = self.figures.where("has_claims").frame
        if "count" in claims:
            claims = claims.with_columns(pl.col("count").fill_null(0))
        return claims.with_columns(**measures(self.plan)) if "amount" in claims else claims

    def on_every_row(self, of_claims: pl.Series) -> Array:
        """Spread a figure of the rows that have claims over all the scope's rows, with zeros between."""
        values = np.zeros(self.figures.height, bool if of_claims.dtype == pl.Boolean else float)
        values[self.claim_indexes] = of_claims.to_numpy()
        return values


@dataclass(frozen=True)
class UsableRows:
    """The rows of a batch that have a period and exposure, and no fault in their claims."""

    frame: pl.DataFrame
    """With every column of the batch."""
    plan: Plan

    @cached_property
    def _by_scope(self) -> dict[Scope, ScopeRows]:
        return {scoped.scope: self._view(scoped) for scoped in (self.plan, *self.plan.scoped.values())}

    def within(self, plan: Plan) -> ScopeRows:
        """Return the same rows with the figures of the plan's scope."""
        return self._by_scope[plan.scope]

    def _view(self, plan: Plan) -> ScopeRows:
        rows = with_has_claims(view_of(self.frame, plan)) if plan.is_scoped else self.frame
        scope_fault = first_reason(_scope_faults(rows, plan)) if plan.scope.columns else reason_code(None)
        rows = rows.with_columns(reason=reason_code(None), scope_fault=scope_fault)
        wanted = {*_FIGURES_OF_THE_BOOK, *plan.scope_figures}
        return ScopeRows(Rows(rows.select(name for name in rows.columns if name in wanted)), plan)

    @cached_property
    def policy_numbers(self) -> Ints | None:
        """A number that the rows of one policy in one period share. It is None if every row stands alone."""
        if not self.plan.policy_columns:
            return None
        keys = self.frame.select(*self.plan.policy_columns, "period_index")
        if (numbers := alike_rows(keys)) is None:
            return None
        numbers[keys.select(pl.any_horizontal(pl.all().is_null())).to_series().to_numpy()] = NO_OTHER_ROWS
        return numbers if numbers.max() >= 0 else None


def screen(rows: pl.DataFrame, plan: Plan) -> tuple[UsableRows, pl.DataFrame]:
    """Return the usable rows of a prepared batch, and the others with their `reason`."""
    usable, set_aside = parted_by_fault(with_has_claims(rows), _faults(rows, plan))
    return UsableRows(usable, plan), set_aside


def with_reason_left_out(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """Return the rows outside the pack's periods with their `reason`."""
    before: Reason = "other_sample" if plan.timeline.is_sampled else "earlier"
    faults: Faults = {"blank": pl.col("blank"), before: pl.col("period_index") == BEFORE, "later": pl.lit(True)}
    return rows.with_columns(reason=first_reason(faults))


def with_has_claims(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the rows with whether each `has_claims`. A blank is none, but an unreadable value may be some."""
    claims = (pl.col(name) != 0 for name in ("count", "amount", "cost") if name in rows)
    return rows.with_columns(has_claims=pl.any_horizontal(claims).fill_null(False))


def _faults(rows: pl.DataFrame, plan: Plan) -> Faults:
    """Return why a row cannot be used. Text that is no number has been read as NaN, which Polars ranks above all."""
    exposure, count = pl.col("exposure"), pl.col("count")
    faults: dict[Reason, pl.Expr] = {"blank": pl.col("blank"), "no_period": pl.col("period_index") == UNKNOWN}
    if "due" in rows:
        faults["not_yet_due"] = pl.col("due") > plan.spec.as_at
    faults["no_exposure"] = exposure.is_null() | exposure.is_nan()
    faults["impossible_exposure"] = exposure.abs() > LARGEST
    faults["negative_exposure"] = exposure < 0
    faults["claims_on_zero_exposure"] = (exposure < SMALLEST_EXPOSURE) & _HAS_CLAIMS
    faults["zero_exposure"] = exposure < SMALLEST_EXPOSURE
    if plan.spec.data.columns.outcome:
        faults["bad_outcome"] = (count < 0) | (count > exposure) | (count != count.round())
    elif "count" in rows:
        faults["bad_count"] = (count < 0) | count.is_nan()
        faults["impossible_count"] = count > LARGEST
    if plan.blank_count_is_unknown:
        faults["blank_claims"] = (count if "count" in rows else pl.col("amount")).is_null()
    return faults


def _scope_faults(rows: pl.DataFrame, plan: Plan) -> Faults:
    # A policy without the cover has a blank or a zero in the cover's columns.
    lacks_cover = [pl.col(name).fill_null(0) == 0 for name in ("exposure", "premium") if name in plan.scope_fields]
    return {"not_covered": pl.any_horizontal(False, *lacks_cover) & ~_HAS_CLAIMS, **_faults(rows, plan)}
