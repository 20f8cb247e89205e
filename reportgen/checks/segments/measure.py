"""The search for segments that have moved, and for those that were always off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np
from scipy.special import ndtri

from reportgen.checks.base import Effect
from reportgen.checks.comparison import Comparison, PeriodData, accounts_of
from reportgen.checks.outcome import quiet_status
from reportgen.checks.run_names import joined_range
from reportgen.checks.segments.result import Segment, Segments
from reportgen.common.estimates import Estimate
from reportgen.stats.cells import FEWEST_ROWS, HALF_A_CLAIM, TIE_PLACES, BandCells, Floats, divide
from reportgen.stats.inference import Z95, detectable, holm, two_sided
from reportgen.stats.level.account_effects import relativity_variance
from reportgen.stats.level.actual_to_expected import MOST_LOG_STRETCH, Noise
from reportgen.stats.privacy.withholding import SMALL_BANDS, WITH_OTHERS, Pooling
from reportgen.stats.reserving.completeness import WORST_CASE, Completeness
from reportgen.stats.sample import Factor, summed
from reportgen.stats.scores.gini import segment_effect
from reportgen.stats.segments.contrasts import Members, Split, effective_claims, reference_relativity
from reportgen.stats.segments.joint import Flags
from reportgen.stats.segments.mending import is_mended
from reportgen.stats.segments.standardising import at_todays_mix

LARGEST_RUN = 0.6
"""Neighbouring bands form a segment up to this share of expected claims."""
TYPICAL_SHARE = 1 / 8
"""The smallest detectable change is given for a segment with this share of the book."""
SMALLEST_STANDING_EXCESS = 0.01
"""The share of all expected claims from which a segment that was always off is reported."""
LESSER_GAP = 0.5
"""A standing bias must come to this share of the limit in both periods, as well as to the limit on average."""
MOST_NAMED_BANDS = 4
NEAR_THE_PEAK = 0.8
"""A candidate with this share of the feature's largest z-score may be the one to name."""
SMALLEST_REST = 0.05
"""Two segments of one feature must leave this share of expected claims to be set against."""
_NODES = np.array([-np.sqrt(3), 0, np.sqrt(3)]), np.array([1, 4, 1]) / 6
"""Three-point quadrature for a normal spread of ln m within a band."""


