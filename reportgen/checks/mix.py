"""Has the kind of business changed? PSI of the prediction, and CSI of each feature."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from reportgen.checks.case import Case
from reportgen.results.base import Status
from reportgen.results.checks import Bin, Curve, FeatureStability, PredictionStability
from reportgen.spec.thresholds import Thresholds
from reportgen.stats.banding import NumberBins
from reportgen.stats.cells import FEWEST_ROWS, GRID_STEP, Cells, Floats, RateCells
from reportgen.stats.stability import allowing_for_new_levels, chance_level, is_within_chance, stability

DISTRIBUTION_BINS = 28


def _graded(value: float, amber: float, red: float) -> Status:
    return "red" if value >= red else "amber" if value >= amber else "green"


def _index(
    old: Floats, new: Floats, labels: Sequence[str], rows: tuple[float, float], limits: Thresholds
) -> dict[str, Any]:
    found, filled = stability(old, new), np.flatnonzero(old + new).tolist()
    bins = [
        Bin(
            label=labels[at],
            reference=found.reference[at],
            current=found.current[at],
            contribution=found.contributions[at],
            status=_graded(found.contributions[at], limits.bin_amber, limits.bin_red),
        )
        for at in filled
    ]
    chance = chance_level(len(bins), *rows)
    is_noise = chance > limits.psi_amber and is_within_chance(found, *rows)
    status = "thin" if is_noise else _graded(found.value, limits.psi_amber, limits.psi_red)
    return {
        "status": status,
        "is_alarm": status in ("amber", "red"),
        "detectable": chance,
        "value": found.value,
        "bins": bins,
        "largest": max(bins, key=lambda own: own.contribution),
        "smoothed": found.smoothed,
    }


def _effective_rows(case: Case) -> tuple[float, float]:
    old, new = (
        side.sample.weight**2 / max(side.sample.rates.ww.sum(), 1e-30) for side in (case.reference, case.current)
    )
    return old, new


def check_features(case: Case) -> list[FeatureStability]:
    found = []
    tables = zip(case.setting.factors, case.reference.sample.bands, case.current.sample.bands, strict=True)
    for factor, then, now in tables:
        figures: dict[str, Any] = {"status": "untested", "reason": "no_rows"}
        if then.weight.sum() and now.weight.sum():
            old = allowing_for_new_levels(then.weight, now.weight, factor.seen_once)
            figures = _index(old, now.weight, factor.bands, _effective_rows(case), case.limits)
            if not (then.rows[:-1].any() or now.rows[:-1].any()):
                figures |= {"status": "untested", "reason": "no_values"}
        found.append(FeatureStability(feature=factor.name, label=factor.label, **figures))
    return found


def check_prediction(case: Case) -> PredictionStability:
    old, new = case.reference.sample.rates, case.current.sample.rates
    if not (len(old) and len(new)):
        return PredictionStability(status="untested", reason="no_rows")
    bins = NumberBins.of(old.key.astype(float), old.weight, old.rows)
    if (top := case.reference.sample.top_key) is not None:
        bins = NumberBins(bins.points, top, bins.exact and top == bins.top)
    weights = np.array(
        [np.bincount(bins.assign(cells.key.astype(float)), cells.weight, bins.count) for cells in (old, new)], float
    )
    then, now = (np.bincount(bins.folding(weights, old.rows.sum()), row, bins.count).astype(float) for row in weights)
    count = len(bins.points)
    labels = [*map(str, range(1, count + 1)), "Below", "New" if bins.exact else "Above", "Missing"]
    riskiest = (cells.weight[cells.key >= bins.points[-1]].sum() / cells.weight.sum() for cells in (old, new))
    return PredictionStability(
        **_index(then, now, labels, _effective_rows(case), case.limits),
        shift=_shift(old, new),
        top_share=(next(riskiest), next(riskiest)),
        medians=(_quantile(old, 0.5), _quantile(new, 0.5)),
        distributions=_distributions(old, new),
    )


def _quantile(cells: Cells, share: float) -> float:
    """To three figures, since it is some policy's own prediction."""
    at = np.searchsorted(np.cumsum(cells.weight), share * cells.weight.sum() * (1 - 1e-9))
    return float(f"{cells.rate[at]:.3g}")


def _shift(old: RateCells, new: RateCells) -> str:
    def moments(cells: RateCells) -> tuple[float, float]:
        shares, logs = cells.weight / cells.weight.sum(), cells.key * GRID_STEP
        mean = (shares * logs).sum()
        return mean, np.sqrt((shares * (logs - mean) ** 2).sum())

    (old_mean, old_spread), (new_mean, new_spread) = moments(old), moments(new)
    if abs(new_mean - old_mean) >= abs(new_spread - old_spread):
        return "higher" if new_mean > old_mean else "lower"
    return "wider" if new_spread > old_spread else "narrower"


def _distributions(old: RateCells, new: RateCells) -> dict[str, Curve]:
    low, high = min(_quantile(c, 0.005) for c in (old, new)), max(_quantile(c, 0.995) for c in (old, new))
    edges = np.geomspace(low / 1.05, high * 1.05, DISTRIBUTION_BINS + 1)

    def curve(cells: RateCells) -> Curve:
        weight, rows = (np.histogram(cells.rate, edges, weights=values)[0] for values in (cells.weight, cells.rows))
        return Curve(x=edges.tolist(), y=(weight * (rows >= FEWEST_ROWS) / cells.weight.sum()).tolist())

    return {"reference": curve(old), "current": curve(new)}
