"""One model's periods, each developed to what should have been reported, and the reference they are set against."""

from collections.abc import Mapping
from dataclasses import replace
from math import hypot

from reportgen.assessment.changes import as_reference_for_successor
from reportgen.assessment.setting import pooled_period, setting_of
from reportgen.book.cells.summing import Book
from reportgen.checks.comparison import Comparison, PeriodData, UnadjustedClaims
from reportgen.checks.odd_periods import odd_periods
from reportgen.checks.pooling import joined_periods
from reportgen.common.errors import InputError
from reportgen.spec import MonitoringSpec
from reportgen.stats.prices.prediction_index import MixModel, prediction_index
from reportgen.stats.reserving.completeness import Completeness
from reportgen.stats.reserving.speeds import Speeds
from reportgen.stats.sample import Sample


class ModelPeriods:
    """Makes the `Comparison` that the checks are given for each of a model's periods.

    Every mapping here is by the period's index on the timeline. `samples` are the claims as they stand or adjusted for
    large losses, and `level_error` is the relative error that such an adjustment leaves in every A/E.
    """

    def __init__(
        self, spec: MonitoringSpec, book: Book, model_index: int, samples: Mapping[int, Sample], level_error: float
    ) -> None:
        self.model_book, self.timeline = book.models[model_index], book.timeline
        self.setting = replace(setting_of(spec, book, model_index), grain=book.timeline.grain)
        self.maturities = self.model_book.maturities
        self.predecessors = self.model_book.changes.predecessor_periods
        """The periods that an earlier model scored."""
        self.testable = [
            period_index
            for period_index, maturity in self.maturities.items()
            if period_index >= self.timeline.reference.stop
            and maturity.reported
            and period_index not in self.predecessors
        ]
        """The periods after the reference whose claims can be judged, oldest first."""
        self._events = [event for event in spec.events if event.is_of(self.setting.model.id)]
        self._level_error = level_error
        self._samples = {index: samples.get(index) or Sample.empty(book.factors) for index in self.maturities}
        self._mix_model = MixModel.of([sample.prices for _, sample in sorted(self._samples.items()) if sample.prices])
        usual = self._reference_without_events()
        self._set_reference(usual)
        self.odd_periods = odd_periods(self.comparison(self.testable[-1])) if self.testable else []
        if odd := {label for run in self.odd_periods for label in run.periods}:
            self._set_reference([index for index in usual if self.timeline.labels[index] not in odd])

    def comparison(self, period_index: int) -> Comparison:
        """Return the period beside the reference, with what was known before it."""
        earlier = [
            self.developed[index] for index in self.testable if index < period_index and self._samples[index].weight
        ]
        # An earlier period is judged as a pack would have judged it, with as many immature periods after it as now.
        judged = self.model_book.judged
        lag = self.timeline.current - (period_index if judged is None else judged)
        later = [
            period
            for index, period in self.developed.items()
            if period_index < index <= period_index + lag and period.sample.weight
        ]
        return Comparison(
            self.reference,
            self.developed[period_index],
            earlier=earlier,
            reference_periods=self._reference_periods,
            later=later,
            is_new_model=self._is_new_model,
        )

    def mix_comparison(self, period_index: int) -> Comparison:
        """Return the period beside the reference with neither developed, since the mix needs no claims."""
        is_new_model = self._is_new_model and period_index not in self.predecessors
        return Comparison(
            self._undeveloped_reference,
            self._undeveloped(period_index),
            reference_periods=self._undeveloped_reference_periods,
            is_new_model=is_new_model,
        )

    def _undeveloped(self, period_index: int) -> PeriodData:
        return replace(self.developed[period_index], sample=self._samples[period_index])

    def judged_comparison(self) -> Comparison:
        """Return the comparison that every check is run on. Its current period is empty if none can be judged yet."""
        judged, mix, unseen = self.model_book.judged, self.mix_comparison(self.timeline.current), self._unseen()
        if judged is None:
            return Comparison(
                self.reference,
                pooled_period(self.setting, "", []),
                mix=mix,
                unseen=unseen,
                reference_periods=self._reference_periods,
                is_new_model=self._is_new_model,
            )
        as_they_stand = {
            index: sample.scaled(self.maturities[index].reported or 1.0, self.setting.model.power)
            for index, sample in self.model_book.samples.items()
        }
        unadjusted = UnadjustedClaims(as_they_stand, self.model_book.large_loss_summary, judged)
        return replace(self.comparison(judged), mix=mix, unseen=unseen, unadjusted=unadjusted)

    def clear_caches(self) -> None:
        """Free what the checks have cached. Some of it refers back to the periods, and would outlive them."""
        for period in self.developed.values():
            period.cache.clear()

    def _reference_without_events(self) -> list[int]:
        """Return the reference's periods that have rows and no named event."""
        filled = [
            index for index, sample in self._samples.items() if index in self.timeline.reference and sample.weight
        ]
        usual = [index for index in filled if not self._event(index)]
        if filled and not usual:
            raise InputError(
                f"Every period of the reference is a named event ({self._event(filled[0])}), so nothing is left to "
                f"compare '{self.setting.model.id}' with. Widen or move periods.reference."
            )
        return usual

    def _set_reference(self, period_indexes: list[int]) -> None:
        """Make these periods the reference, unless there is a baseline, and measure every period against it."""
        baseline = self.model_book.baseline
        samples = [baseline] if baseline else [self._samples[index] for index in period_indexes]
        self._undeveloped_reference = pooled_period(self.setting, "reference", samples)
        self.developed = {index: self._developed(index) for index in self._samples}
        self.reference = self._undeveloped_reference
        if period_indexes and not baseline:
            self.reference = joined_periods([self.developed[index] for index in period_indexes], "reference")
        self._undeveloped_reference_periods = [] if baseline else list(map(self._undeveloped, period_indexes))
        self._is_new_model = not self.predecessors.isdisjoint(period_indexes)
        self._reference_periods = as_reference_for_successor(self.developed, period_indexes, self.predecessors)

    def _event(self, period_index: int) -> str | None:
        """Return the names of the events that struck the period, if any did."""
        timeline = self.timeline
        names = (
            event.name
            for event in self._events
            if timeline.periods[period_index] in event.period.indices(timeline.grain, timeline.year_starts)
        )
        return ", ".join(names) or None

    def _developed(self, period_index: int) -> PeriodData:
        """Return the period with its expected claims scaled to the share that should have been reported."""
        sample, maturity, power = self._samples[period_index], self.maturities[period_index], self.setting.model.power
        speeds, reported = self.model_book.speeds.get(period_index, Speeds()), maturity.reported or 1.0
        reference = self._undeveloped_reference.sample
        return PeriodData(
            setting=self.setting,
            label=self.timeline.labels[period_index],
            sample=speeds.applied_to(sample, power).scaled(reported, power),
            level_error=hypot(maturity.error, self._level_error),
            period_number=self.timeline.periods[period_index],
            event=self._event(period_index),
            scale=reported,
            prediction_index=prediction_index(sample, reference, self._mix_model, self.setting.loss),
            completeness=Completeness(
                reported, maturity.tail_error, maturity.is_assumed, speeds.band_doubt, speeds.rank_doubt
            ),
        )

    def _unseen(self) -> list[PeriodData]:
        """Return the mature periods that neither the model nor its challenger was fitted on."""
        mature = [index for index, maturity in self.maturities.items() if maturity.is_mature]
        fitted_to, first = self.setting.model.challenger_fitted_to, self.timeline.reference.stop
        if fitted_to:
            first = self.timeline.period_index_after(fitted_to)
        elif not first:
            # A baseline from a random split does not say which periods the models have seen.
            first = max(mature, default=0)
        first = max(first, max(self.predecessors, default=-1) + 1)
        return [self.developed[index] for index in mature if index >= first]
