"""The relativities that the model implies against those observed, and old rating tables against new."""

from collections.abc import Mapping, Sequence

from reportgen.results.checks import OneWay
from reportgen.results.validation import FactorChange, Relativities, Relativity
from reportgen.stats.sample import Sample

RatingTable = Mapping[tuple[str, str], float]


def check_relativities(factors: Sequence[OneWay], holdout: Sample) -> list[Relativities]:
    """Each band's rate over the book's, so that an error in the overall level drops out."""
    if holdout.actual <= 0:
        return []
    expected, actual = holdout.expected / holdout.weight, holdout.actual / holdout.weight
    found = []
    for factor in factors:
        pairs = [
            (band.label, band.expected_rate / expected, band.actual_rate.times(1 / actual)) for band in factor.bands
        ]
        bands = [Relativity(band=b, implied=i, observed=o, agrees=o.lower <= i <= o.upper) for b, i, o in pairs]
        found.append(Relativities(label=factor.label, bands=bands))
    return found


def compare_tables(old: RatingTable, new: RatingTable) -> list[FactorChange]:
    names = {(factor.casefold(), level.casefold()): (factor, level) for factor, level in (*old, *new)}
    before, after = ({(f.casefold(), v.casefold()): value for (f, v), value in table.items()} for table in (old, new))
    factors = list(dict.fromkeys(factor for factor, _ in names))
    return [
        FactorChange(
            factor=names[key][0],
            level=names[key][1],
            old=before.get(key),
            new=after.get(key),
            change=after[key] / before[key] - 1 if key in before and key in after else None,
        )
        for key in sorted(names, key=lambda key: factors.index(key[0]))
    ]
