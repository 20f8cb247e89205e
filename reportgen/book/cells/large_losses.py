"""The book as it would be without its accidents: each large loss at its usual size, and no outlying policy."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reportgen.book.cells.influence import NARROWEST_SPREAD, OUTLYING_CLAIMS, OUTLYING_ERRORS, InfluenceFilter, leverage
from reportgen.book.sums.rows import NO_OTHER_ROWS
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats, Ints
from reportgen.stats.level.large_losses import Attritional, usual_excess
from reportgen.stats.sample import LargeLossSummary, Sample

MOST_OUTLIERS = 5
"""More outlying policies in one period than this are a part of the book, and the segments' to find."""
ORDINARY_SPREADS = 4.0
"""A prediction within this many standard deviations of ln m has no special leverage."""
SUMMED_CLAIMS = 5.0
"""With more claims to a row than this, rows are rating cells and not policies."""
COMMON_SHARE, FEWEST_COMMON = 0.05, 10
"""Where so many of a period's claims pass the threshold, claims have grown, and those are no accidents."""


def adjusted_for_large_losses(
    rows: pl.DataFrame, samples: Mapping[int, Sample], influence: InfluenceFilter
) -> tuple[pl.DataFrame, LargeLossSummary]:
    """Return what is to be summed in place of the `rows` that passed the filter, and a summary of the changes."""
    model, adjusted, summary = influence.model, rows, LargeLossSummary()
    if influence.threshold:
        adjusted, summary = _at_usual_size(rows, samples, influence.threshold, influence)
    least_gap = 2 * ((influence.threshold or 0) + summary.usual_excess) if model.measure.is_money else 0.0
    period_indexes = rows["period_index"].to_numpy()
    is_outlying, outliers = np.zeros(rows.height, bool), dict[int, int]()
    for period_index in np.unique(period_indexes).tolist():
        in_period = period_indexes == period_index
        policies = _policy_of_row(rows.filter(in_period))
        outlying = _outlying_policies(
            rows.filter(in_period), adjusted.filter(in_period), policies, samples[period_index], least_gap, model
        )
        is_outlying[in_period] = np.isin(policies, outlying)
        if len(outlying):
            outliers[period_index] = len(outlying)
    return adjusted.filter(~is_outlying), replace(summary, outliers=outliers)


def _at_usual_size(
    rows: pl.DataFrame, samples: Mapping[int, Sample], threshold: float, influence: InfluenceFilter
) -> tuple[pl.DataFrame, LargeLossSummary]:
    period_indexes, count, amount = (rows[name].to_numpy() for name in ("period_index", "count", "amount"))
    ceiling = threshold * np.maximum(count, 1)
    is_large, excess = amount > ceiling, np.maximum(amount - ceiling, 0)
    large_counts = {index: int(np.sum(is_large & (period_indexes == index))) for index in samples}
    is_in_basis = is_large & np.isin(period_indexes, influence.basis)
    attritional = None
    if influence.model.measure.is_money:
        basis = [samples[index] for index in influence.basis if index in samples]
        squares = sum(sample.totals.aa[0] for sample in basis) - _sum((amount**2 - ceiling**2)[is_in_basis])
        cost = sum(sample.actual for sample in basis) - _sum(excess[is_in_basis])
        attritional = Attritional(cost, max(squares, 0), sum(sample.expected for sample in basis))
    usual, error = usual_excess(threshold, np.sort(threshold + excess[is_in_basis]), attritional)
    common = [i for i, large in large_counts.items() if large > max(FEWEST_COMMON, COMMON_SHARE * samples[i].claims)]
    adjusted = rows.with_columns(amount=np.where(is_large & ~np.isin(period_indexes, common), ceiling + usual, amount))
    excesses = {index: _sum(excess[period_indexes == index]) for index in samples}
    return adjusted, LargeLossSummary(threshold, usual, error, tuple(influence.basis), large_counts, excesses)


def _sum(values: Floats) -> float:
    """Return the sum, taken in an order that does not depend on the file's."""
    return float(np.sort(values).sum())


def _policy_of_row(rows: pl.DataFrame) -> Ints:
    """Return a number from 0 for each row's policy."""
    policy = rows["policy"].to_numpy()
    return np.unique(np.where(policy == NO_OTHER_ROWS, -1 - np.arange(rows.height), policy), return_inverse=True)[1]


def _outlying_policies(
    rows: pl.DataFrame, adjusted: pl.DataFrame, policies: Ints, sample: Sample, least_gap: float, model: Model
) -> NDArray[np.intp]:
    """Return the numbers of the outlying policies, among one period's candidates."""
    stored, actual, expected, claims = (
        np.bincount(policies, values.to_numpy()).astype(float)
        for values in (
            rows[model.measure.actual],
            adjusted[model.measure.actual],
            rows["weight"] * rows["rate"],
            rows["count"],
        )
    )
    log_rates, shares = np.log(sample.rates.rate), sample.rates.weight / sample.rates.weight.sum()
    centre = (shares * log_rates).sum()
    spread = max(float(np.sqrt((shares * (log_rates - centre) ** 2).sum())), NARROWEST_SPREAD)
    distance, weight = np.log(rows["rate"].to_numpy()) - centre, np.ones(len(actual))
    is_far = np.abs(distance) > ORDINARY_SPREADS * spread
    np.maximum.at(weight, policies, leverage(distance, spread, model.power) * is_far)
    order = np.lexsort((actual, expected, -np.abs(actual - expected) * weight))
    top, others = order[:MOST_OUTLIERS], order[MOST_OUTLIERS:]

    # The rest of the period, without the top few, sets the bar.
    totals, rest_claims = sample.totals, sample.claims - claims[top].sum()
    rest_expected = sample.expected - expected[top].sum()
    if not 0 < rest_claims <= SUMMED_CLAIMS * totals.rows[0] or rest_expected <= 0:
        return top[:0]
    ratio = (sample.actual - _sum(stored) + _sum(actual[others])) / rest_expected
    all_squares = totals.aa[0] - 2 * ratio * totals.ae[0] + ratio**2 * totals.ee[0]
    residual = actual - ratio * expected
    variance = max(all_squares - _sum((stored - ratio * expected) ** 2) + _sum(residual[others] ** 2), 0)
    bar = max(OUTLYING_ERRORS * np.sqrt(variance), OUTLYING_CLAIMS * np.sqrt(variance / rest_claims), least_gap)
    return top[(np.abs(residual) * weight)[top] > bar * (1 + 1e-9)] if variance else top[:0]
