"""The second pass: rows into tables of integer sums, which merge by addition."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any

import numpy as np
import polars as pl

from reportgen.book.cells.bands import Bands
from reportgen.book.cells.batches import CompactBatch
from reportgen.book.cells.fixed_point import FixedPointRows, Table, added
from reportgen.book.cells.influence import InfluenceFilter, PolicyRows, picked
from reportgen.book.cells.layout import Grid, ModelLayout, Steps, crossed_features
from reportgen.book.extract.distinct import Positions
from reportgen.book.plan import Plan
from reportgen.book.quality.screening import Scored
from reportgen.stats.cells import Floats, Ints

_BASIC = ("rows", "weight", "actual", "expected")
_MOMENTS = ("log", "log_square")
RATE_SUMS = (*_BASIC, "ww", "aw", "aa")
JOINT_CELLS = 20_000
"""Small enough to stay in the processor's cache."""
TableKey = tuple[int, str]
"""A model's position and the table's name."""


@dataclass(frozen=True)
class Layout:
    slots: tuple[int, ...]
    """The slots that have rows. Each table has a block of cells for each, in this order."""
    bands: tuple[Bands, ...]
    models: tuple[ModelLayout, ...]
    observed_slots: tuple[int | None, ...]
    """For each model that needs rows, the slot whose bare figures are kept."""
    filters: tuple[InfluenceFilter, ...]
    months: tuple[int, ...]
    """Those of a back-test's rows."""
    month_steps: tuple[tuple[Steps, Steps], ...]
    """For each model and its challenger, the steps of prediction within a month."""


@dataclass
class Reduction:
    tables: dict[TableKey, pl.DataFrame]
    unseen_levels: list[Counter[str]]
    observations: dict[int, list[Floats]]
    candidates: dict[int, list[PolicyRows]]


