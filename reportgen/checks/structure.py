"""What the model's structure misses: whole factors, and pairs of them."""

import numpy as np

from reportgen.checks.case import Case
from reportgen.results.validation import Interaction, Unevenness
from reportgen.stats.contrasts import interaction, unevenness
from reportgen.stats.inference import holm

SMALLEST_GAP = 0.03
"""A typical gap in A/E between bands that is worth a finding."""
INTERACTIONS_SHOWN = 2


def check_factors(case: Case) -> list[Unevenness]:
    """A factor is missed if A/E is uneven across it in the holdout, and was already so in training."""
    alpha, factors = case.limits.false_alarm_budget, case.setting.factors
    holdout, train = ([unevenness(b, case.noise) for b in side.sample.bands] for side in (case.current, case.reference))
    adjusted = holm(np.array([p_value for p_value, _ in holdout]))
    return [
        Unevenness(
            feature=factor.name,
            label=factor.label,
            rated=factor.rated,
            gap=gap,
            p_value=p_value,
            train_p_value=train_p_value,
            is_missed=max(p_value, train_p_value) < alpha and gap >= SMALLEST_GAP,
        )
        for factor, p_value, (_, gap), (train_p_value, _) in zip(factors, adjusted, holdout, train, strict=True)
    ]


def check_interactions(case: Case) -> tuple[list[Interaction], int]:
    """The worst pairs of features in the holdout, and how many pairs could be tested."""
    tested = {pair: interaction(table, case.noise) for pair, table in case.current.sample.crossed.items()}
    tested = {pair: found for pair, found in tested.items() if found[0] < 1}
    adjusted = dict(zip(tested, holm(np.array([found[0] for found in tested.values()])), strict=True))
    worst = []
    for pair in sorted(tested, key=lambda pair: (tested[pair][0], pair))[:INTERACTIONS_SHOWN]:
        (down, across), (_, gap, ratios) = (case.setting.factors[at] for at in pair), tested[pair]
        rows, columns = (np.flatnonzero(~np.isnan(ratios).all(axis=axis)) for axis in (1, 0))
        worst.append(
            Interaction(
                labels=(down.label, across.label),
                down=[down.bands[at] for at in rows],
                across=[across.bands[at] for at in columns],
                ratios=[[None if np.isnan(value) else value for value in ratios[row, columns]] for row in rows],
                gap=gap,
                p_value=adjusted[pair],
                is_significant=adjusted[pair] < case.limits.false_alarm_budget and gap >= SMALLEST_GAP,
            )
        )
    return worst, len(tested)
