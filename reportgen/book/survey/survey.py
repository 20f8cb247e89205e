"""The first pass: what the book holds, and all that must be known before it can be summed into cells."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.book.extract.distinct import numbered
from reportgen.book.plan import Plan
from reportgen.book.prepare.impossible import column_of, doubt_limits
from reportgen.book.prepare.magnitudes import Magnitudes
from reportgen.book.prepare.preparer import Prepared, Preparer
from reportgen.book.prepare.scopes import view_of
from reportgen.book.scoring.scored import ScoringCounts
from reportgen.book.screen.batch import Batch
from reportgen.book.screen.cache import BatchCache
from reportgen.book.screen.model_rows import model_rows
from reportgen.book.screen.premium_rows import PREMIUM_MEASURES, premium_plans
from reportgen.book.screen.usable_rows import UsableRows, screen, with_has_claims, with_reason_left_out
from reportgen.book.sums import Rows, Sums, every_table
from reportgen.book.survey import warning_signs
from reportgen.book.survey.account_sizes import AccountSizes
from reportgen.book.survey.claims_tally import ClaimsTally
from reportgen.book.survey.distributions import Distributions
from reportgen.book.survey.model_survey import ModelSurvey
from reportgen.book.survey.repeats import Repeats
from reportgen.book.survey.row_totals import RowTotals, row_totals_table
from reportgen.book.survey.sizes import Sizes
from reportgen.book_results.reconciliation import OUT_OF_SCOPE
from reportgen.spec.scopes import Scope

_OFTEN, _HARDLY_EVER = 0.25, 0.01
_MOST_SAMPLES_NAMED = 20


@dataclass
class ScopeSurvey:
    """The tables of one scope's figures, or of the whole book's."""

    row_sums: Sums
    blank_claims: Sums
    counts_like_rates: Sums

    @classmethod
    def empty(cls, plan: Plan) -> "ScopeSurvey":
        """Declare the tables of the plan's scope."""
        tables = row_totals_table, warning_signs.blank_claims_table, warning_signs.counts_like_rates_table
        return cls(*(Sums(declare(plan)) for declare in tables))

    @cached_property
    def row_totals(self) -> RowTotals:
        """Its rows, used and not."""
        return RowTotals.read(self.row_sums).without_grand_total()

    @property
    def has_zero_counts(self) -> bool:
        """Whether blank claims stand among zeros."""
        return all(self.blank_claims.cell().values())