@dataclass
class _Reducer:
    plan: Plan
    layout: Layout
    tables: dict[TableKey, Table] = field(default_factory=dict)
    joints: dict[tuple[int, tuple[int, ...]], Table] = field(default_factory=dict)
    """By model and group of features. A row goes once into each, and each feature's own table is a margin."""
    observations: dict[int, list[Floats]] = field(default_factory=lambda: defaultdict(list))
    candidates: dict[int, list[PolicyRows]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.unseen: list[Counter[str]] = [Counter() for _ in self.layout.bands]
        self.block_of = np.zeros(self.plan.timeline.size, np.int32)
        self.block_of[list(self.layout.slots)] = np.arange(len(self.layout.slots))
        self.widths = [len(own.labels) for own in self.layout.bands]
        self.groups = _groups(self.widths, JOINT_CELLS // max(len(self.layout.slots), 1))

    def add(self, rows: CompactBatch) -> None:
        features = zip(self.layout.bands, rows.features, self.unseen, strict=True)
        bands = [own.assign(feature, unseen) for own, feature, unseen in features]
        for position, scored in enumerate(rows.models):
            policy, month, time = (picked(own, scored.take) for own in (rows.policy, rows.month, rows.time))
            own = PolicyRows(
                replace(scored, take=slice(None)), [band[scored.take] for band in bands], policy, month, time
            )
            self.add_rows(position, own)
            if candidates := self.layout.filters[position].candidates(own):
                self.candidates[position].append(candidates)

    def add_rows(self, position: int, rows: PolicyRows) -> None:
        units = FixedPointRows(
            rows.scored, self.plan.spec.models[position], self.layout.models[position].scales, rows.policy
        )
        self._add_model(position, units, list(rows.bands))
        if rows.scored.challenger is not None:
            self._add_challenger(position, units, rows.policy)
        if self.layout.months:
            self._add_months(position, units, rows)
        if (slot := self.layout.observed_slots[position]) is not None:
            actual = rows.by_row("actual")
            figures = [rows.scored.weight, actual, rows.scored.rate, actual * 0 if rows.time is None else rows.time]
            self.observations[position].append(np.array(figures)[:, rows.scored.slot == slot])

    def _table(self, key: TableKey, names: Sequence[str], width: int) -> Table:
        if key not in self.tables:
            self.tables[key] = Table(len(self.layout.slots) * width, names)
        return self.tables[key]

    def _blocks(self, rows: Scored) -> Any:
        """Each row's block, or the one block that all share, as most do in a file that is in order of period."""
        is_one = len(rows.slot) and rows.slot.min() == rows.slot.max()
        return self.block_of.take(rows.slot[0] if is_one else rows.slot)

    def _deposit(
        self, key: TableKey, units: FixedPointRows, names: Sequence[str], width: int, cells: Positions
    ) -> None:
        table, cells = self._table(key, names, width), self._blocks(units.rows) * np.int64(width) + cells
        units.deposit(table, cells)
        units.deposit_policies(table, cells[units.shared])

    def _add_rates(self, key: TableKey, units: FixedPointRows, grid: Grid) -> None:
        self._deposit(key, units, RATE_SUMS, grid.size, grid.cells(units.log_rate))

    def _add_model(self, position: int, units: FixedPointRows, bands: list[Positions]) -> None:
        is_validation, widths = self.plan.timeline.is_sampled, self.widths
        spread = ["spread"] * (units.model.power != 1)
        self._add_rates((position, "rates"), units, self.layout.models[position].grid)
        sums = [*_BASIC, "ee", "ae", "aa", *spread]
        totals = [*sums, "count", "amount", *units.terms]
        sums += ["rival"] * (units.rows.challenger is not None) if is_validation else _MOMENTS
        blocks, shared = np.broadcast_to(self._blocks(units.rows), units.rows.slot.shape), units.shared
        # Only the periods after the reference are searched for segments.
        unneeded = _MOMENTS if units.rows.slot.max(initial=0) < self.plan.timeline.reference.stop else ()
        for group in self.groups:
            cells: Positions = blocks
            for feature in group:
                cells = cells * widths[feature]
                cells += bands[feature]
            if (position, group) not in self.joints:
                names = list(dict.fromkeys(sums + totals * (group == self.groups[0])))
                self.joints[position, group] = Table(len(self.layout.slots) * prod(widths[f] for f in group), names)
            units.deposit(self.joints[position, group], cells.astype(np.int64), unneeded)
        units.deposit_policies(self._table((position, "totals"), totals, 1), blocks[shared])
        for feature, band in enumerate(bands):
            table = self._table((position, f"f{feature}"), sums, widths[feature])
            units.deposit_policies(table, blocks[shared] * widths[feature] + band[shared])
        for first, second in crossed_features(len(bands)) if is_validation else ():
            names, cells = ["rows", "actual", "expected", *spread], bands[first] * widths[second] + bands[second]
            self._deposit((position, f"f{first}x{second}"), units, names, widths[first] * widths[second], cells)

    def _add_challenger(self, position: int, units: FixedPointRows, policy: Ints | None) -> None:
        layout, paired = self.layout.models[position], units.rows.paired()
        if paired is not units.rows:
            units = FixedPointRows(paired, units.model, layout.scales, policy)
        if layout.partly_paired:
            self._add_rates((position, "paired_rates"), units, layout.grid)
        challenger = FixedPointRows(paired.as_challenger(), units.model, layout.scales, policy)
        challenger.known = {
            name: known for name, known in units.known.items() if name in RATE_SUMS and name != "expected"
        }
        self._add_rates((position, "challenger_rates"), challenger, layout.challenger_grid)
        rates, ratios = layout.rate_steps, layout.ratio_steps
        cells = ratios.cells(challenger.log_rate - units.log_rate) * rates.size + rates.cells(units.log_rate)
        self._deposit((position, "pairs"), units, [*RATE_SUMS, "rival"], rates.size * ratios.size, cells)

    def _add_months(self, position: int, units: FixedPointRows, rows: PolicyRows) -> None:
        own = [("by_month", units, rows)]
        if rows.scored.challenger is not None:
            paired = rows.within(~np.isnan(rows.scored.challenger))
            own.append(
                (
                    "challenger_by_month",
                    FixedPointRows(paired.scored.as_challenger(), units.model, units.scales, paired.policy),
                    paired,
                )
            )
        for (name, values, kept), steps in zip(own, self.layout.month_steps[position], strict=False):
            assert kept.month is not None
            cells = np.searchsorted(self.layout.months, kept.month) * steps.size + steps.cells(values.log_rate)
            self._deposit((position, name), values, [*RATE_SUMS, "count"], len(self.layout.months) * steps.size, cells)

    def finish(self) -> Reduction:
        for (position, group), joint in self.joints.items():
            shape = [len(self.layout.slots), *(self.widths[feature] for feature in group)]
            if group == self.groups[0]:
                self.tables[position, "totals"].add_margin(joint, shape, {0})
            for axis, feature in enumerate(group, 1):
                self.tables[position, f"f{feature}"].add_margin(joint, shape, {0, axis})
        tables = {key: table.filled() for key, table in self.tables.items()}
        return Reduction(tables, self.unseen, dict(self.observations), dict(self.candidates))


def _groups(widths: Sequence[int], most: int) -> list[tuple[int, ...]]:
    """Runs of features whose bands, crossed, make at most `most` cells. With no features, one empty run."""
    groups: list[tuple[int, ...]] = [()]
    for feature, width in enumerate(widths):
        if groups[-1] and prod(widths[f] for f in groups[-1]) * width > most:
            groups.append(())
        groups[-1] += (feature,)
    return groups


def reduce(plan: Plan, layout: Layout, batches: Iterator[CompactBatch]) -> Reduction:
    reducer = _Reducer(plan, layout)
    for batch in batches:
        reducer.add(batch)
    return reducer.finish()


def exchanged(
    plan: Plan, layout: Layout, parts: Sequence[Reduction], changes: dict[int, tuple[PolicyRows, PolicyRows]]
) -> Reduction:
    """The sums with some rows of each model taken out and others put in. They are integers, so this is exact."""
    out, back = _Reducer(plan, layout), _Reducer(plan, layout)
    for position, (old, new) in changes.items():
        out.add_rows(position, old)
        back.add_rows(position, new)
    taken, given = out.finish(), [*parts, back.finish()]
    tables = {}
    for key in dict.fromkeys(key for part in parts for key in part.tables):
        less = [taken.tables[key].with_columns(-pl.exclude("cell"))] if key in taken.tables else []
        tables[key] = added([*(part.tables[key] for part in given if key in part.tables), *less]).filter(
            pl.col("rows") > 0
        )
    observations = {
        position: [_without([own for part in given for own in part.observations.get(position, [])], taken, position)]
        for position in {position for part in parts for position in part.observations}
    }
    unseen = [sum(own, Counter[str]()) for own in zip(*(part.unseen_levels for part in parts), strict=True)]
    return Reduction(tables, unseen, observations, {})


def _without(observed: list[Floats], taken: Reduction, position: int) -> Floats:
    def with_copies(batches: list[Floats]) -> pl.DataFrame:
        rows = pl.DataFrame(np.hstack([observed[0][:, :0], *batches]), orient="col")
        return rows.with_columns(copy=pl.int_range(pl.len()).over(rows.columns))

    kept = with_copies(observed)
    kept = kept.join(with_copies(taken.observations.get(position, [])), on=kept.columns, how="anti")
    return kept.drop("copy").to_numpy().T.copy()
