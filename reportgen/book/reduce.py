"""The second pass: rows into tables of integer sums, which merge by addition."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from reportgen.book.bands import Bands
from reportgen.book.exact import Table
from reportgen.book.layout import PRODUCTS, Grid, ModelLayout, crossed_features
from reportgen.book.prepare import Preparer
from reportgen.book.screen import Scored, Usable, score, screen
from reportgen.book.terms import outcome_terms
from reportgen.spec.models import Model
from reportgen.stats.cells import Floats, Ints

_BASIC = ("rows", "weight", "actual", "expected")
RATE_SUMS = (*_BASIC, "ww", "aw", "aa")
_ON_CLAIM_ROWS = ("actual", "count", "amount", "aw", "ae", "aa")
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


@dataclass
class Reduction:
    tables: dict[TableKey, pl.DataFrame]
    unseen_levels: list[Counter[str]]
    observations: dict[int, list[Floats]]


class _Units:
    """One model's rows in one batch, as fixed-point integers, each worked out when first needed."""

    def __init__(self, rows: Scored, model: Model, scales: dict[str, float], policy: Ints | None) -> None:
        self.rows, self.model, self.scales = rows, model, scales
        self.policy = None if policy is None else policy[rows.take]
        self.terms = outcome_terms(rows, model)
        self.known: dict[str, Ints] = {}

    @cached_property
    def log_rate(self) -> Floats:
        return np.log(self.rows.rate)

    @cached_property
    def shared(self) -> Ints:
        """Rows whose policy has others in the period. Their products are taken after they are summed."""
        return np.zeros(0, np.int64) if self.policy is None else np.flatnonzero(self.policy >= 0)

    def is_on_claim_rows(self, name: str) -> bool:
        return name in _ON_CLAIM_ROWS or name in self.terms

    def __getitem__(self, name: str) -> Ints:
        if name not in self.known:
            units = (self._values(name) * self.scales[name]).astype(np.int64)
            if name in PRODUCTS and self.policy is not None:
                units[(self.policy[self.rows.hit] if self.is_on_claim_rows(name) else self.policy) >= 0] = 0
            self.known[name] = units
        return self.known[name]

    def _values(self, name: str) -> Floats:
        rows = self.rows
        if name in PRODUCTS:
            first, second = (getattr(rows, part) for part in PRODUCTS[name])
            return first * (second[rows.hit] if name in ("aw", "ae") else second)
        match name:
            case "spread":
                return rows.spread(self.model.power)
            case "rival":
                return (
                    rows.expected
                    if rows.rival is None
                    else rows.weight * np.where(rows.rival > 0, rows.rival, rows.rate)
                )
            case "log":
                return rows.expected * self.log_rate
            case "log_square":
                return rows.expected * self.log_rate**2
        return self.terms[name] if name in self.terms else getattr(rows, name)

    def deposit(self, table: Table, cells: Ints) -> None:
        with_claims = cells[self.rows.hit]
        for name in table.sums:
            table.add(name, with_claims if self.is_on_claim_rows(name) else cells, 1 if name == "rows" else self[name])
        if self.policy is None or not (products := [name for name in table.sums if name in PRODUCTS]):
            return
        groups, group = np.unique(self.policy[self.shared] * table.size + cells[self.shared], return_inverse=True)
        sums = {}
        for name in {part for product in products for part in PRODUCTS[product]}:
            whole = np.zeros(len(groups), np.int64)
            np.add.at(whole, group, (self._actual_by_row if name == "actual" else self[name])[self.shared])
            sums[name] = whole / self.scales[name]
        for name in products:
            first, second = PRODUCTS[name]
            table.add(name, groups % table.size, (sums[first] * sums[second] * self.scales[name]).astype(np.int64))

    @cached_property
    def _actual_by_row(self) -> Ints:
        actual = np.zeros(len(self.rows.slot), np.int64)
        actual[self.rows.hit] = self["actual"]
        return actual