@dataclass
class Survey:
    """All that the first pass learns. Each thread or Spark task fills one, and they are merged."""

    scopes: dict[Scope, ScopeSurvey]
    models: list[ModelSurvey]
    signs: Sums
    repeated_claim_rows: Sums
    peril_overlaps: dict[tuple[str, str], Sums]
    premium_sizes: list[Sizes]
    """One for each scope that has a loss ratio."""
    distributions: Distributions
    counts: Counter[str] = field(default_factory=Counter)
    """Counts of what happened while the rows were prepared, such as `read`, `added` and `netted`."""
    magnitudes: dict[str, Magnitudes] = field(default_factory=lambda: defaultdict(Magnitudes))
    repeats: Repeats = field(default_factory=Repeats)
    account_sizes: AccountSizes = field(default_factory=AccountSizes)
    scoring_counts: ScoringCounts = field(default_factory=ScoringCounts)
    most_rows_of_a_policy: int = 1
    """The most that one policy has in one period."""
    months: set[int] = field(default_factory=set)
    samples: set[str] = field(default_factory=set)
    matches: list[pl.DataFrame] = field(default_factory=list)
    """For each batch, the `entry`, `sign` and `period_index` of each match of a claim."""
    tallies: list[ClaimsTally] = field(default_factory=list)
    """These take the place of `matches` where each task matched its own share of the claims."""

    @classmethod
    def over(cls, cache: BatchCache | None, prepare: Preparer, decoded: Iterator[pl.DataFrame]) -> "Survey":
        """Survey some decoded batches, and put each in the cache once it has been screened."""
        plan = prepare.plan
        survey = cls._empty(plan)
        for prepared in map(prepare, decoded):
            survey._add_prepared(prepared, plan)
            survey._add_screened(prepared, plan, cache)
            # This frees the batch before the next is read.
            del prepared
        if prepare.claims and prepare.has_share_of_claims:
            survey.tallies, survey.matches = [ClaimsTally.of(prepare.claims, survey.matches, plan)], []
        return survey

    @classmethod
    def _empty(cls, plan: Plan) -> "Survey":
        return cls(
            scopes={scoped.scope: ScopeSurvey.empty(scoped) for scoped in (plan, *plan.scoped.values())},
            models=[ModelSurvey.empty(plan, model_index) for model_index in range(len(plan.spec.models))],
            signs=Sums(warning_signs.book_signs_table(plan)),
            repeated_claim_rows=Sums(warning_signs.repeated_claim_rows_table(plan)),
            peril_overlaps={key: Sums(table) for key, table in warning_signs.peril_overlap_tables(plan).items()},
            premium_sizes=[Sizes(PREMIUM_MEASURES) for _ in premium_plans(plan)],
            distributions=Distributions.empty(plan),
        )

    def _add_prepared(self, prepared: Prepared, plan: Plan) -> None:
        """Take in what is known of a batch before it is screened."""
        self.counts.update(
            read=prepared.rows_read,
            added=prepared.unnetted.height + prepared.left_out.height - prepared.rows_read,
            netted=prepared.unnetted.height - prepared.rows.height,
            coded_amounts=prepared.coded_amounts,
            reversals=int(prepared.has_reversals),
        )
        if prepared.left_out.height:
            self._add_set_aside(with_reason_left_out(prepared.left_out, plan), plan)
        if prepared.matches is not None:
            self.matches.append(prepared.matches.cast({"entry": pl.UInt32, "sign": pl.Int8, "period_index": pl.Int16}))
        if prepared.claim_rows is not None:
            self.repeated_claim_rows.add(Rows(prepared.claim_rows))
        for rows in (prepared.rows, prepared.left_out):
            if rows.height and "month" in rows:
                self.months.update(numbered(rows["month"])[0].drop_nulls())
            if rows.height and "sample" in rows:
                self.samples.update(rows["sample"].unique().drop_nulls().sort().head(_MOST_SAMPLES_NAMED))
        for name in doubt_limits(plan) if prepared.rows.height else ():
            if (column := column_of(name, plan)) in prepared.unnetted:
                values = prepared.unnetted[column].to_numpy()
                self.magnitudes[name].add(values)
                if column in ("amount", "premium"):
                    self.counts[f"impossible_{column}s"] += int(np.isinf(values).sum())

    def _add_set_aside(self, rows: pl.DataFrame, plan: Plan) -> None:
        for scoped in (plan, *plan.scoped.values()) if rows.height else ():
            self.within(scoped).row_sums.add(Rows(with_has_claims(view_of(rows, scoped))))

    def _add_screened(self, prepared: Prepared, plan: Plan, cache: BatchCache | None) -> None:
        """Screen a batch, take it in, and keep its usable rows for the later passes."""
        if prepared.rows.is_empty():
            return
        usable, set_aside = screen(prepared.rows, plan)
        self._add_set_aside(set_aside, plan)
        if usable.frame.is_empty():
            return
        self._add_usable(usable)
        by_model = [model_rows(usable, model_index) for model_index in range(len(self.models))]
        batch = Batch.of(usable, [rows for rows, _ in by_model])
        for model, (_, set_aside_by_model) in zip(self.models, by_model, strict=True):
            model.add(usable, batch, set_aside_by_model)
        for sizes, rows in zip(self.premium_sizes, batch.premiums, strict=True):
            sizes.add(Rows(rows))
        self.distributions.add(usable, batch)
        self.account_sizes.add(batch)
        if cache:
            cache.put(batch)

    def _add_usable(self, usable: UsableRows) -> None:
        plan, rows = usable.plan, Rows(usable.frame)
        for scoped in (plan, *plan.scoped.values()):
            for sums in every_table(self.within(scoped)):
                sums.add(usable.within(scoped).figures)
        for sums in (self.signs, *self.peril_overlaps.values()):
            sums.add(rows)
        self.scoring_counts.add(usable.frame)
        self.repeats.add(usable)
        if usable.policy_numbers is not None:
            most_rows = int(np.bincount(usable.policy_numbers + 1)[1:].max())
            self.most_rows_of_a_policy = max(self.most_rows_of_a_policy, most_rows)

    def merge(self, other: "Survey") -> "Survey":
        """Add what another thread or task learnt, and return this survey."""
        for sums, other_sums in zip(self._tables(), other._tables(), strict=True):
            sums.merge(other_sums)
        for model, other_model in zip(self.models, other.models, strict=True):
            model.merge(other_model)
        for sizes, other_sizes in zip(self.premium_sizes, other.premium_sizes, strict=True):
            sizes.merge(other_sizes)
        for name, magnitudes in other.magnitudes.items():
            self.magnitudes[name].merge(magnitudes)
        self.distributions.merge(other.distributions)
        self.repeats.merge(other.repeats)
        self.account_sizes.merge(other.account_sizes)
        self.scoring_counts.merge(other.scoring_counts)
        self.counts.update(other.counts)
        self.most_rows_of_a_policy = max(self.most_rows_of_a_policy, other.most_rows_of_a_policy)
        self.months |= other.months
        self.samples |= other.samples
        self.matches += other.matches
        self.tallies += other.tallies
        return self

    def _tables(self) -> Iterator[Sums]:
        return every_table([self.scopes, self.models, self.signs, self.repeated_claim_rows, self.peril_overlaps])

    def within(self, plan: Plan) -> ScopeSurvey:
        """Return the tables of the plan's scope."""
        return self.scopes[plan.scope]

    @property
    def row_totals(self) -> RowTotals:
        """The whole book's rows, used and not."""
        return self.scopes[Scope()].row_totals

    @property
    def cover_runs_on(self) -> bool:
        """Whether cover begins in each row's period and often ends after it, as on an underwriting basis."""
        rows = self.row_totals.total(lambda _, reason: reason is None).rows
        runs_on, begins_early = (self.signs.total(name) for name in ("cover_runs_on", "cover_begins_early"))
        return runs_on > _OFTEN * rows and begins_early <= _HARDLY_EVER * rows

    def claims_by_period(self, plan: Plan) -> dict[int, dict[str, float]]:
        """Return the `amount` and `count` of the scope's claims in each period used, with any that were set aside."""
        claims = {period_index: {"amount": 0.0, "count": 0.0} for period_index in self.row_totals.used_periods}
        for (period_index, reason), sums in self.within(plan).row_totals.sums.items():
            if period_index in claims and reason not in OUT_OF_SCOPE:
                claims[period_index]["amount"] += sums.amount
                claims[period_index]["count"] += sums.count
        return claims