@dataclass(frozen=True)
class _Feature:
    """One feature's bands, now and in the reference, and the segments that can be made of them."""

    comparison: Comparison
    feature_index: int
    swing: float
    """The relative standard error that the level of any part of the book has, beyond sampling."""

    @property
    def factor(self) -> Factor:
        return self.comparison.setting.factors[self.feature_index]

    @cached_property
    def pooling(self) -> Pooling:
        """The pooling of the feature's table.

        With any other, a segment less its bands there could leave a policy or two.
        """
        return Pooling.of(self.comparison.current.sample.bands[self.feature_index].rows)

    @cached_property
    def now(self) -> BandCells:
        return self.pooling.pooled(self.comparison.current.sample.bands[self.feature_index])

    @cached_property
    def then(self) -> BandCells:
        """The reference's cells at today's mix, so that a segment has changed only if its bands have."""
        return at_todays_mix(self.reference, self.now)

    @cached_property
    def reference(self) -> BandCells:
        then, now = (
            period.sample.bands[self.feature_index] for period in (self.comparison.reference, self.comparison.current)
        )
        return self.pooling.pooled_reference(then, now)

    @cached_property
    def both(self) -> BandCells:
        return summed([self.now, self.reference])

    @cached_property
    def candidates(self) -> Members:
        """Each band and, where the bands are in order, each run of neighbours."""
        bands, shares = np.arange(len(self.now)), self.now.expected / self.now.expected.sum()
        ordered = np.flatnonzero(((self.now.rows > 0) & (self.pooling.is_small == 0))[: self.factor.ordered]).tolist()
        run_shares = np.triu(np.tile(shares, (len(bands), 1))).cumsum(axis=1).tolist()
        runs = [(low, high) for low, high in combinations(ordered, 2) if run_shares[low][high] <= LARGEST_RUN]
        firsts, lasts = np.array([(band, band) for band in bands.tolist()] + runs).T[..., None]
        members = (bands >= firsts) & (bands <= lasts)
        inside, outside = ((mask * self.now.rows).sum(axis=1) for mask in (members, ~members))
        return members[np.minimum(inside, outside) >= FEWEST_ROWS]

    def split(self, cells: BandCells, members: Members, without: Members | None = None) -> Split:
        """Return each segment beside the rest of the book, less any bands that are already accounted for."""
        return Split.of(cells, members) if without is None else Split.of(cells[~without], members[:, ~without])

    def described(self, members: Members, z: float, p_value: float) -> Segment:
        """Return the figures of the segment that has these bands."""
        comparison, noise, limits = self.comparison, self.comparison.noise, self.comparison.limits
        now = Split.of(self.now, members[None])
        before = float(reference_relativity(Split.of(self.then, members[None]), noise)[0][0])
        rest = max(float(now.outside.ratio[0]), HALF_A_CLAIM / max(float(effective_claims(now.outside, noise)[0]), 1))
        relativity, excess = float(now.inside.ratio[0]) / rest, float(now.excess[0])
        lower, upper = noise.interval(now.inside)
        rest_variance = noise.variance(now.outside)[0] + (self.swing * now.outside.expected[0]) ** 2
        rest_p_value = two_sided((now.outside.actual - now.outside.expected)[0] / np.sqrt(rest_variance))
        change, excess_share = relativity / before - 1, excess / comparison.current.sample.expected
        share = float(now.inside.weight[0]) / comparison.current.sample.weight
        # Low risks have few claims to be wrong about, so their number counts as well as their cost.
        impact = max(abs(excess_share), share * min(abs(change), abs(relativity - 1), 1))
        return Segment(
            feature=self.factor.name,
            label=self.factor.label,
            bands=self._name(members),
            band_numbers=np.flatnonzero(members).tolist(),
            rated=self.factor.rated,
            is_protected=self.factor.is_protected,
            direction="under" if excess > 0 else "over",
            share=share,
            ae=Estimate(value=now.inside.ratio[0], lower=lower[0], upper=upper[0]),
            rest_ae=now.outside.ratio[0],
            relativity=relativity,
            reference_relativity=before,
            change=change,
            z=z,
            p_value=p_value,
            excess=Estimate.around(excess, Z95 * now.excess_error(noise)[0]),
            excess_share=excess_share,
            impact=impact,
            is_material=abs(change) > limits.segment_change and impact > limits.segment_excess,
            rest_is_sound=abs(now.outside.ratio[0] - 1) <= limits.ae_green
            or rest_p_value >= comparison.setting.alpha("level"),
            gini_effect=self._gini_effect(
                members, float(now.inside.actual[0] - now.inside.expected[0] * rest * before)
            ),
        )

    def _gini_effect(self, members: Members, new_claims: float) -> float:
        sample = self.comparison.current.sample
        if not sample.log_rates:
            return 0.0
        mean, variance = sample.log_rates[self.feature_index][:, members]
        shares = self.now.expected[members] / self.now.expected[members].sum()
        log_rates = mean[:, None] + np.sqrt(variance)[:, None] * _NODES[0]
        excess = (new_claims * shares[:, None] * _NODES[1]).ravel()
        return segment_effect(sample.rates, log_rates.ravel(), excess, self.comparison.setting.ranker)

    def _name(self, members: Members) -> str:
        bands = np.flatnonzero(members)
        named = bands[self.pooling.is_small[bands] == 0]
        if not len(named):
            return SMALL_BANDS
        labels = [self.factor.bands[band] for band in named]
        others = WITH_OTHERS if self.pooling.is_mixed[bands].any() else ""
        if len(named) > 1 and named[-1] < self.factor.ordered and members[named[0] : named[-1]].all():
            return joined_range(labels[0], labels[-1]) + others
        more = len(labels) - MOST_NAMED_BANDS
        return ", ".join(labels[:MOST_NAMED_BANDS]) + (f" and {more} more" if more > 0 else others)


