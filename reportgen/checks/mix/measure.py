"""PSI of the prediction, and CSI of each feature."""

from collections.abc import Sequence
from dataclasses import replace
from math import dist, exp
from typing import Any, Literal

import numpy as np

from reportgen.checks.comparison import Comparison, PeriodData
from reportgen.checks.mix.price_level import at_reference_prices, move_in_relativities, shift_since
from reportgen.checks.outcome import Outcome
from reportgen.common.estimates import Curve, Result, Status
from reportgen.spec.thresholds import Thresholds
from reportgen.stats.banding import QUANTILES, RUNS_ON, NumberBins
from reportgen.stats.cells import FEWEST_ROWS, GRID_STEP, BandCells, Cells, Floats, RateCells, showable_starts
from reportgen.stats.prices.prediction_index import SMALLEST_MOVE, clear_move
from reportgen.stats.privacy.withholding import SMALL_BANDS, WITH_OTHERS, Pooling
from reportgen.stats.sample import Factor, Sample
from reportgen.stats.scores.stability import (
    Stability,
    allowing_for_new_levels,
    chance_level,
    is_within_chance,
    stability,
)

ShiftOfRisk = Literal["higher", "lower", "narrower", "wider"]
DISTRIBUTION_BINS, UNDRAWN_TAIL, MARGIN = 28, 0.005, 1.05
"""The chart of predictions leaves out this share of the weight at each end, and is then widened by this factor."""
NOTHING_LEFT = 0.005
"""A PSI that is no shift at all, however large the book."""
MOST_OF_IT = 0.5
"""The share of a PSI, or of a move in the predictions, that prices must account for to be taken as its cause."""


class Bin(Result):
    """One band's share, then and now."""

    label: str
    reference: float
    current: float
    contribution: float
    status: Status


class StabilityResult(Outcome):
    """An index of how far shares have moved."""

    value: float | None = None
    bins: list[Bin] = []
    largest: Bin | None = None
    smoothed: bool = False


class FeatureStability(StabilityResult):
    """One feature's CSI."""

    feature: str
    label: str


class PredictionStability(StabilityResult):
    """The PSI, with any change in the level of prices taken out."""

    shift: ShiftOfRisk | None = None
    top_share: tuple[float, float] | None = None
    """The share of weight in the reference's riskiest band, then and now."""
    medians: tuple[float, float] | None = None
    distributions: dict[str, Curve] = {}
    """The spread of predictions then and now. These and the medians keep any change in the level of prices."""
    price_level: float | None = None
    """The factor on predictions, or on their odds, that was taken out. Null where none was."""
    is_repriced: bool = False
    """Whether the index is high because relativities have moved, while no feature's mix has. It is then no alarm."""


def _graded(value: float, amber: float, red: float) -> Status:
    return "red" if value >= red else "amber" if value >= amber else "green"


def _bins(
    index: Stability, then: Cells, now: Cells, labels: Sequence[str], limits: Thresholds, in_order: bool
) -> list[Bin]:
    """Return the bands, with those that have too few policies in either period pooled. Their contributions add up."""
    first = Pooling.of(now.rows, in_order=in_order)
    target = Pooling.of(first.summed(then.rows), in_order=in_order).target[first.target]
    shares, is_named = index.reference + index.current, np.maximum(then.rows, now.rows) >= FEWEST_ROWS
    bins = []
    for pool in np.unique(target[shares > 0]):
        members = np.flatnonzero((target == pool) & (shares > 0)).tolist()
        # It is named for the band that tells most of the shift. On a scale, its neighbours go without saying.
        lead = max(members, key=lambda band: (is_named[band], index.contributions[band], shares[band]))
        name = labels[lead] + WITH_OTHERS if len(members) > 1 else labels[lead]
        label = name if is_named[lead] else SMALL_BANDS
        contribution = index.contributions[members].sum()
        bins.append(
            Bin(
                label=labels[lead] if in_order else label,
                reference=index.reference[members].sum(),
                current=index.current[members].sum(),
                contribution=contribution,
                status=_graded(contribution, limits.bin_amber, limits.bin_red),
            )
        )
    return bins


def _index(
    comparison: Comparison, then: Cells, now: Cells, labels: Sequence[str], *, in_order: bool = False
) -> StabilityResult:
    """Return the index between two sets of the same bands. It is thin where chance alone could give as much."""
    index, rows, limits = stability(then.weight, now.weight), _effective_rows(comparison), comparison.limits
    bins = _bins(index, then, now, labels, limits, in_order)
    chance = chance_level(int(np.count_nonzero(then.weight + now.weight)), *rows)
    is_noise = chance > limits.psi_amber and is_within_chance(index, *rows)
    status = "thin" if is_noise else _graded(index.value, limits.psi_amber, limits.psi_red)
    return StabilityResult(
        status=status,
        is_alarm=status in ("amber", "red"),
        detectable=chance,
        value=index.value,
        bins=bins,
        largest=max(bins, key=lambda band: band.contribution),
        smoothed=index.smoothed,
    )


