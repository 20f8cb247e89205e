"""Statistics against hand calculations, SciPy, and plain versions that work on rows."""

import numpy as np
import polars as pl
import pytest
from pytest import approx
from scipy import optimize, stats

from reportgen.stats.cells import RateCells
from reportgen.stats.inference import Z95, detectable, holm, weighted_chi_square_tail
from reportgen.stats.level.lasting import Mixture
from reportgen.stats.scores.gini import gini
from reportgen.stats.scores.isotonic import isotonic_fit
from tests.books import AMOUNTS, book, judged


def row_gini(weight, actual, rate):
    ties = np.unique(rate, return_inverse=True)[1]
    x, y = (np.concatenate([[0], np.cumsum(np.bincount(ties, v))]) / v.sum() for v in (weight, actual))
    return 1 - 2 * np.trapezoid(y, x)


def current_rows(frame, *columns):
    return frame.filter(period="2023").select(columns).to_numpy().astype(float).T


def test_gini_by_hand():
    # The curve passes through (0.5, 0.25), so the area is 0.0625 + 0.3125.
    assert gini(np.array([1.0, 1.0]), np.array([1.0, 3.0])) == approx(0.25)


def test_holm_by_hand():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == approx([0.09, 0.04, 0.09, 0.5])


def test_smallest_detectable_change_by_hand():
    assert detectable(1.0, 0.05, sides=2) == approx(1.96 + 0.8416, abs=1e-3)


@pytest.mark.parametrize("statistic", [0.5, 3.0, 20.0])
def test_weighted_chi_square_meets_the_plain_ones(statistic):
    assert weighted_chi_square_tail(statistic, np.array([2.0, 2.0])) == approx(stats.chi2.sf(statistic / 2, 2))
    assert weighted_chi_square_tail(statistic, np.array([2.0])) == approx(stats.chi2.sf(statistic / 2, 1))


@pytest.mark.parametrize(
    ("weight", "actual", "fitted"),
    [
        # The rates are 0, 3, 1, 2 and 4. The second and third pool to 6/4, which the fourth is above.
        ([2, 1, 3, 2, 1], [0, 3, 3, 4, 4], [0, 1.5, 1.5, 2, 4]),
        ([2], [1], [0.5]),
        # A recovery cancels a claim. Anything just above zero would have a huge Gamma loss.
        ([11, 49, 1], [100, -100, 5], [0, 0, 5]),
    ],
)
def test_isotonic_fit_by_hand(weight, actual, fitted):
    weight, actual = np.array([weight, actual], float)
    cells = RateCells(weight, weight, actual, weight, weight, weight, weight, np.arange(len(weight)))
    assert isotonic_fit(cells).tolist() == fitted


@pytest.mark.parametrize("seed", range(3))
def test_isotonic_fit_is_scipys(seed):
    random = np.random.default_rng(seed)
    weight = random.uniform(0.1, 30, 500)
    actual = random.poisson(weight * np.linspace(0.01, 0.3, 500)).astype(float)
    cells = RateCells(weight, weight, actual, weight, weight, weight, weight, np.arange(500))
    assert isotonic_fit(cells) == approx(optimize.isotonic_regression(actual / weight, weights=weight).x)


@pytest.mark.parametrize("seed", range(20))
def test_a_mixtures_quantile_is_scipys_even_among_spikes_and_gaps(seed):
    random = np.random.default_rng(seed)
    mixture = Mixture(random.dirichlet(np.ones(4)), random.normal(0, 1, 4), 10 ** random.uniform(-6, 0, 4))
    for share in (0.025, 0.5, 0.975):
        root = optimize.brentq(lambda value, share=share: mixture.below(value) - share, -20, 20, xtol=1e-13)
        assert mixture.quantile(share) == approx(root, abs=1e-9)


@pytest.mark.parametrize("rows", [400, 5000])
def test_bootstrap_on_cells_matches_one_on_rows(rows):
    frame, random = book(rows), np.random.default_rng(0)
    columns = current_rows(frame, "exposure", "claims", "predicted")
    draws = [row_gini(*columns[:, random.integers(0, rows, rows)]) for _ in range(2000)]
    found = judged(frame, replicates=2000).gini.interval
    assert found.value == approx(row_gini(*columns))
    assert [found.lower, found.upper] == approx(np.quantile(draws, [0.025, 0.975]), abs=0.3 * np.std(draws))


def test_tweedie_decomposition_matches_a_direct_minimisation():
    frame = book().with_columns(cost=(pl.col("predicted") * 2000).round(0))
    weight, amount, rate = current_rows(frame, "exposure", "amount", "cost")
    outcome = amount / weight

    def score(forecast):
        return np.average(4 * (np.sqrt(outcome) - np.sqrt(forecast)) ** 2 / np.sqrt(forecast), weights=weight)

    best = optimize.minimize(lambda p: score(np.exp(p[0]) * (rate / 400) ** p[1]), [6, 1], method="Nelder-Mead").fun
    flat = score(np.average(outcome, weights=weight))
    found = judged(frame, {"target": "burning_cost", "predicted": "cost"}, data=AMOUNTS).decomposition
    assert [found.score, found.mcb, found.dsc, found.unc] == approx(
        [score(rate), score(rate) - best, flat - best, flat], rel=1e-4
    )


def test_one_sample_test_against_a_stored_gini():
    found = judged(book(), {"reference_gini": 0.5}, replicates=2000).gini
    error = (found.interval.upper - found.interval.lower) / 2 / Z95
    assert found.test.stored.change.value == approx(found.current - 0.5)
    assert stats.norm.isf(found.test.stored.p_value / 2) == approx((0.5 - found.current) / error, rel=0.06)


def test_every_band_matches_a_grouping_of_the_rows():
    frame = book()
    sums = pl.col("claims").sum() / (pl.col("exposure") * pl.col("predicted")).sum()
    found = judged(frame)
    assert {band.label: band.ae.value for band in found.factors[1].bands} == approx(
        dict(frame.filter(period="2023").group_by("region").agg(sums).rows())
    )
    assert [band.share for band in found.deciles] == approx([0.1] * 10, abs=0.01)
    assert sum(band.actual for band in found.deciles) == found.ae.actual
