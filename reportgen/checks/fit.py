"""Does the model do as well on the holdout as on the rows that it was fitted to?"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.checks.case import Case, Side
from reportgen.checks.level import check_level
from reportgen.checks.one_way import by_prediction
from reportgen.checks.ranking import gini_interval
from reportgen.estimates import Estimate
from reportgen.results.checks import Challenger, Ranking
from reportgen.results.validation import Fit, HoldoutPeriod, SampleFit
from reportgen.stats.gini import gini
from reportgen.stats.inference import Z95, upper_tail

SHARED_FALL = 0.7
"""A challenger that loses this share of what the model loses suffers the same fall."""


def check_fit(case: Case, ranking: Ranking, challenger: Challenger | None, periods: Sequence[HoldoutPeriod]) -> Fit:
    """Overfitting shows from the first fresh row on. A later break, or a rival's like fall, points to the book."""
    samples = {"train": _sample_fit(Case(case.reference, case.reference)), "holdout": _sample_fit(case)}
    if not ranking.is_alarm:
        return Fit(**samples, is_overfitted=False)
    lost, rivals = case.reference.gini - case.current.gini, [_rival_gini(s) for s in (case.reference, case.current)]
    rival_lost = None if rivals[0] is None or rivals[1] is None else rivals[0] - rivals[1]
    break_in = _break(periods, case.reference.gini, lost, case.setting.alpha("ranking"))
    is_over_time = bool(case.current.sample.periods)
    fall = "flattered" if challenger and challenger.verdict == "keep" else "overfitted"
    if break_in or (is_over_time and rival_lost is not None and rival_lost >= SHARED_FALL * lost):
        fall = "break" if break_in else "shared"
    is_overfitted = fall in ("overfitted", "flattered")
    return Fit(**samples, is_overfitted=is_overfitted, fall=fall, break_in=break_in, challenger_fall=rival_lost)


def _rival_gini(side: Side) -> float | None:
    cells = side.sample.contest and side.sample.contest.challenger
    return float(gini(cells.weight, cells.actual)) if cells else None


def _break(periods: Sequence[HoldoutPeriod], trained: float, lost: float, alpha: float) -> str | None:
    """The period from which the Gini is clearly lower, if until then it kept most of what it had in training."""
    known = [(own.period, own.gini) for own in periods if own.gini and own.gini.upper > own.gini.lower]
    values = np.array([estimate.value for _, estimate in known])
    weights = np.array([(2 * Z95 / (estimate.upper - estimate.lower)) ** 2 for _, estimate in known])
    scores = {}
    for at in range(1, len(known)):
        early, late = (np.average(values[part], weights=weights[part]) for part in (slice(at), slice(at, None)))
        if trained - early < lost / 2:
            scores[known[at][0]] = (early - late) / np.sqrt(1 / weights[:at].sum() + 1 / weights[at:].sum())
    best = max(scores, key=scores.__getitem__, default=None)
    return best if best and upper_tail(scores[best]) * (len(known) - 1) < alpha else None


def by_period(case: Case) -> list[HoldoutPeriod]:
    """Empty for a holdout of one period, or a random one."""
    found = []
    for label, (sample, rival) in case.current.sample.periods.items():
        side = replace(case.current, label=label, sample=sample)
        level, is_ranked = check_level(Case(case.reference, side)), not (side.lack or side.has_few_claims)
        found.append(
            HoldoutPeriod(
                period=label,
                claims=sample.claims,
                ae=Estimate(value=level.ratio, lower=level.lower, upper=level.upper),
                gini=gini_interval(side) if is_ranked else None,
                challenger_gini=gini(rival.weight, rival.actual) if rival and is_ranked else None,
            )
        )
    return found if len(found) > 1 else []


def _sample_fit(case: Case) -> SampleFit:
    side, parts = case.current, case.current.parts
    rates = [band.actual_rate.value for band in by_prediction(case)]
    return SampleFit(
        claims=side.sample.claims,
        gini=None if side.lack else side.gini,
        deviance=parts and parts.score,
        explained=1 - parts.score / parts.unc if parts and parts.unc > 0 else None,
        ae=side.sample.actual / side.sample.expected if side.sample.weight else None,
        lift=rates[-1] / rates[0] if rates and rates[0] > 0 else None,
        decile_rates=rates,
    )