def _effective_rows(comparison: Comparison) -> tuple[float, float]:
    old, new = (
        period.sample.weight**2 / max(period.sample.rates.ww.sum(), 1e-30)
        for period in (comparison.reference, comparison.current)
    )
    return old, new


def check_features(comparison: Comparison) -> list[FeatureStability]:
    """Return each feature's CSI = Σ(c − r)·ln(c / r), over its bands."""
    tables = zip(
        comparison.setting.factors, comparison.reference.sample.bands, comparison.current.sample.bands, strict=True
    )
    return [
        FeatureStability(**dict(_feature_index(comparison, factor, then, now)), feature=factor.name, label=factor.label)
        for factor, then, now in tables
    ]


def _feature_index(comparison: Comparison, factor: Factor, then: BandCells, now: BandCells) -> StabilityResult:
    if factor.bands[-2] == RUNS_ON and now.weight[-2]:
        # Such a date would show a shift in every period, whatever the business did.
        return StabilityResult(status="untested", reason="runs_on")
    if not (then.weight.sum() and now.weight.sum()):
        return StabilityResult(status="untested", reason="no_rows")
    reference = replace(then, weight=allowing_for_new_levels(then.weight, now.weight, factor.seen_once))
    index = _index(comparison, reference, now, factor.bands)
    is_all_missing = not (then.rows[:-1].any() or now.rows[:-1].any())
    return index.model_copy(update={"status": "untested", "reason": "no_values"}) if is_all_missing else index


def check_prediction(comparison: Comparison, *, has_known_moves: bool = False) -> PredictionStability:
    """Return PSI = Σ(c − r)·ln(c / r), over the reference's bands of prediction.

    `has_known_moves` says that another check has seen the predictions move by a table or a power.
    """
    old, new = comparison.reference.sample.rates, comparison.current.sample.rates
    if not (len(old) and len(new)):
        return PredictionStability(status="untested", reason="no_rows")
    levelled = _with_levelled_reference(comparison)
    reference, compared = levelled.reference.sample, _without_price_level(levelled)
    bins, then, now = _by_prediction(levelled.reference, compared)
    count = len(bins.points)
    labels = [*map(str, range(1, count + 1)), "Below", "New" if bins.exact else "Above", "Missing"]
    index = _index(comparison, then, now, labels, in_order=True)
    is_repriced = (
        index.is_alarm
        and (has_known_moves or _is_moved_by_relativities(levelled, compared))
        and not any(feature.is_alarm for feature in check_features(comparison))
    )
    if is_repriced:
        index = index.model_copy(update={"status": "amber", "is_alarm": False})
    prices = comparison.current.prediction_index
    has_new_level = clear_move(prices.shift, prices.error) and (compared is not new or levelled is not comparison)
    return PredictionStability(
        **dict(index),
        shift=_shift(reference.rates, compared),
        price_level=exp(prices.level) if has_new_level else None,
        is_repriced=is_repriced,
        top_share=(_top_share(reference.rates, bins), _top_share(compared, bins)),
        medians=(_quantile(old, 0.5), _quantile(new, 0.5)),
        distributions=_distributions(old, new),
    )


def prediction_psi(comparison: Comparison) -> float | None:
    """Return the PSI alone, for the trend."""
    if not (len(comparison.reference.sample.rates) and len(comparison.current.sample.rates)):
        return None
    levelled = _with_levelled_reference(comparison)
    return _psi(levelled, _without_price_level(levelled)).value


def _psi(comparison: Comparison, cells: RateCells) -> Stability:
    _, then, now = _by_prediction(comparison.reference, cells)
    return stability(then.weight, now.weight)


def _with_levelled_reference(comparison: Comparison) -> Comparison:
    """Return the comparison with the reference at one level of prices, where its periods' levels differ."""
    if len(comparison.reference_periods) < 2:
        return comparison
    levelled = comparison.reference.cached("at one price level", lambda: _at_one_price_level(comparison))
    return replace(comparison, reference=levelled) if levelled else comparison


def _at_one_price_level(comparison: Comparison) -> PeriodData | None:
    """Return the reference at its last period's prices, or None unless that makes its periods much more alike.

    Pooled at their own prices, four quarters of a trended tariff have four times as many rates as any one period.
    """
    reference, periods, last = comparison.reference, comparison.reference_periods, comparison.reference_periods[-1]
    before = max(_psi(comparison, period.sample.rates).value for period in periods)
    if before <= NOTHING_LEFT:
        return None
    restated = [at_reference_prices(period, last, shift_since(period, last)) for period in periods]
    sample = replace(reference.sample, rates=RateCells.pooled(restated))
    levelled = replace(reference, sample=sample, prediction_index=last.prediction_index)
    is_alike = all(
        _is_nearer(Comparison(levelled, period), cells, MOST_OF_IT * before)
        for period, cells in zip(periods, restated, strict=True)
    )
    return levelled if is_alike else None


