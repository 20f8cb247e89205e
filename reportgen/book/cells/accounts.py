"""Sums by period and account, for a book of fleets or schemes, whose rows' claims go together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from reportgen.book.cells.layout import ModelLayout
from reportgen.book.extract.header import fold
from reportgen.book.screen.measures import capped_at, expected, has_claims, loss_of
from reportgen.book.sums import Formula, Key, Measure, Rows, Sums, SumTable, product_of
from reportgen.stats.cells import Floats, Ints, divide
from reportgen.stats.level.account_effects import AccountEffects, AccountSums, PeriodAccounts
from reportgen.stats.losses import Loss


@dataclass(frozen=True)
class AccountTables:
    """Each is keyed by period and account first. The last account holds the rows of all others, and of none."""

    totals: Sums
    by_rate: Sums
    by_feature: list[Sums]

    @classmethod
    def declare(cls, layout: ModelLayout) -> "AccountTables":
        """Declare one model's tables. A row's *sensitivity* is what its expected gains from an effect of 1."""
        book, measures, target = layout.book, layout.measures, layout.model.measure
        keys = [book.period_key, Key("account", len(book.accounts) + 1, code=partial(_account_codes, book.accounts))]
        actual: Formula = target.actual
        if target.is_money and layout.influence.threshold:
            # A large loss is no account's effect.
            actual = capped_at(layout.influence.threshold, target.actual)
        sensitivity = product_of(expected, lambda rows: 1 - rows["rate"]) if target.is_probability else expected
        by_band = {"sensitivity": Measure(sensitivity, scale=measures.scale("expected"))}
        totals = by_band | {
            "actual": Measure(actual, has_claims, measures.scale("actual")),
            "expected": measures["expected"],
            "aa": Measure(product_of(actual, actual), has_claims, measures.product_scale("actual", "actual")),
            "ae": Measure(product_of(actual, expected), has_claims, measures.product_scale("actual", "expected")),
            "ee": Measure(product_of(expected, expected), scale=measures.product_scale("expected", "expected")),
            "ss": Measure(product_of(sensitivity, sensitivity), scale=measures.product_scale("expected", "expected")),
        }
        by_rate = by_band | {"expected": measures["expected"], "weight": measures["weight"]}
        return cls(
            Sums(SumTable(keys, totals)),
            Sums(SumTable([*keys, layout.fine_rate_key], by_rate)),
            [Sums(SumTable([*keys, band], by_band)) for band in book.band_keys],
        )

    def read(self, layout: ModelLayout, foldings: Sequence[Ints]) -> dict[int, PeriodAccounts]:
        """Return the accounts by period index. There are none if they are too few to show how much they vary."""
        columns, is_odds = layout.book.plan.spec.data.columns, layout.model.measure.is_probability
        period_indexes = np.unique(self.totals.columns["period_index"])
        filled = period_indexes - layout.book.period_key.first
        effects = AccountEffects.estimate(
            AccountSums(**{name: self.totals.dense(name)[filled, :-1] for name in self.totals.table.measures}),
            are_policies=fold(columns.account or columns.policy_id) == fold(columns.policy_id),
            is_odds=is_odds,
        )
        if effects is None:
            return {}
        periods, steps = {}, np.arange(layout.fine_rate_key.size)
        for period_index in period_indexes.tolist():
            sensitivity = _by_account(self.by_rate, "sensitivity", period_index, steps)
            expected_by_step, weight = (
                _by_account(self.by_rate, name, period_index, steps).sum(axis=0) for name in ("expected", "weight")
            )
            if total := float(sensitivity.sum()):
                periods[period_index] = PeriodAccounts(
                    effects,
                    total,
                    level=sensitivity[:-1].sum(axis=1) / total,
                    gini=(sensitivity[:-1] * _gini_influence(expected_by_step, weight, is_odds=is_odds)).sum(axis=1),
                    fit=_fit_loadings(sensitivity, divide(expected_by_step, weight), loss_of(layout.model))[:-1],
                    bands=[
                        _by_account(sums, "sensitivity", period_index, folding)
                        for sums, folding in zip(self.by_feature, foldings, strict=True)
                    ],
                )
        return periods


def _account_codes(followed: Ints, rows: Rows) -> Ints:
    if "account" not in rows:
        return np.full(rows.height, len(followed))
    ids = rows["account"]
    codes = np.searchsorted(followed, ids)
    return np.where(followed.take(codes, mode="clip") == ids, codes, len(followed))


def _by_account(sums: Sums, measure: str, period_index: int, band_of_code: Ints) -> Floats:
    """Return one period's sums by account and band."""
    cells, (_, account, band) = sums.within(period_index), sums.table.keys
    table = np.zeros((account.size, band.size))
    np.add.at(table, (cells[account.name], band_of_code[cells[band.name]]), cells[measure])
    return table


def _gini_influence(expected: Floats, weight: Floats, *, is_odds: bool) -> Floats:
    """Return what one more claim at each step of the predictions adds to the Gini, 2 × the mean rank of a claim − 1."""
    ranks = 2 * (np.cumsum(weight) - weight / 2) / weight.sum() - 1
    gini = (expected * ranks).sum() / expected.sum()
    # Of two outcomes, the Gini is divided by the share of the other.
    rate = expected.sum() / weight.sum() if is_odds else 0.0
    return np.asarray((ranks - gini + gini * rate / (1 - rate)) / (expected.sum() * (1 - rate)))


def _fit_loadings(sensitivity: Floats, rates: Floats, loss: Loss) -> Floats:
    """Return each account's pull on the recalibration's level and slope: its score, over the information."""
    rates = np.clip(rates, 1e-12, None)
    pull, linked = sensitivity * loss.gradient(rates), loss.link(rates)
    distance = linked - (pull * linked).sum() / pull.sum()
    spread = float((pull * distance**2).sum())
    slope = (pull * distance).sum(axis=1) / spread if spread > 1e-12 * pull.sum() else np.zeros(len(pull))
    return np.column_stack([pull.sum(axis=1) / pull.sum(), slope])