ZScores = Callable[[Sequence[tuple[_Feature, Members]], Noise, Members | None], Floats]
"""A function that gives the z-scores of some features' segments, end to end, with any bands left out."""


def _account_variance(
    parts: Sequence[tuple[_Feature, Members]], now: Sequence[PeriodData], then: Sequence[PeriodData] = ()
) -> Floats:
    """Return what accounts add to the variance of each segment's log relativity, or of its change since `then`."""
    accounts = accounts_of(now), accounts_of(then)
    return np.concatenate(
        [relativity_variance(*accounts, [(feature.feature_index, members)]) for feature, members in parts]
    )


def _typical_account_error(candidates: Sequence[tuple[_Feature, Members]], comparison: Comparison) -> float:
    """Return the error that accounts add to the change of a segment of `TYPICAL_SHARE`, on average."""
    if not comparison.current.sample.by_account:
        return 0.0
    expected = np.concatenate([(members * feature.now.expected).sum(axis=1) for feature, members in candidates])
    shares = expected / comparison.current.sample.expected
    scaled = _account_variance(candidates, [comparison.current], [comparison.reference]) * shares * (1 - shares)
    return float(np.sqrt(scaled.mean() / (TYPICAL_SHARE * (1 - TYPICAL_SHARE))))


def _now_and_then(parts: Sequence[tuple[_Feature, Members]], without: Members | None = None) -> tuple[Split, Split]:
    return (
        Split.joined([feature.split(feature.now, members, without) for feature, members in parts]),
        Split.joined([feature.split(feature.then, members, without) for feature, members in parts]),
    )


def _change_z(parts: Sequence[tuple[_Feature, Members]], noise: Noise, without: Members | None) -> Floats:
    return _z_since(*_now_and_then(parts, without), parts, noise)


def _z_since(now: Split, then: Split, parts: Sequence[tuple[_Feature, Members]], noise: Noise) -> Floats:
    comparison, (relativity, variance) = parts[0][0].comparison, reference_relativity(then, noise)
    variance = variance + _account_variance(parts, [comparison.current], [comparison.reference])
    return now.z_score(noise, relativity, variance, comparison.unreported)


def _bias_z(parts: Sequence[tuple[_Feature, Members]], noise: Noise, without: Members | None) -> Floats:
    periods = (parts[0][0].comparison.reference, parts[0][0].comparison.current)
    both = Completeness.pooled(
        [period.completeness for period in periods], [period.sample.expected for period in periods]
    )
    split = Split.joined([feature.split(feature.both, members, without) for feature, members in parts])
    return split.z_score(noise, 1.0, _account_variance(parts, periods), both.unreported())


def _has_mended(now: Split, then: Split, comparison: Comparison) -> Flags:
    """Return whether each segment has moved towards an A/E like the rest's."""
    before = reference_relativity(then, comparison.noise)[0]
    return is_mended(before, now.relativity, now.z_score(comparison.noise), comparison.limits.segment_change)


