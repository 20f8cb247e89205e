"""Are claims at the level that the model expects?"""

from collections.abc import Iterable, Mapping
from math import exp
from typing import Any

from reportgen.blocks import Blocks
from reportgen.blocks.page import Page, lead
from reportgen.blocks.words import Words, first_of, joined
from reportgen.checks.base import Account, Check, Found, Raised, Sized, Step
from reportgen.checks.case import Case
from reportgen.checks.level.measure import Level, check_level, is_outside
from reportgen.checks.level.section import section
from reportgen.estimates import CHANCE
from reportgen.spec.thresholds import Thresholds


class LevelCheck(Check[Level]):
    """A/E = Σ actual / Σ expected."""

    name, budget, sections = "level", 2, {"monitoring": 10, "validation": 10}

    def run(self, case: Case, found: Found) -> Level:
        return check_level(case)

    def steps(self, own: Level, found: Found, limits: Thresholds) -> Iterable[Step]:
        yield own.step("level", "RECALIBRATE", own.factor.value if own.factor else None, limits.ae_green, own.p_value)

    def score(self, own: Level, found: Found) -> Mapping[str, Any]:
        return {"style": "ratio", "value": None} | dict(own.factor or {})

    def sizes(self, own: Level, found: Found, limits: Thresholds) -> Iterable[Sized]:
        return [Sized("level", own.gap)] if own.is_alarm and own.gap else []

    def findings(self, own: Level, found: Found, say: Words) -> Iterable[Raised]:
        return [Raised("level", "high" if own.status == "red" else "medium", say("finding"))] if own.is_alarm else []

    def sentence(self, own: Level, page: Page) -> str:
        if own.factor is None or own.p_value is None:
            return page.say("sentence", "untested")
        form = first_of(averages=page.target.is_per_claim, amounts=page.target.is_money, counts=True)
        is_near = is_outside(own.factor.value, page.limit("ae_green")) and (own.alpha or 0) <= own.p_value < CHANCE
        key = first_of(alarm=own.is_alarm, unproven=is_near or own.status == "amber", thin=own.status == "thin")
        return page.say("sentence", key, figures=page.say("figures", form, subject=subject(page)))

    def reason(self, own: Level, page: Page) -> str:
        return joined(self.sentence(own, page), page.cost("level"))

    def account(self, own: Level, page: Page) -> Account:
        say, segment, remedy = page.say, page.m.segments.lead(), page.quarterly.decision.remedy
        extent, ranking = (
            say("extent", first_of(uneven=segment)),
            say("ranking holds", when=page.m.gini.status == "green"),
        )
        headline = say("causes", "level", "headline", subject=subject(page), extent=extent, ranking=ranking)
        third = "calibration" if remedy and remedy.slope and not segment else "segments"
        reasons = ["level", "ranking", third] if own.is_alarm else ["calibration", "level", "ranking"]
        return Account(headline, reasons, recalibration(page))

    def write(self, own: Level, page: Page) -> Blocks:
        yield lead(self.sentence(own, page))
        yield from section(own, page)


def recalibration(page: Page) -> str:
    """The remedy, as the committee is asked to approve it."""
    remedy, how = page.quarterly.decision.remedy, steadying(page)
    assert remedy
    say = page.say.on("level", r=remedy)
    # The power acts on ln m, which is larger for amounts.
    figures = {"multiplier": exp(remedy.intercept or 0), "places": 4 if page.target.is_money else 3}
    ask = say("remedy", "slope" if remedy.slope else "factor", prediction=say("remedy", page.m.predicted_is), **figures)
    return joined(ask, say("remedy", "after", how=how and f" {how}"))


def subject(page: Page) -> str:
    """What the level is of, to open a sentence."""
    words = ", ".join(filter(None, (steadying(page), page.target.nouns.subject)))
    return words[0].upper() + words[1:]


def steadying(page: Page) -> str:
    """How the judged period's figures were steadied, if they were."""
    steadied = page.m.steadied
    losses, outliers = steadied and page.m.large_losses, steadied and steadied.outliers
    return page.say("steadied", first_of(both=losses and outliers, losses=losses, outliers=outliers))
