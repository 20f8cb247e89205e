"""Actual against expected by band of each feature, and by tenth of the prediction."""

from collections.abc import Sequence

import numpy as np

from reportgen.checks.case import Case
from reportgen.estimates import Estimate
from reportgen.results.checks import Band, OneWay
from reportgen.stats.cells import FEWEST_ROWS, BandCells, showable_starts
from reportgen.stats.level import Noise, ratio_interval
from reportgen.stats.sample import Factor
from reportgen.stats.withholding import Pooling


def banded(cells: BandCells, labels: Sequence[str], noise: Noise, reference: BandCells | None = None) -> list[Band]:
    """The cells that have enough policies to show. Any with fewer must have been pooled already."""
    lower, upper = ratio_interval(cells, noise)
    bands = []
    for at in np.flatnonzero(cells.rows >= FEWEST_ROWS).tolist():
        ae, rate = Estimate(value=cells.ratio[at], lower=lower[at], upper=upper[at]), float(cells.rate[at])
        before = reference.ratio[at] if reference is not None and reference.rows[at] >= FEWEST_ROWS else None
        bands.append(
            Band(
                label=labels[at],
                weight=cells.weight[at],
                share=cells.weight[at] / cells.weight.sum(),
                actual=cells.actual[at],
                expected=cells.expected[at],
                actual_rate=ae.times(rate),
                expected_rate=rate,
                ae=ae,
                reference_ae=before,
            )
        )
    return bands


def by_prediction(case: Case, groups: int = 10) -> list[Band]:
    rates = case.current.sample.rates
    if not len(rates):
        return []
    cells = rates.as_bands(case.noise.power).merged(showable_starts(rates.weight, rates.rows, groups))
    return banded(cells, [str(position + 1) for position in range(len(cells))], case.noise)


def by_feature(case: Case) -> list[OneWay]:
    tables = zip(case.setting.factors, case.current.sample.bands, case.reference.sample.bands, strict=True)
    return [_one_way(factor, now, then, case.noise) for factor, now, then in tables]


def _one_way(factor: Factor, now: BandCells, then: BandCells, noise: Noise) -> OneWay:
    pooling = Pooling.of(now.rows)
    return OneWay(
        feature=factor.name,
        label=factor.label,
        bands=banded(pooling.pooled(now), pooling.labels(factor.bands), noise, pooling.pooled_reference(then, now)),
        withheld=pooling.withheld,
        ordered=factor.ordered > 0,
    )