def check_segments(comparison: Comparison, swing: float = 0.0) -> Segments:
    """Run a score test of each candidate, with Holm's correction. `swing` is the relative error of the book's level."""
    period, alpha, limits = comparison.current, comparison.alpha("segments"), comparison.limits
    if not comparison.setting.factors or period.why_untestable:
        return Segments(
            status="untested", reason=period.why_untestable if comparison.setting.factors else "no_features"
        )
    if period.has_few_claims or comparison.reference.has_few_claims:
        return Segments(status="thin", reason="few_claims" if period.has_few_claims else "thin_reference")
    swing = float(np.hypot(swing, period.level_error))
    features = [_Feature(comparison, index, swing) for index in range(len(comparison.setting.factors))]
    candidates = [(feature, feature.candidates) for feature in features]
    if not (tests := sum(len(members) for _, members in candidates)):
        return Segments(status="untested", reason="no_values")

    # An error that has shrunk is no drift, so it can raise no alarm.
    now, then = _now_and_then(candidates)
    z, has_mended = _z_since(now, then, candidates, comparison.noise), _has_mended(now, then, comparison)
    z, towards_one = np.where(has_mended, 0, z), np.where(has_mended, z, 0)
    mended = _significant(features, towards_one, holm(two_sided(towards_one)), _change_z, alpha)
    mispricing_z = None
    if comparison.windows_tried > 1 and period.period_number is None:
        mispricing_z = now.z_score(comparison.noise, log_variance=_account_variance(candidates, [period]))
    p_values, bias_z = _adjusted(z, mispricing_z, alpha), _bias_z(candidates, comparison.noise, None)
    changes = _significant(features, z, p_values, _change_z, alpha)
    biases = _significant(features, bias_z, _adjusted(bias_z, None, alpha), _bias_z, alpha)

    peak = int(np.abs(z).round(TIE_PLACES).argmax())
    feature, members = next(islice(((feature, row) for feature, rows in candidates for row in rows), peak, None))
    strongest = feature.described(members, z[peak], p_values[peak])
    changed = [segment for segment, _ in changes]
    standing = [
        segment
        for segment, members in biases
        if _is_standing(segment, comparison)
        and not any(change.feature == segment.feature and (bands & members).any() for change, bands in changes)
    ]
    smallest, is_alarm = (
        _detectable(candidates, comparison, alpha / tests),
        any(segment.is_material for segment in changed),
    )
    flagged = sum(abs(segment.change) > limits.segment_change for segment in changed) + len(standing)
    notably_mended = (segment for segment, _ in mended if abs(segment.change) > limits.segment_change)
    return Segments(
        status="red" if is_alarm else "amber" if flagged else quiet_status(smallest, limits.detectable_segment),
        is_alarm=is_alarm,
        detectable=smallest,
        alpha=alpha,
        tests=tests,
        flagged=flagged,
        changed=sorted(changed, key=lambda segment: -abs(segment.excess.value)),
        mended=sorted(notably_mended, key=lambda segment: -abs(segment.z)),
        standing=sorted(standing, key=lambda segment: -abs(segment.excess.value)),
        largest_change=strongest.change,
        smallest_p_value=strongest.p_value,
    )


def _detectable(candidates: Sequence[tuple[_Feature, Members]], comparison: Comparison, alpha: float) -> float:
    """Return the smallest change in a segment of `TYPICAL_SHARE` that a test at `alpha` would usually find."""
    periods = comparison.current, comparison.reference
    counts = (float(effective_claims(period.sample.totals, comparison.noise)[0]) for period in periods)
    error = np.sqrt(sum(1 / count for count in counts) * (1 / TYPICAL_SHARE + 1 / (1 - TYPICAL_SHARE)))
    error = np.hypot(error, comparison.unreported / (1 - comparison.unreported) / WORST_CASE / (1 - TYPICAL_SHARE))
    error = np.hypot(error, _typical_account_error(candidates, comparison))
    return float(np.expm1(min(detectable(error, alpha, sides=2), MOST_LOG_STRETCH)))


def change_in(segment: Segment, comparison: Comparison) -> Effect | None:
    """Return a segment's change in one period, as a share of its change over the whole window."""
    feature_index = [factor.name for factor in comparison.setting.factors].index(segment.feature)
    bands = comparison.current.sample.bands[feature_index]
    split = Split.of(bands, np.isin(np.arange(len(bands)), segment.band_numbers)[None])
    usual = float(split.inside.expected[0] * split.outside.ratio[0]) * segment.reference_relativity
    if usual <= 0:
        return None
    error = float(split.excess_error(comparison.noise)[0]) / usual
    return Effect((float(split.inside.actual[0]) / usual - 1) / segment.change, error / abs(segment.change))


