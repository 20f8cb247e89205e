"""Attritional cost and large losses, each against what the model allows for it."""

from collections.abc import Mapping

from scipy.special import bdtrc

from reportgen.results.checks import Cost, LargeLosses
from reportgen.spec.thresholds import Thresholds
from reportgen.stats.sample import Sample, Swings


def check_large_losses(
    samples: Mapping[int, Sample], swings: Swings, slot: int | None, limits: Thresholds
) -> LargeLosses | None:
    """`samples` are of the claims as they stand, with expected claims scaled to the share reported."""
    if slot is None or slot not in samples or swings.threshold is None:
        return None
    sample, count, excess = samples[slot], swings.large_losses[slot], swings.excess[slot]
    before = sum(swings.large_losses.get(own, 0) for own in swings.basis)
    if not (count or before):
        return None
    size = sample.expected / sum(samples[own].expected for own in swings.basis if own in samples)
    usual = min(before * size * swings.usual_excess, sample.expected / 2)
    return LargeLosses(
        threshold=swings.threshold,
        usual=swings.threshold + swings.usual_excess,
        attritional=Cost(actual=sample.actual - excess, expected=sample.expected - usual),
        excess=Cost(actual=excess, expected=usual),
        number=Cost(actual=count, expected=before * size),
        p_value=bdtrc(count - 1, count + before, size / (1 + size)) if count else 1.0,
        is_heavy=excess - usual > limits.ae_green * sample.expected,
    )


def level_error(samples: Mapping[int, Sample], swings: Swings) -> float:
    """The relative error that the usual size of a large loss leaves in a steadied A/E."""
    expected = sum(samples[slot].expected for slot in swings.basis if slot in samples)
    return swings.excess_error * sum(swings.large_losses.get(slot, 0) for slot in swings.basis) / (expected or 1)
