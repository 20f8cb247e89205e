"""All the cells of one model in one period, or in several pooled."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace

import numpy as np

from reportgen.stats.cells import AnyCells, BandCells, Floats, Observations, PairCells, RateCells, divide, grid_key
from reportgen.stats.fairness.groups import Customers
from reportgen.stats.level.account_effects import PeriodAccounts
from reportgen.stats.losses import BERNOULLI
from reportgen.stats.prices.price_response import PriceCells
from reportgen.stats.segments.effects import TwoWaySums
from reportgen.stats.segments.joint import BandContents, JointCells

MOST_CROSSED_FEATURES = 20


def summed(parts: Sequence[AnyCells]) -> AnyCells:
    """Add several sets of cells, cell by cell."""
    return type(parts[0])(*np.array([part.figures for part in parts]).sum(axis=0))


@dataclass(frozen=True)
class Contest:
    """The cells of the rows that both the champion and the challenger have scored."""

    champion: RateCells
    challenger: RateCells
    pairs: PairCells
    """The cells in ascending order of the challenger's prediction over the champion's."""
    ratio_step: Floats
    """The step of that ratio in which each of `pairs` lies."""

    def by_ratio(self, variance: Callable[[Floats], Floats]) -> BandCells:
        """Return one cell for each step of the ratio, as a double lift chart needs."""
        cells = replace(self.pairs.as_bands(variance), challenger_expected=self.pairs.challenger_expected)
        return cells.merged(np.unique(self.ratio_step, return_index=True)[1])

    def scaled(self, factor: float) -> "Contest":
        """Return the contest with both models' predictions multiplied by `factor`."""
        champion, challenger = self.champion.scaled(factor), self.challenger.scaled(factor)
        return Contest(champion, challenger, self.pairs.scaled(factor), self.ratio_step)


@dataclass(frozen=True)
class Sample:
    """A model's sums by prediction, in total and by band."""

    rates: RateCells
    totals: BandCells
    claims: float
    amount: float
    outcome_terms: Mapping[str, float]
    """The part of each loss that no forecast changes, by the loss's name."""
    bands: Sequence[BandCells]
    """The cells by band, for each feature."""
    log_rates: Sequence[Floats] = ()
    """For each feature, the mean and variance of ln m in each band, weighted by expected, after the reference."""
    contest: Contest | None = None
    crossed: Mapping[tuple[int, int], Floats] = field(default_factory=dict)
    """For two features, the actual, expected, spread and (for a probability) weight in each pair of bands."""
    observations: Observations | None = None
    top_key: int | None = None
    """The grid point of the highest prediction, where `rates` are too coarse to show it."""
    periods: Mapping[str, tuple["Sample", RateCells | None]] = field(default_factory=dict)
    """The cells by prediction of each period in a back-test's holdout, with the challenger's."""
    joint: JointCells | None = None
    """The cells by several features at once, for one period of a monitoring pack. They are never scaled."""
    prices: TwoWaySums | None = None
    """The sums of ln m over pairs of the rating factors' bands, with each factor numbered as its feature is.

    Only the judged period, the current one and the last of the reference have them.
    """
    price_cells: PriceCells | None = None
    """The cells by price change, for one period of a demand model that has one."""
    customers: Customers | None = None
    """The cells by customer group of every period that is judged. Only the judged period's sample holds them."""
    by_account: Sequence[PeriodAccounts] = ()
    """The shares of fleets or schemes in each period of this sample, where the book has such accounts."""

    @property
    def actual(self) -> float:
        """The total actual, Σa."""
        return float(self.totals.actual[0])

    @property
    def expected(self) -> float:
        """The total expected, Σw·m."""
        return float(self.totals.expected[0])

    @property
    def weight(self) -> float:
        """The total weight, Σw."""
        return float(self.totals.weight[0])

    def scaled(self, factor: float, power: float) -> "Sample":
        """Return the sample with every prediction multiplied by `factor`."""
        if factor == 1:
            return self
        rows, shift = self.observations, np.array([[np.log(factor)], [0]])
        return replace(
            self,
            rates=self.rates.scaled(factor),
            totals=self.totals.scaled(factor, power),
            bands=[bands.scaled(factor, power) for bands in self.bands],
            log_rates=[moments + shift for moments in self.log_rates],
            contest=self.contest and self.contest.scaled(factor),
            observations=rows and replace(rows, rate=rows.rate * factor),
        )

    def at_odds(self, factor: float) -> "Sample":
        """Return the sample with the odds of every probability in its rates, totals and bands multiplied by `factor`.

        `scaled` would take them past 1. `Bernoulli.factor_for` gives the factor that brings them to a total.
        """
        rates = self.rates
        expected = rates.weight * BERNOULLI.corrected(rates.rate, factor)
        rates = replace(rates, expected=expected, key=grid_key(np.log(expected / rates.weight)))
        total_expected = float(rates.as_bands(BERNOULLI.variance).total().expected[0])
        log_rates = [
            np.array([np.log(BERNOULLI.corrected(np.exp(mean), factor)), variance]) for mean, variance in self.log_rates
        ]
        rows = self.observations
        return replace(
            self,
            rates=rates,
            totals=_at_odds(self.totals, factor, total_expected),
            bands=[_at_odds(bands, factor, total_expected) for bands in self.bands],
            log_rates=log_rates,
            observations=rows and replace(rows, rate=BERNOULLI.corrected(rows.rate, factor)),
        )

    def opposite(self) -> "Sample":
        """Return the sample of the other outcome, such as lapses for renewals, where there are only two."""
        log_rates = []
        for mean, variance in self.log_rates:
            # Both m and 1 − m are taken as lognormal, and they have the same variance.
            rate = np.minimum(np.exp(mean + variance / 2), 1 - 1e-12)
            opposite_variance = np.log1p(np.expm1(variance) * (rate / (1 - rate)) ** 2)
            log_rates.append(np.array([np.log1p(-rate) + opposite_variance / 2, opposite_variance]))
        totals = self.totals.opposite()
        return Sample(
            rates=self.rates.opposite(),
            totals=totals,
            claims=float(totals.actual[0]),
            amount=0,
            # A row's loss is the same for either outcome.
            outcome_terms=self.outcome_terms,
            bands=[bands.opposite() for bands in self.bands],
            log_rates=log_rates,
            crossed={
                pair: np.array([weight - actual, weight - expected, spread, weight])
                for pair, (actual, expected, spread, weight) in self.crossed.items()
            },
            joint=self.joint and self.joint.opposite,
            by_account=self.by_account,
        )

    @classmethod
    def empty(cls, factors: Sequence["Factor"]) -> "Sample":
        """Return the sample of a period with no rows."""

        def zeros(kind: type[AnyCells], size: int) -> AnyCells:
            return kind(*np.zeros((len(fields(kind)), size)))

        bands = [zeros(BandCells, len(factor.bands)) for factor in factors]
        return cls(zeros(RateCells, 0), zeros(BandCells, 1), 0, 0, {}, bands)

    @classmethod
    def pooled(cls, parts: Sequence["Sample"], rates: RateCells | None = None) -> "Sample":
        """Pool several periods' totals and bands into one sample, and their rates unless those are given."""
        if len(parts) == 1:
            return parts[0]
        return cls(
            RateCells.pooled([part.rates for part in parts]) if rates is None else rates,
            summed([part.totals for part in parts]),
            sum(part.claims for part in parts),
            sum(part.amount for part in parts),
            {name: sum(part.outcome_terms[name] for part in parts) for name in parts[0].outcome_terms},
            [summed(bands) for bands in zip(*(part.bands for part in parts), strict=True)],
            _pooled_log_rates(parts),
            by_account=[period for part in parts for period in part.by_account],
        )