@dataclass
class _Reducer:
    prepare: Preparer
    layout: Layout
    tables: dict[TableKey, Table] = field(default_factory=dict)
    observations: dict[int, list[Floats]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self.plan = self.prepare.plan
        self.unseen: list[Counter[str]] = [Counter() for _ in self.layout.bands]
        self.block_of = np.zeros(self.plan.timeline.size, np.int64)
        self.block_of[list(self.layout.slots)] = np.arange(len(self.layout.slots))

    def add(self, batch: pl.DataFrame) -> None:
        rows = screen(self.prepare(batch).rows, self.plan)[0]
        features = zip(self.layout.bands, self.plan.features, self.unseen, strict=True)
        bands = [own.assign(rows.frame[alias], unseen) for own, alias, unseen in features]
        for position, model in enumerate(self.plan.spec.models):
            scored = score(rows, self.plan, position)
            units = _Units(scored, model, self.layout.models[position].scales, rows.policy)
            self._add_model(position, units, [band[scored.take] for band in bands])
            if scored.rival is not None:
                self._add_challenger(position, units, rows.policy)
            self._observe(position, rows, scored)

    def _deposit(self, key: TableKey, units: _Units, names: Sequence[str], width: int, cells: Ints | int) -> None:
        if key not in self.tables:
            self.tables[key] = Table(len(self.layout.slots) * width, names)
        units.deposit(self.tables[key], (self.block_of * width)[units.rows.slot] + cells)

    def _add_rates(self, key: TableKey, units: _Units, grid: Grid) -> None:
        self._deposit(key, units, RATE_SUMS, grid.size, grid.cells(units.log_rate))

    def _add_model(self, position: int, units: _Units, bands: list[Ints]) -> None:
        is_validation, widths = self.plan.timeline.is_sampled, [len(own.labels) for own in self.layout.bands]
        spread = ["spread"] * (units.model.power != 1)
        sums = [*_BASIC, "ee", "ae", "aa", *spread]
        self._add_rates((position, "rates"), units, self.layout.models[position].grid)
        self._deposit((position, "totals"), units, [*sums, "count", "amount", *units.terms], 1, 0)
        sums += ["rival"] * (units.rows.rival is not None) if is_validation else ["log", "log_square"]
        for feature, cells in enumerate(bands):
            self._deposit((position, f"f{feature}"), units, sums, widths[feature], cells)
        for first, second in crossed_features(len(bands)) if is_validation else ():
            names, cells = ["rows", "actual", "expected", *spread], bands[first] * widths[second] + bands[second]
            self._deposit((position, f"f{first}x{second}"), units, names, widths[first] * widths[second], cells)

    def _add_challenger(self, position: int, units: _Units, policy: Ints | None) -> None:
        layout, paired = self.layout.models[position], units.rows.paired()
        if paired is not units.rows:
            units = _Units(paired, units.model, layout.scales, policy)
        if layout.partly_paired:
            self._add_rates((position, "paired_rates"), units, layout.grid)
        rival = _Units(paired.as_rival(), units.model, layout.scales, policy)
        rival.known = {name: known for name, known in units.known.items() if name in RATE_SUMS and name != "expected"}
        self._add_rates((position, "rival_rates"), rival, layout.rival_grid)
        rates, ratios = layout.rate_steps, layout.ratio_steps
        cells = ratios.cells(rival.log_rate - units.log_rate) * rates.size + rates.cells(units.log_rate)
        self._deposit((position, "pairs"), units, [*RATE_SUMS, "rival"], rates.size * ratios.size, cells)

    def _observe(self, position: int, rows: Usable, scored: Scored) -> None:
        if (slot := self.layout.observed_slots[position]) is None:
            return
        actual = np.zeros(len(scored.slot))
        actual[scored.hit] = scored.actual
        time = rows.frame["time"].cast(pl.Float64).to_numpy()[scored.take] if "time" in rows.frame else actual * 0
        self.observations[position].append(np.array([scored.weight, actual, scored.rate, time])[:, scored.slot == slot])


def reduce(prepare: Preparer, layout: Layout, batches: Iterator[pl.DataFrame]) -> Reduction:
    reducer = _Reducer(prepare, layout)
    for batch in batches:
        reducer.add(batch)
    tables = {key: table.filled() for key, table in reducer.tables.items()}
    return Reduction(tables, reducer.unseen, dict(reducer.observations))
