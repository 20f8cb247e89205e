"""What page one asks the committee to bear in mind, and what it leaves to the committee's judgement."""

from collections.abc import Iterable, Iterator

from reportgen.blocks.words import first_of, joined
from reportgen.checks.run_names import span_name
from reportgen.rationale.data_cautions import data_cautions
from reportgen.writeups.development import development_cautions
from reportgen.writeups.level.sentences import large_loss_adjustment
from reportgen.writeups.lookup import written_checks
from reportgen.writeups.page import Page
from reportgen.writeups.standing_errors import standing_cautions

_BEFORE_STANDING_ERRORS = ("segments", "causes")
_LAST = ("implementation", "challenger", "elasticity", "psi")
"""The cautions of these checks come after those on the periods. Any other check's come before."""


def matters_for_committee(page: Page) -> list[str]:
    """Return what the checks put to the committee, apart from the verdict."""
    checks = written_checks(page.as_judged).values()
    return [matter for check in checks for matter in check.write_up.matters(check.result, check.page(page))]


def monitoring_cautions(page: Page) -> list[str]:
    """Return the cautions of a monitoring pack, the most pressing first."""
    checks = written_checks(page.as_judged)

    def of_checks(names: Iterable[str]) -> Iterator[str]:
        for check in (checks[name] for name in names if name in checks):
            yield from check.write_up.cautions(check.result, check.page(page))

    cautions = (
        *large_loss_cautions(page),
        *of_checks(name for name in checks if name not in (*_BEFORE_STANDING_ERRORS, *_LAST)),
        *_period_cautions(page),
        *of_checks(_BEFORE_STANDING_ERRORS),
        *standing_cautions(page),
        *of_checks(_LAST),
        *data_cautions(page),
    )
    return list(filter(None, cautions))


def large_loss_cautions(page: Page) -> Iterator[str]:
    """Yield what large losses cost, and what A/E would be with every claim as it stands. Either may be empty."""
    say, large, adjusted = page.say.on("monitoring"), page.model.large_losses, page.model.large_loss_adjusted
    yield say("cautions", "large losses", when=large and large.is_heavy, large=large)
    if adjusted:
        yield joined(
            say("cautions", "earlier outliers", when=not large_loss_adjustment(page)),
            say("cautions", "whole", first_of(same=adjusted.whole_verdict == page.model.verdict)),
            say("cautions", "outliers", when=adjusted.outliers or adjusted.other_outliers),
        )


def _period_cautions(page: Page) -> Iterator[str]:
    """Yield which periods were left out, were not yet whole, or had too little data."""
    model, say = page.monitored, page.say
    yield say("cautions", "immature", when=model.assessed_period not in (None, page.pack.period))
    events = list(dict.fromkeys(period.event for period in page.trend if period.event))
    yield say("cautions", "events", when=events, events=events)
    for odd in model.odd_periods:
        where = say("cautions", "odd periods", first_of(segment=odd.segment), odd=odd)
        yield say("cautions", "odd periods", "text", periods=span_name(odd.periods[0], odd.periods[-1]), where=where)
    # A share that would print as 100% is no caution.
    if model.reported_share is not None and round(model.reported_share, 2) != 1:
        of_money = "developed average" if page.target.is_per_claim else "developed amounts"
        yield say("cautions", of_money if page.target.is_money else "developed")
    yield from development_cautions(page)
    unproven = model.decision.unproven
    were_all_run = all(score.status != "untested" for score in model.scorecard)
    yield say(
        "cautions", "thin" if were_all_run else "unproven", when=model.assessed_period and unproven, tests=unproven
    )
