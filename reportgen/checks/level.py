"""Are claims at the level that the model expects?"""

import numpy as np
from scipy.special import gammainc, gammaincc

from reportgen.checks.case import Case, quiet_status
from reportgen.results.base import Estimate
from reportgen.results.checks import Level
from reportgen.stats.inference import Z95, detectable, two_sided
from reportgen.stats.level import Noise, ratio_interval

FEWEST_FOR_NORMAL = 30


def check_level(case: Case) -> Level:
    side, noise, limits, alpha = case.current, case.noise, case.limits, case.setting.alpha("level")
    sample, totals = side.sample, side.sample.totals
    if not sample.weight:
        return Level(status="untested", reason="no_rows")
    actual, expected = sample.actual, sample.expected
    ratio, development = actual / expected, (side.level_error * expected) ** 2
    # Large claims that the period happened to miss could explain a shortfall, but not an excess.
    own = Noise.of(totals, noise.power) if noise.power != 1 and not side.has_few_claims else noise
    variance = float((own if actual > expected else noise).variance(totals)[0]) + development
    p_value = float(two_sided((actual - expected) / np.sqrt(variance)))
    if expected**2 / variance < FEWEST_FOR_NORMAL:
        p_value = max(p_value, _skewed_p_value(actual, expected, variance))
    # A handful of amounts says too little about their own spread.
    can_judge = noise.power == 1 or not (side.has_few_claims and case.reference.has_few_claims)
    is_outside = abs(ratio - 1) > limits.ae_green + 1e-12
    is_alarm = is_outside and p_value < alpha and can_judge
    smallest = detectable(np.sqrt(noise.expected_variance(totals)[0] + development) / expected, alpha, sides=2)
    status = quiet_status(smallest if can_judge else None, limits.detectable_level, is_near=is_outside)
    if is_alarm:
        status = "red" if abs(ratio - 1) > limits.ae_amber + 1e-12 else "amber"
    lower, upper = float(ratio_interval(totals, own)[0][0]), float(ratio_interval(totals, noise)[1][0])
    reach = Z95 * side.level_error * ratio
    down, up = (Z95 * np.sqrt(each.variance(totals, ratio or 1)[0] + development) for each in (own, noise))
    return Level(
        status=status,
        is_alarm=is_alarm,
        detectable=smallest,
        alpha=alpha,
        actual=actual,
        expected=expected,
        ratio=ratio,
        lower=ratio - float(np.hypot(ratio - lower, reach)) if reach else lower,
        upper=ratio + float(np.hypot(upper - ratio, reach)) if reach else upper,
        p_value=p_value,
        gap=Estimate(value=actual - expected, lower=actual - expected - down, upper=actual - expected + up),
        claims=sample.claims,
        dispersion=noise.dispersion,
    )


def _skewed_p_value(actual: float, expected: float, variance: float) -> float:
    """Two-sided, from the Poisson count that has the same mean and variance."""
    unit = variance / expected
    count, mean = max(actual, 0) / unit, expected / unit
    return float(min(1, 2 * gammaincc(count + 1, mean), 2 * gammainc(count, mean) if count else 1))