def _is_standing(segment: Segment, comparison: Comparison) -> bool:
    """Return whether a segment is off in the same direction in both periods, and by enough to matter in this one."""
    gaps, limit = np.array([segment.relativity, segment.reference_relativity]) - 1, comparison.limits.segment_change
    is_wide = np.abs(gaps).mean() > limit and np.abs(gaps).min() > LESSER_GAP * limit
    return bool(gaps.prod() > 0 and is_wide and abs(segment.excess_share) > SMALLEST_STANDING_EXCESS)


def _adjusted(z: Floats, errors: Floats | None, alpha: float) -> Floats:
    """Return Holm's p-values. `errors` are z-scores of whether each candidate is mispriced now, with no reference.

    A thin reference hides a change. So those that are proven to be mispriced need a correction only among
    themselves.
    """
    adjusted = holm(two_sided(z))
    if errors is not None and (chosen := ((proven := holm(two_sided(errors))) < alpha) & (errors * z > 0)).any():
        adjusted[chosen] = np.minimum(adjusted[chosen], np.maximum(proven[chosen], holm(two_sided(z[chosen]))))
    return adjusted


def _significant(
    features: Sequence[_Feature], z: Floats, p_values: Floats, score: ZScores, alpha: float
) -> list[tuple[Segment, Members]]:
    """Return the segments that pass Holm's correction, at most two for each feature."""
    ends, critical = (
        np.cumsum([len(feature.candidates) for feature in features])[:-1],
        -float(ndtri(alpha / 2 / len(z))),
    )
    segments = []
    for feature, feature_z, feature_p in zip(features, np.split(z, ends), np.split(p_values, ends), strict=True):
        if (passed := feature_p < alpha).any():
            segments += _best_of(
                feature, feature.candidates[passed], feature_z[passed], feature_p[passed], score, critical
            )
    return segments


def _blame(segment: Segment) -> tuple[bool, bool, bool, float, float, float]:
    """Rank a segment as the one to name.

    It scores as its complement does, so prefer the one whose rest is priced rightly. A run of bands ties with the
    union of the same bands, but has another p-value, so figures are rounded and the smaller p-value wins.
    """
    z, gap, rest = (round(abs(figure), TIE_PLACES) for figure in (segment.z, segment.ae.value - 1, segment.rest_ae - 1))
    return segment.rest_is_sound, gap > rest, segment.is_material, z, gap, -segment.p_value


def _best_of(
    feature: _Feature, members: Members, z: Floats, p_values: Floats, score: ZScores, critical: float
) -> list[tuple[Segment, Members]]:
    """Return the one of a feature's significant candidates to name, and any second that has moved the other way."""
    options, now = list(zip(members, z, p_values, strict=True)), feature.now

    def z_of(bands: Members, without: Members | None = None) -> float:
        return float(score([(feature, bands[None])], feature.comparison.noise, without)[0])

    for sign in (1, -1):
        # Levels that have moved together are one segment; apart, each would make the other's rest look wrong.
        together = (members.sum(axis=1) == 1) & (z * sign > 0)
        union = members[together].any(axis=0)
        if together.sum() > 1 and now.rows[~union].sum() >= FEWEST_ROWS:
            options.append((union, z_of(union), p_values[together].max()))
    peak = max(abs(z_score) for _, z_score, _ in options)
    leading = ((feature.described(*option), option[0]) for option in options if abs(option[1]) > NEAR_THE_PEAK * peak)
    first, taken = max(leading, key=lambda entry: _blame(entry[0]))
    for bands, z_score, p_value in sorted(options, key=lambda option: (-round(abs(option[1]), TIE_PLACES), option[2])):
        if (
            z_score * first.z < 0
            and not (bands & taken).any()
            and divide(now.expected[~taken & ~bands].sum(), now.expected.sum()) > SMALLEST_REST
            and abs(z_of(bands, taken)) > critical
        ):
            return [(first, taken), (feature.described(bands, z_score, p_value), bands)]
    return [(first, taken)]
