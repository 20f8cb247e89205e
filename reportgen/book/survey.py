"""The first pass: what the book holds, and all that must be known before it can be reduced."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from reportgen.book.clues import Clues
from reportgen.book.condensed import Condensed
from reportgen.book.exact import accumulate
from reportgen.book.extract.dates import month_of
from reportgen.book.extract.distinct import is_constant, numbered
from reportgen.book.histogram import Histogram, add_reference
from reportgen.book.model_survey import ModelSurvey, rows_by_slot
from reportgen.book.plan import Plan
from reportgen.book.prepare import Prepared, Preparer
from reportgen.book.refusal import EXAMPLES, examples_by_slot
from reportgen.book.screen import Mask, Usable, score, screen
from reportgen.book.shelf import Shelf
from reportgen.book.tally import Tally
from reportgen.book.timeline import UNKNOWN
from reportgen.stats.cells import Ints


@dataclass
class Survey:
    models: list[ModelSurvey]
    histograms: list[Histogram]
    signs: Ints
    """For each claim in the claims file, the rows that it matches, less the reversals."""
    matches: Ints
    claim_slots: Ints
    tally: Tally = field(default_factory=Tally)
    counts: Counter[str] = field(default_factory=Counter)
    by_slot: Counter[tuple[str, int]] = field(default_factory=Counter)
    examples: dict[tuple[str, int], list[int]] = field(default_factory=dict)
    longest_exposure: dict[int, float] = field(default_factory=dict)
    largest_policy: int = 1
    months: set[int] = field(default_factory=set)
    samples: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, prepare: Preparer, shelf: Shelf | None, batches: Iterator[pl.DataFrame]) -> "Survey":
        plan = prepare.plan
        signs, matches = np.zeros((2, prepare.claims.table.height if prepare.claims else 0), np.int64)
        models = [ModelSurvey(Clues(plan.timeline.size), Clues(plan.timeline.size)) for _ in plan.spec.models]
        survey = cls(models, [Histogram() for _ in plan.features], signs, matches, np.full_like(signs, UNKNOWN))
        for batch in batches:
            condensed = survey.add(prepare(batch), plan)
            if shelf:
                shelf.put(condensed)
        return survey

    def add(self, prepared: Prepared, plan: Plan) -> Condensed:
        rows, others = screen(prepared.rows, plan)
        self._add_counts(prepared, rows, plan)
        self.tally.add_used(rows)
        for reason, part in others:
            self.tally.add_set_aside(reason, part)
        scored = [score(rows, plan, position) for position in range(len(self.models))]
        for position, (model, survey) in enumerate(zip(plan.spec.models, self.models, strict=True)):
            survey.add(rows, scored[position], model, position)
        self._add_clues(prepared, rows, plan)
        condensed = Condensed.of(rows, scored, plan)
        add_reference(self.histograms, rows, condensed, plan)
        return condensed

    def _add_counts(self, prepared: Prepared, rows: Usable, plan: Plan) -> None:
        every = prepared.rows
        self.counts.update(
            read=prepared.read,
            added=prepared.after_splitting - prepared.read,
            netted=prepared.after_splitting - every.height,
            reversals=int(prepared.has_reversals),
        )
        if not plan.spec.data.claims:
            claims = rows.frame["count" if "count" in rows.frame else "amount"]
            self.counts.update(blank_counts=claims.null_count(), zero_counts=int((claims == 0).any()))
        if prepared.matches is not None:
            entries = prepared.matches["entry"].to_numpy()
            np.add.at(self.signs, entries, prepared.matches["sign"].to_numpy().astype(np.int64))
            np.add.at(self.matches, entries, 1)
            np.maximum.at(self.claim_slots, entries, prepared.matches["slot"].to_numpy())
        if rows.policy is not None:
            self.largest_policy = max(self.largest_policy, int(np.bincount(rows.policy + 1)[1:].max()))
        if "month" in every:
            months = every["month"]
            self.months.update([months[0]] if is_constant(months) else months.unique().drop_nulls())
        if "sample" in every:
            self.samples.update(numbered(every, "sample")[0].drop_nulls().sort().head(20))

    def _add_clues(self, prepared: Prepared, rows: Usable, plan: Plan) -> None:
        """Counts for the safeguards in mistakes.py."""
        longest = np.zeros(rows.slot.max(initial=0) + 1)
        accumulate(np.maximum, longest, rows.slot, rows.exposure)
        self._lengthen(dict(enumerate(longest.tolist())))
        if "term" in rows.frame and "month" in rows.frame and not plan.splits_cover:
            begun, listed = (plan.timeline.index_of(month) for month in (month_of(pl.col("start")), pl.col("month")))
            self._note("early_cover", rows.frame.filter(begun < listed))
        if prepared.repeats is not None:
            self._note("claim_rows", prepared.repeats)
            self._note("repeats", prepared.repeats.filter("repeat"))
        if "count" in rows.claims and prepared.matches is None:
            count, exposure = (rows.claims[name].to_numpy() for name in ("count", "exposure"))
            telling = (count > 0) & ((exposure < 0.9) | (np.abs(count - count.round()) > 1e-6))
            self.by_slot.update(
                {("telling_counts", s): n for s, n in rows_by_slot(rows.slot[rows.hit][telling]).items()}
            )
            claims = count * exposure
            like_rates = telling & (claims > 0.9) & (np.abs(claims - claims.round()) < 0.03)
            if like_rates.any():
                self._note("counts_like_rates", rows.claims, like_rates)

    def _note(self, name: str, rows: pl.DataFrame, which: Mask | slice = slice(None)) -> None:
        for slot, count, places in examples_by_slot(*(rows[own].to_numpy()[which] for own in ("slot", "place"))):
            self.by_slot[name, slot] += count
            self._remember((name, slot), places)

    def _remember(self, key: tuple[str, int], places: list[int]) -> None:
        self.examples[key] = sorted(self.examples.get(key, []) + places)[:EXAMPLES]

    def _lengthen(self, longest: dict[int, float]) -> None:
        self.longest_exposure |= {slot: max(v, self.longest_exposure.get(slot, 0)) for slot, v in longest.items()}

    def merge(self, other: "Survey") -> "Survey":
        for ours, theirs in zip([*self.models, *self.histograms], [*other.models, *other.histograms], strict=True):
            ours.merge(theirs)  # type: ignore[attr-defined]
        self.signs += other.signs
        self.matches += other.matches
        self.claim_slots = np.maximum(self.claim_slots, other.claim_slots)
        self.tally.merge(other.tally)
        self.counts.update(other.counts)
        self.by_slot.update(other.by_slot)
        for key, places in other.examples.items():
            self._remember(key, places)
        self._lengthen(other.longest_exposure)
        self.largest_policy = max(self.largest_policy, other.largest_policy)
        self.months |= other.months
        self.samples |= other.samples
        return self
