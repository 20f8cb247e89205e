"""The first pass: the survey, the histograms that will fix the bands, and the batches kept for the second."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from reportgen.book.cells.batches import BatchCache, CompactBatch
from reportgen.book.cells.group_layout import GroupSurvey
from reportgen.book.cells.histogram import Histogram, add_reference
from reportgen.book.prepare.preparer import Preparer
from reportgen.book.quality.survey import Survey


@dataclass(frozen=True)
class FirstPass:
    survey: Survey
    histograms: list[Histogram]
    """One for each feature."""
    groups: GroupSurvey

    @classmethod
    def over(cls, prepare: Preparer, cache: BatchCache | None, batches: Iterator[pl.DataFrame]) -> "FirstPass":
        plan = prepare.plan
        survey, histograms = Survey.empty(plan), [Histogram() for _ in plan.features]
        groups = GroupSurvey.empty(plan)
        for batch in batches:
            rows, scored = survey.add(prepare(batch), plan)
            compact = CompactBatch.of(rows, scored, plan)
            add_reference(histograms, rows, compact, plan)
            groups.add(rows, compact, plan)
            if cache:
                cache.put(compact)
        return cls(survey, histograms, groups)

    def merge(self, other: "FirstPass") -> "FirstPass":
        self.survey.merge(other.survey)
        self.groups.merge(other.groups)
        for ours, theirs in zip(self.histograms, other.histograms, strict=True):
            ours.merge(theirs)
        return self
