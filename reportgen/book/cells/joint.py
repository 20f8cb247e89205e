"""A further pass: rows into cells by the bands of the shortlisted features together."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np
import polars as pl

from reportgen.book.cells.batches import CompactBatch
from reportgen.book.cells.fixed_point import FixedPointRows, Table, added
from reportgen.book.cells.influence import PolicyRows
from reportgen.book.cells.reduce import Layout
from reportgen.book.cells.shortlist import MOST_CELLS
from reportgen.book.plan import Plan
from reportgen.book.quality.screening import loss_of, picked
from reportgen.stats.cells import BandCells, Floats, Ints
from reportgen.stats.joint import Axis, JointCells
from reportgen.stats.losses import POISSON
from reportgen.stats.withholding import Pooling

_SUMS = ("rows", "weight", "actual", "expected", "ee", "ae", "aa")


@dataclass(frozen=True)
class JointKeys:
    """How one model's rows are keyed: by slot, and then by their code on each axis."""

    position: int
    axes: Sequence[Axis]
    codes: Sequence[Ints]
    """For each axis, the code of each slot and band."""

    @classmethod
    def of(
        cls,
        position: int,
        axes: Sequence[Axis],
        foldings: Sequence[Ints],
        policies: Sequence[Floats],
        judged: int,
        slots: int,
    ) -> "JointKeys":
        """`policies` are those in each feature's bands in the slot `judged`."""
        tables = []
        for axis in axes:
            folding, codes = foldings[axis.feature], np.full(len(foldings[axis.feature]), axis.width - 1)
            for code, group in enumerate(axis.groups):
                codes[list(group)] = code
            tables.append(np.tile(codes[folding], (slots, 1)))
            # As in the feature's own table, or that table less a pocket would leave a policy or two.
            tables[-1][judged] = codes[Pooling.of(policies[axis.feature]).target[folding]]
        return cls(position, axes, tables)

    @property
    def width(self) -> int:
        """The number of cells that a slot could fill."""
        return prod(axis.width for axis in self.axes)


@dataclass
class JointSums:
    """One model's joint cells, as integers. A large book fills a whole table, and a small one lists its cells."""

    plan: Plan
    layout: Layout
    keying: JointKeys
    table: Table | None = None
    lists: list[pl.DataFrame] = field(default_factory=list)

    def add(self, rows: PolicyRows, bands: Mapping[int, Ints] | Sequence[Ints]) -> None:
        """`bands` are the rows', by feature."""
        keying, slot = self.keying, rows.scored.slot.astype(np.intp)
        model, scales = self.plan.spec.models[keying.position], self.layout.models[keying.position].scales
        figures, names = FixedPointRows(rows, model, scales), [*_SUMS, *["spread"] * (loss_of(model) != POISSON)]
        cells = np.searchsorted(self.layout.slots, np.arange(self.plan.timeline.size)).take(slot)
        for axis, codes in zip(keying.axes, keying.codes, strict=True):
            cells *= axis.width
            cells += codes.take(slot * codes.shape[1] + bands[axis.feature])
        if (size := len(self.layout.slots) * keying.width) <= 2 * MOST_CELLS:
            self.table = table = self.table or Table(size, names)
        else:
            keys, cells = np.unique(cells, return_inverse=True)
            table = Table(len(keys), names)
        figures.deposit(table, cells)
        figures.deposit_policies(table, cells[figures.shared])
        if table is not self.table:
            self.lists.append(pl.DataFrame({"cell": keys} | table.sums))

    def filled(self) -> list[pl.DataFrame]:
        """Frames that add up to the table."""
        return [self.table.filled()] if self.table else self.lists


def cross(
    plan: Plan, layout: Layout, keyings: Sequence[JointKeys], batches: Iterator[CompactBatch]
) -> list[list[pl.DataFrame]]:
    """For each keying, the sums of some batches."""
    sums = [JointSums(plan, layout, keying) for keying in keyings]
    features = {axis.feature for keying in keyings for axis in keying.axes}
    for batch in batches:
        bands = {at: layout.bands[at].assign(batch.features[at], Counter()) for at in features}
        for own in sums:
            scored = batch.models[own.keying.position]
            rows = PolicyRows(scored, (), picked(batch.policy, scored.take), None, None)
            own.add(rows, {at: band[scored.take] for at, band in bands.items()})
    return [own.filled() for own in sums]


def exchanged(plan: Plan, layout: Layout, keying: JointKeys, old: PolicyRows, new: PolicyRows) -> list[pl.DataFrame]:
    """What to add to the sums so as to take some rows out and put others in."""
    out, back = JointSums(plan, layout, keying), JointSums(plan, layout, keying)
    out.add(old, old.bands)
    back.add(new, new.bands)
    return [*(own.with_columns(-pl.exclude("cell")) for own in out.filled()), *back.filled()]


def joint_cells(parts: Sequence[pl.DataFrame], layout: Layout, keying: JointKeys) -> dict[int, JointCells]:
    """By slot."""
    table, scales = added(parts).filter(pl.col("rows") > 0), layout.models[keying.position].scales
    blocks, keys = np.divmod(table["cell"].to_numpy(), keying.width)
    codes = np.zeros((len(keying.axes), len(keys)), np.uint8)
    for at in reversed(range(len(keying.axes))):
        keys, codes[at] = np.divmod(keys, keying.axes[at].width)
    # A sliver of exposure at a tiny rate can round to nothing, and a rate must stay above zero.
    table = table.with_columns(pl.col("weight", "expected").clip(1))
    sums = {name: table[name].to_numpy() / scales[name] for name in table.columns if name != "cell"}
    cells = BandCells(**{"spread": sums["expected"], "rival": sums["expected"]} | sums)
    starts, log_rate = np.searchsorted(blocks, np.arange(len(layout.slots) + 1)), np.log(cells.rate)
    spans = {slot: slice(*starts[block : block + 2]) for block, slot in enumerate(layout.slots)}
    return {slot: JointCells(keying.axes, codes[:, at], cells[at], log_rate[at]) for slot, at in spans.items()}
