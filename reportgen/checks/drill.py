"""A/E by band and period, for each feature and for pairs of those that have moved most."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from reportgen.checks.causes.measure import Cause
from reportgen.checks.causes.naming import Clause
from reportgen.checks.comparison import Comparison, PeriodData
from reportgen.checks.one_way import dominance_in
from reportgen.common.estimates import Result
from reportgen.stats.cells import BandCells, Floats, divide
from reportgen.stats.privacy.suppression import showable
from reportgen.stats.privacy.withholding import Pooling
from reportgen.stats.segments.joint import JointCells

MOST_PERIODS, PAIRED_FEATURES, MOST_PAIRED_ROWS = 8, 4, 150
MARKED = 3.0
"""The standard errors by which a cell must differ from its period's level to be marked."""


class DrillRow(Result):
    """One band's A/E in each column, to two places, and null where it is withheld. `marks` has +, − or 0 for each."""

    bands: list[str]
    ratios: list[float | None]
    marks: str


class DrillView(Result):
    """The table of one feature, or of a pair."""

    labels: list[str]
    rows: list[DrillRow]


class Drill(Result):
    """The drill-down. Its columns are the reference, each of `periods` and, if those are several, all together."""

    periods: list[str]
    views: list[DrillView]


def drill_of(comparison: Comparison, causes: Sequence[Cause]) -> Drill | None:
    """Return a view of each feature and of the chosen pairs, or None where no period could be judged."""
    if comparison.current.why_untestable or not comparison.setting.factors:
        return None
    periods = comparison.judged[-MOST_PERIODS:]
    views = [_one_way(comparison, periods, feature_index) for feature_index in range(len(comparison.setting.factors))]
    views += _pairs(comparison, periods, causes)
    return Drill(periods=[period.label for period in periods], views=[view for view in views if view.rows])


def _one_way(comparison: Comparison, periods: Sequence[PeriodData], feature_index: int) -> DrillView:
    factor, now = comparison.setting.factors[feature_index], comparison.current.sample.bands[feature_index]
    pooling = Pooling.undominated(now, dominance_in(comparison))
    columns = [
        pooling.pooled_reference(period.sample.bands[feature_index], now) for period in (comparison.reference, *periods)
    ]
    sums = np.array([_figures(column, comparison) for column in columns]).swapaxes(0, 1)
    # A band is named only if the judged period names it.
    names = [[label] if rows else None for label, rows in zip(pooling.labels(factor.bands), sums[0, -1], strict=True)]
    return DrillView(labels=[factor.label], rows=_rows(sums, names, comparison))


def _pairs(comparison: Comparison, periods: Sequence[PeriodData], causes: Sequence[Cause]) -> Iterator[DrillView]:
    if (now := comparison.current.sample.joint) is None:
        return
    factors = comparison.setting.factors
    names = [factors[axis.feature].name for axis in now.axes]
    pairs = [*combinations(range(min(len(names), PAIRED_FEATURES)), 2)]
    pairs += [pair for cause in causes for pair in combinations(sorted(map(names.index, cause.where)), 2)]
    axis_count = max(map(max, pairs), default=0) + 1
    earlier, shown = (
        [_as_reported(period, axis_count, comparison.noise.power) for period in side]
        for side in (comparison.reference_periods, periods)
    )
    for pair in dict.fromkeys(pairs):
        first, second = sorted(pair, key=lambda axis_index: now.axes[axis_index].feature)
        axes = now.axes[first], now.axes[second]
        before = np.array([_crossed(joint, first, second, comparison) for joint in earlier])
        # One policy may be in every period, so the reference surely holds only as many as its fullest.
        reference = np.array([before[:, 0].max(axis=0), *before[:, 1:].sum(axis=0)]) if len(before) else None
        columns = [_crossed(joint, first, second, comparison) for joint in shown]
        sums = np.stack([columns[0] * 0 if reference is None else reference, *columns], axis=1)
        down, across = (
            [*(Clause.of(axis, [group], factors).words for group in range(len(axis.groups))), ""] for axis in axes
        )
        least = np.sort(sums[2, -1], axis=None)[-MOST_PAIRED_ROWS:][0]
        labels = [
            [one, other] if one and other and sums[2, -1, row, column] >= least else None
            for row, one in enumerate(down)
            for column, other in enumerate(across)
        ]
        yield DrillView(labels=[factors[axis.feature].label for axis in axes], rows=_rows(sums, labels, comparison))


def _figures(cells: BandCells, comparison: Comparison) -> Floats:
    """Return policies, actual, expected and spread. A cell that one policy dominates counts as that one."""
    policies = np.where(dominance_in(comparison)(cells), np.minimum(cells.rows, 1), cells.rows)
    return np.array([policies, cells.actual, cells.expected, cells.spread])


def _as_reported(period: PeriodData, axis_count: int, power: float) -> JointCells:
    """Return the period's cells on the first axes, expecting only the claims that should have been reported."""
    joint = period.sample.joint
    assert joint
    return joint.on_first_axes(axis_count).times(period.sample.expected / joint.totals[1], power)


def _crossed(joint: JointCells, first: int, second: int, comparison: Comparison) -> Floats:
    shape = joint.axes[first].width, joint.axes[second].width
    codes, cells = joint.codes[first].astype(np.int64) * shape[1] + joint.codes[second], joint.cells
    return _figures(cells.grouped(codes, shape[0] * shape[1]), comparison).reshape(4, *shape)


def _rows(sums: Floats, names: Sequence[list[str] | None], comparison: Comparison) -> list[DrillRow]:
    """Return the rows that may be shown.

    `sums` are policies, actual, expected and spread, by column and then by band.
    """
    shown = np.array([showable(policies) for policies in sums[0]])
    if len(shown) > 2:
        together = np.array([sums[0, 1:].max(axis=0), *sums[1:, 1:].sum(axis=1)])
        # All the periods, less those that are shown, must not be a few policies either.
        hidden = (sums[0, 1:] * ~shown[1:]).max(axis=0)
        is_safe = showable(together[0]) & ((hidden == 0) | showable(hidden))
        sums, shown = np.concatenate([sums, together[:, None]], axis=1), np.concatenate([shown, is_safe[None]])
    _, actual, expected, spread = sums.reshape(4, len(shown), -1)
    level = np.abs(divide(actual.sum(axis=1), expected.sum(axis=1)))[:, None]
    ratios, error = (
        divide(actual, expected),
        np.sqrt(comparison.noise.dispersion * spread * level**comparison.noise.power),
    )
    # On the scale of cube roots, a few claims are not as skewed.
    z = divide(3 * (np.cbrt(divide(ratios, level)) - 1) * expected * level, error)
    shown = shown.reshape(len(shown), -1)
    marks = np.where(shown & (np.abs(z) > MARKED), np.where(z > 0, "+", "−"), "0")
    return [
        DrillRow(
            bands=bands,
            ratios=[
                round(ratio, 2) if is_shown else None
                for ratio, is_shown in zip(ratios[:, row].tolist(), shown[:, row], strict=True)
            ],
            marks="".join(marks[:, row]),
        )
        for row, bands in enumerate(names)
        if bands and shown[:, row].any()
    ]
