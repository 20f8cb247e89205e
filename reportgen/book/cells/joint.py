"""The third pass, which sums rows by the bands of several features at once, for the search for causes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from reportgen.book.cells.bands import row_bands
from reportgen.book.cells.factors import SummedFeatures
from reportgen.book.cells.layout import ModelLayout
from reportgen.book.cells.reading import as_cells
from reportgen.book.cells.samples import Samples
from reportgen.book.cells.shortlist import shortlist
from reportgen.book.extract.distinct import Positions
from reportgen.book.screen.batch import Batch
from reportgen.book.screen.measures import loss_of
from reportgen.book.sums import Key, Rows, Sums, SumTable
from reportgen.stats.cells import BandCells
from reportgen.stats.privacy.withholding import Pooling
from reportgen.stats.sample import Sample
from reportgen.stats.segments.joint import Axis, JointCells


@dataclass(frozen=True)
class JointTable:
    """One model's table, keyed by period and then by a code on each axis. An axis is a feature's bands, or groups."""

    layout: ModelLayout
    axes: Sequence[Axis]
    table: SumTable

    @classmethod
    def declare(
        cls, layout: ModelLayout, samples: Samples, baseline: Sample | None, features: SummedFeatures, row_count: int
    ) -> "JointTable | None":
        """Choose the axes from the model's one-way cells. If there is nothing to compare, return None."""
        book, judged, timeline = layout.book, layout.judged, layout.book.plan.timeline
        if timeline.is_sampled or judged is None or judged < timeline.reference.stop:
            return None
        most_rows: float = row_count
        if layout.model.measure.is_per_claim:
            most_rows = min(row_count, sum(sample.claims for sample in samples.values()))
        since_reference, period_count = range(timeline.reference.stop, judged + 1), len(book.used_periods)
        loss = loss_of(layout.model)
        axes = shortlist(
            samples, baseline, features.factors, book.bands, since_reference, most_rows, period_count, loss
        )
        if not axes:
            return None
        keys = []
        for axis in axes:
            folding, alias = features.foldings[axis.feature], book.plan.features[axis.feature]
            codes = np.full(len(folding), axis.width - 1, np.uint8)
            for code, group in enumerate(axis.groups):
                codes[list(group)] = code
            # Small bands are pooled as in the feature's own table, or that less a segment would leave a policy or two.
            pooled = codes[Pooling.of(samples[judged].bands[axis.feature].rows).target[folding]]
            keys.append(Key(alias, axis.width, code=partial(_axis_codes, alias, codes[folding], judged, pooled)))
        return cls(layout, axes, SumTable([book.period_key, *keys], layout.measures.of_bands()))

    def with_cells(self, samples: Samples, sums: Sums) -> Samples:
        """Return the samples, each with its own period's joint cells."""
        with_joint = {}
        for period_index, sample in samples.items():
            columns = sums.within(period_index)
            cells, codes = as_cells(BandCells, columns), [columns[key.name] for key in self.table.keys[1:]]
            joint = JointCells(self.axes, np.array(codes, np.uint8), cells, np.log(cells.rate))
            with_joint[period_index] = replace(sample, joint=joint)
        return with_joint


def _axis_codes(alias: str, usual: Positions, judged: int, when_judged: Positions, rows: Rows) -> Positions:
    """Return each row's code on an axis, given the code of each band in the period judged and in the others."""
    bands = rows[alias]
    if (usual == when_judged).all():
        return usual.take(bands)
    return np.where(rows["period_index"] == judged, when_judged.take(bands), usual.take(bands))


class JointSums:
    """The sums of some models' joint tables."""

    def __init__(self, joints: Sequence[JointTable]) -> None:
        self.joints = joints
        self.by_model = {joint.layout.model_index: Sums(joint.table) for joint in joints}

    def add(self, batches: Iterator[Batch]) -> Self:
        """Add some batches, and return these sums. Several threads may do so at once."""
        book = self.joints[0].layout.book
        features = {axis.feature for joint in self.joints for axis in joint.axes}
        for batch in batches:
            bands = {book.plan.features[i]: row_bands(book.bands[i], batch.features[i]) for i in features}
            for model_index, sums in self.by_model.items():
                sums.add(Rows(batch.with_book_columns(batch.models[model_index], bands)))
        return self

    def contents(self) -> dict[int, Sums]:
        """Return what has been added, without the layouts, for a Spark task to send back."""
        return self.by_model

    def merge(self, other: dict[int, Sums]) -> None:
        """Add a Spark task's contents."""
        for model_index, sums in self.by_model.items():
            sums.merge(other[model_index])
