"""Do customers answer a change in price as the model expects?"""

from collections.abc import Iterable

import numpy as np

from reportgen.blocks import Blocks
from reportgen.blocks.page import Page, figure, lead, text
from reportgen.blocks.words import Words, first_of
from reportgen.checks.base import Check, Found, Outcome, Raised
from reportgen.checks.case import Case, quiet_status
from reportgen.checks.one_way import Band, one_way
from reportgen.estimates import CHANCE, Estimate
from reportgen.spec.models import names_price_change
from reportgen.stats.cells import FEWEST_ROWS, HALF_A_CLAIM, BandCells
from reportgen.stats.inference import Z95, detectable, two_sided


class Elasticity(Outcome):
    """Actual against expected by band of price change, and the trend in the gap between them."""

    label: str
    bands: list[Band]
    tilt: Estimate | None = None
    """The actual odds over the expected at the top of the range of price change, as a multiple of that at the bottom.

    Below 1, a rise in price loses more customers than the model expects.
    """
    p_value: float | None = None


def log_tilt(bands: BandCells, dispersion: float) -> tuple[float, float]:
    """The slope of the gap in log odds on each band's rank, from 0 to 1, with its standard error.

    The bands' own mean gap is taken out, so that a shift in level makes no slope.
    """
    rate = (bands.actual + HALF_A_CLAIM) / (bands.weight + 1)
    # Chances that differ within a band damp the move in its overall odds by this much.
    damping = bands.spread / (bands.expected * (1 - bands.rate))
    gap = np.log(rate / (1 - rate) * (1 - bands.rate) / bands.rate) / damping
    information = damping * bands.weight * rate * (1 - rate)
    rank = (np.cumsum(bands.weight) - bands.weight / 2) / bands.weight.sum()
    rank -= np.average(rank, weights=information)
    total = (information * rank**2).sum()
    return float((information * rank * gap).sum() / total), float(np.sqrt(dispersion / total))


def _position(case: Case) -> int | None:
    model, names = case.setting.model, [factor.name.casefold() for factor in case.setting.factors]
    if model.price_change:
        return names.index(model.price_change.casefold())
    return next((at for at, name in enumerate(names) if names_price_change(name)), None)


class ElasticityCheck(Check[Elasticity | None]):
    """A test for trend in the gap between actual and expected odds, from the lowest change in price to the highest."""

    name, sections = "elasticity", {"monitoring": 25, "validation": 25}

    def run(self, case: Case, found: Found) -> Elasticity | None:
        side, limits = case.current, case.limits
        if not case.setting.model.measure.is_probability or (at := _position(case)) is None:
            return None
        factor = case.setting.factors[at]
        shown = {"label": factor.label, "bands": found.factors[at].bands}
        bands = side.sample.bands[at][: factor.ordered]
        bands = bands[bands.rows >= FEWEST_ROWS]
        if reason := side.lack or ("few_claims" if side.has_few_claims else "no_values" if len(bands) < 2 else None):
            return Elasticity(status="thin" if reason == "few_claims" else "untested", reason=reason, **shown)
        slope, error = log_tilt(bands, case.noise.dispersion)
        p_value, alpha = float(two_sided(slope / error)), case.setting.alpha("level")
        # From the middle of the range to either end, it must pass the change that matters in a segment.
        is_material = abs(slope) / 2 > np.log1p(limits.segment_change)
        is_alarm, smallest = is_material and p_value < alpha, float(np.expm1(detectable(error, alpha, sides=2)))
        quiet = quiet_status(smallest, limits.detectable_segment, is_near=is_material and p_value < CHANCE)
        value, lower, upper = np.exp(slope + Z95 * error * np.array([0, -1, 1]))
        return Elasticity(
            status="amber" if is_alarm else quiet,
            is_alarm=is_alarm,
            detectable=smallest,
            alpha=alpha,
            tilt=Estimate(value=value, lower=lower, upper=upper),
            p_value=p_value,
            **shown,
        )

    def findings(self, own: Elasticity | None, found: Found, say: Words) -> Iterable[Raised]:
        return [Raised("elasticity", "medium", say("sentence", "alarm"))] if own and own.is_alarm else []

    def sentence(self, own: Elasticity | None, page: Page) -> str:
        assert own
        is_near = own.p_value is not None and own.p_value < CHANCE
        key = first_of(untested=own.reason, alarm=own.is_alarm, slight=is_near, thin=own.status == "thin")
        return page.say("sentence", key)

    def is_notable(self, own: Elasticity | None, page: Page) -> bool:
        return bool(own and own.is_alarm)

    def write(self, own: Elasticity | None, page: Page) -> Blocks:
        assert own
        say = page.say
        yield lead(self.sentence(own, page))
        if not own.bands:
            return
        yield text(say("tilt", when=own.tilt), say("caveat"))
        title = say("chart title", first_of(alarm=own.is_alarm))
        yield figure(say, "price change", title, one_way, own.bands, page.unit, page.target.nouns.weight, size="wide")
        rows = ((b.label, b.weight, b.actual_rate.value, b.expected_rate, b.ae) for b in own.bands)
        yield say.table("price change", rows)
