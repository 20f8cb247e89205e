"""Actual against expected by band of each feature, and by tenth of the prediction."""

from collections.abc import Sequence

import numpy as np

from reportgen.checks.case import Case
from reportgen.results.base import Estimate
from reportgen.results.checks import Band, OneWay
from reportgen.stats.cells import FEWEST_ROWS, BandCells, showable_starts
from reportgen.stats.level import Noise, ratio_interval


def banded(cells: BandCells, labels: Sequence[str], noise: Noise, reference: BandCells | None = None) -> list[Band]:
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
    return [
        OneWay(
            feature=factor.name,
            label=factor.label,
            bands=banded(current, factor.bands, case.noise, reference),
            withheld=int(((current.rows > 0) & (current.rows < FEWEST_ROWS)).sum()),
            ordered=factor.ordered > 0,
        )
        for factor, current, reference in tables
    ]
