"""Do renewals pay more for their risk than new business in the same channel?"""

import numpy as np

from reportgen.checks.case import Case
from reportgen.checks.fairness.judging import Judge, gravest
from reportgen.checks.fairness.result import ChannelMargin, Margins
from reportgen.stats.cells import FEWEST_ROWS, BandCells
from reportgen.stats.groups import contrast
from reportgen.stats.level import Noise
from reportgen.stats.losses import POISSON

FEWEST_POLICIES = 30
_NO_CLAIMS_NOISE = Noise(0.0, POISSON)
"""Premium owes nothing to the luck of claims, so its own scatter is all its error."""


def check_margins(case: Case) -> Margins | None:
    """None unless the spec names a tenure, and the model is one that premium can be set against."""
    if not case.setting.fairness.tenure:
        return None
    customers = case.current.sample.customers
    if customers is None or (tenure := customers.tenure) is None:
        return Margins(status="untested", reason="no_rows" if case.current.label else "no_period")
    # A period counts where both sides may be shown, so that one pack less another gives neither.
    is_shown = tenure.cells.rows.min(axis=1, keepdims=True) >= FEWEST_ROWS
    cells = tenure.cells.map(lambda values: values * is_shown)
    shown = np.flatnonzero(cells.rows.sum(axis=(1, 2))).tolist()
    judge = Judge.of(case, len(shown))
    channels = [_channel(tenure.channels[at], cells[at], judge) for at in shown]
    return Margins(
        **gravest(channels),
        reason=None if channels else "no_values",
        by_channel=bool(case.setting.fairness.channel),
        channels=channels,
        withheld=int(tenure.cells.rows.any(axis=(1, 2)).sum()) - len(shown),
        left_out=tenure.left_out,
    )


def _channel(name: str, cells: BandCells, judge: Judge) -> ChannelMargin:
    new, renewed = cells[0], cells[1]
    found = contrast(renewed, new, _NO_CLAIMS_NOISE, repeats=int(np.count_nonzero(new.rows)))
    if found is None or cells.rows.max(axis=1).min() < FEWEST_POLICIES:
        return ChannelMargin(channel=name, status="thin", reason="no_rows")
    ratio = found.ratio.value
    return ChannelMargin(
        channel=name,
        ratio=found.ratio,
        new_business=new.actual.sum() / new.expected.sum(),
        renewals=renewed.actual.sum() / renewed.expected.sum(),
        excess=renewed.actual.sum() * (1 - 1 / ratio) / renewed.weight.sum(),
        **judge.outcome(ratio > 1 + judge.limits.group_gap, found.p_value, found.error),
    )