def _without_price_level(comparison: Comparison) -> RateCells:
    """Return the period's cells at the reference's prices, if that brings them nearer to the reference's cells."""
    period, reference, cells = comparison.current, comparison.reference, comparison.current.sample.rates
    shift, to_beat = shift_since(period, reference), _psi(comparison, cells).value
    if abs(shift) <= SMALLEST_MOVE:
        if to_beat <= NOTHING_LEFT:
            return cells
        # Even the rounding of a declared factor takes a tariff's rates out of their bands. Only a large gain shows it.
        to_beat *= MOST_OF_IT
    restated = at_reference_prices(period, reference, shift)
    return restated if _is_nearer(comparison, restated, to_beat) else cells


def _is_nearer(comparison: Comparison, restated: RateCells, to_beat: float) -> bool:
    """Return whether the period's restated cells have a PSI under `to_beat`.

    With no rating factor listed, the index holds any shift in mix too. It must then explain all that has changed.
    """
    after = _psi(comparison, restated)
    is_told_from_mix = any(factor.rated for factor in comparison.setting.factors)
    is_all = after.value < NOTHING_LEFT or is_within_chance(after, *_effective_rows(comparison))
    return after.value < to_beat and (is_told_from_mix or is_all)


def _is_moved_by_relativities(comparison: Comparison, compared: RateCells) -> bool:
    """Return whether new relativities can account for the move in the mean and the spread of ln m."""
    now = comparison.current.sample.prices
    moved = max((move_in_relativities(then.sample.prices, now) for then in comparison.reference_periods), default=0)
    return moved > MOST_OF_IT * dist(_moments(comparison.reference.sample.rates), _moments(compared))


def _by_prediction(reference: PeriodData, new: RateCells) -> tuple[NumberBins, RateCells, RateCells]:
    """Return the reference's bands of prediction, and the cells of the reference and of the period in them."""
    old = reference.sample.rates
    bins = reference.cached("bands of prediction", lambda: _prediction_bins(reference.sample))
    both = reference.cached("by band of prediction", lambda: _in_bands(old, bins)), _in_bands(new, bins)
    folding = bins.folding(np.array([banded.weight for banded in both]), old.rows.sum())
    then, now = (banded.grouped(folding, bins.count) for banded in both)
    return bins, then, now


def _in_bands(cells: RateCells, bins: NumberBins) -> RateCells:
    return cells.grouped(bins.assign(_predictions(cells.key)), bins.count)


def _predictions(keys: Any) -> Floats:
    return np.exp(np.asarray(keys) * GRID_STEP)


def _prediction_bins(reference: Sample) -> NumberBins:
    cells, top = reference.rates, reference.top_key
    values = _predictions(cells.key)
    if top is None or (top == cells.key[-1] and np.allclose(cells.rate, values, 2 * GRID_STEP, 0)):
        return NumberBins.of(values, cells.weight, cells.rows)
    # A baseline's cells are ranges, and can be parted only where one begins.
    heavy = np.flatnonzero(cells.weight >= cells.weight.sum() / QUANTILES)
    starts = np.union1d(showable_starts(cells.weight, cells.rows, QUANTILES), heavy)
    return NumberBins(tuple(values[starts].tolist()), float(_predictions(top)))


def _top_share(cells: RateCells, bins: NumberBins) -> float:
    """Return the share of weight in the riskiest band or above it, or 0 where too few policies are there to show."""
    values, last = _predictions(cells.key), len(bins.points) - 1
    top = cells[(bins.assign(values) == last) | (values > bins.points[-1])]
    return float(top.weight.sum() / cells.weight.sum()) if top.rows.sum() >= FEWEST_ROWS else 0.0


def _quantile(cells: Cells, share: float) -> float:
    """Return a quantile of the predictions, to three figures since it is one policy's."""
    index = np.searchsorted(np.cumsum(cells.weight), share * cells.weight.sum() * (1 - 1e-9))
    return float(f"{cells.rate[index]:.3g}")


def _moments(cells: RateCells) -> tuple[float, float]:
    """Return the mean and the standard deviation of ln m."""
    shares, logs = cells.weight / cells.weight.sum(), cells.key * GRID_STEP
    mean = (shares * logs).sum()
    return mean, np.sqrt((shares * (logs - mean) ** 2).sum())


def _shift(old: RateCells, new: RateCells) -> ShiftOfRisk:
    (old_mean, old_spread), (new_mean, new_spread) = _moments(old), _moments(new)
    if abs(new_mean - old_mean) >= abs(new_spread - old_spread):
        return "higher" if new_mean > old_mean else "lower"
    return "wider" if new_spread > old_spread else "narrower"


def _distributions(old: RateCells, new: RateCells) -> dict[str, Curve]:
    low, high = (
        min(_quantile(cells, UNDRAWN_TAIL) for cells in (old, new)),
        max(_quantile(cells, 1 - UNDRAWN_TAIL) for cells in (old, new)),
    )
    edges = np.geomspace(low / MARGIN, high * MARGIN, DISTRIBUTION_BINS + 1)

    def curve(cells: RateCells) -> Curve:
        weight, rows = (np.histogram(cells.rate, edges, weights=values)[0] for values in (cells.weight, cells.rows))
        return Curve(x=edges.tolist(), y=(weight * (rows >= FEWEST_ROWS) / cells.weight.sum()).tolist())

    return {"reference": curve(old), "current": curve(new)}
