"""One model's samples in their two views: as its claims stand, and adjusted for large losses."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from reportgen.book.cells.influence import joined_candidates
from reportgen.book.cells.joint import JointTable
from reportgen.book.cells.large_losses import adjusted_for_large_losses
from reportgen.book.cells.samples import Samples, read_samples
from reportgen.book.cells.second_pass import ModelSums, observed
from reportgen.book.sums import Rows, Sums
from reportgen.stats.cells import Ints
from reportgen.stats.prices.implementation import PriceGaps
from reportgen.stats.sample import LargeLossSummary, Sample


@dataclass(frozen=True)
class ModelCells:
    """The two views are one and the same where the model has no large loss and no outlying policy."""

    as_they_stand: Samples
    adjusted: Samples
    price_gaps: PriceGaps | None
    summary: LargeLossSummary = field(default_factory=LargeLossSummary)
    replacement: tuple[pl.DataFrame, pl.DataFrame] | None = None
    """The rows that the adjustment takes out, and those that it puts in."""

    @classmethod
    def read(cls, sums: ModelSums, foldings: Sequence[Ints]) -> "ModelCells":
        """Read the model's tables, and again with its influential rows replaced if that changes anything."""
        layout, tables = sums.layout, sums.tables
        kept = pl.concat(sums.observed_rows) if sums.observed_rows else None
        samples = read_samples(tables, layout, foldings, kept)
        price_gaps = tables.price_gaps.read(layout) if tables.price_gaps else None
        if not sums.influential_rows:
            return cls(samples, samples, price_gaps)
        old = joined_candidates(sums.influential_rows)
        new, summary = adjusted_for_large_losses(old, samples, layout.influence)
        if not (summary.outliers or any(summary.large_losses.values())):
            return cls(samples, samples, price_gaps, summary)
        if kept is not None:
            kept = pl.concat([_without(kept, observed(old, layout)), observed(new, layout)])
        adjusted = read_samples(tables.with_rows_replaced(layout, old, new), layout, foldings, kept)
        samples = {key: _with_adjusted_premiums(sample, adjusted.get(key)) for key, sample in samples.items()}
        return cls(samples, adjusted, price_gaps, summary, (old, new))

    def with_joint_cells(self, joint: JointTable, sums: Sums) -> "ModelCells":
        """Return both views with their joint cells."""
        as_they_stand = adjusted = joint.with_cells(self.as_they_stand, sums)
        if self.replacement:
            (old, new), replaced = self.replacement, Sums(joint.table)
            replaced.merge(sums)
            replaced.add(Rows(old), sign=-1)
            replaced.add(Rows(new))
            adjusted = joint.with_cells(self.adjusted, replaced)
        return replace(self, as_they_stand=as_they_stand, adjusted=adjusted)


def _without(rows: pl.DataFrame, taken: pl.DataFrame) -> pl.DataFrame:
    """Return the rows less one for each that is `taken`, though several may be alike."""
    ours, theirs = (part.with_columns(copy=pl.int_range(pl.len()).over(rows.columns)) for part in (rows, taken))
    return ours.join(theirs, on=ours.columns, how="anti").drop("copy")


def _with_adjusted_premiums(whole: Sample, adjusted: Sample | None) -> Sample:
    """Give customer groups their adjusted loss ratios, since one large loss would show its claimant's group."""
    if not (whole.customers and adjusted and adjusted.customers):
        return whole
    pairs = zip(whole.customers.groups, adjusted.customers.groups, strict=True)
    groups = [
        replace(group, premiums=other.premiums if other.labels == group.labels else None) for group, other in pairs
    ]
    return replace(whole, customers=replace(whole.customers, groups=groups))