def _at_odds(bands: BandCells, factor: float, total: float) -> BandCells:
    """Return the bands with their odds multiplied by `factor`, and their expected adding up to `total`.

    Probabilities that differ within a band damp the move in its overall odds. What that misses of `total` is shared
    out.
    """
    damping = divide(bands.spread, bands.expected * (1 - bands.rate), 1.0)
    rate = BERNOULLI.corrected(bands.rate, factor**damping)
    spread = damping * bands.weight * BERNOULLI.variance(rate)
    expected = bands.weight * rate + (total - (bands.weight * rate).sum()) * divide(spread, spread.sum())
    growth = divide(expected, bands.expected)
    return replace(bands, expected=expected, spread=spread, ee=bands.ee * growth**2, ae=bands.ae * growth)


def _pooled_log_rates(parts: Sequence[Sample]) -> list[Floats]:
    """Return the mean and the variance of ln m in each band over all the parts, by the law of total variance."""
    if not all(len(part.log_rates) for part in parts):
        return []
    pooled = []
    for feature in range(len(parts[0].bands)):
        weights = np.array([part.bands[feature].expected for part in parts])
        means, variances = np.array([part.log_rates[feature] for part in parts]).swapaxes(0, 1)
        weights = divide(weights, weights.sum(axis=0))
        mean = (weights * means).sum(axis=0)
        pooled.append(np.array([mean, (weights * (variances + (means - mean) ** 2)).sum(axis=0)]))
    return pooled


@dataclass(frozen=True)
class Factor:
    """A feature, and what its bands are called."""

    name: str
    label: str
    rated: bool
    bands: tuple[str, ...]
    ordered: int
    """The number of leading bands that are in order, so that neighbours may form one segment."""
    seen_once: tuple[float, ...] = ()
    """Each band's share in levels that the reference had once. New levels are the last band but one."""
    group: str | None = None
    """The feature's name under `fairness.groups`, if it is there too. Then no remedy may rate on it."""
    is_protected: bool = False
    """Whether it is a protected characteristic that the spec does not say is rated on. Then no remedy may be."""
    scopes: Mapping[int, BandContents] = field(default_factory=dict, compare=False)
    """The numbers or levels that each band holds."""
    is_date: bool = False


@dataclass(frozen=True)
class LargeLossSummary:
    """One model's large losses and outlying policies. The mappings are by period index."""

    threshold: float | None = None
    usual_excess: float = 0.0
    """The usual cost of a large loss beyond the threshold."""
    excess_error: float = 0.0
    basis: tuple[int, ...] = ()
    """The indexes of the periods whose claims gave the threshold, the usual excess and its error."""
    large_losses: Mapping[int, int] = field(default_factory=dict)
    excess: Mapping[int, float] = field(default_factory=dict)
    outliers: Mapping[int, int] = field(default_factory=dict)
