"""The section on the level of claims."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.blocks import Blocks, Figure, side_by_side
from reportgen.blocks.shorthand import text
from reportgen.blocks.tables import OMIT, bold, highlighted
from reportgen.blocks.words import first_of, joined
from reportgen.checks.level.lasting import NOTABLE_SEASON, LastingLevel
from reportgen.checks.level.measure import Level
from reportgen.common.estimates import CHANCE
from reportgen.results.history import Measure
from reportgen.results.monitoring import PeriodResult
from reportgen.spec.labels import Period
from reportgen.writeups.level.charts import trend_figure
from reportgen.writeups.level.sentences import judged_ratio
from reportgen.writeups.one_way import prediction_figure
from reportgen.writeups.page import Page

LONG_TREND, MOST_ROWS = 16, 12
CHANCE_MISSES = 2
"""Of ten intervals, this many may miss by chance."""
NOTABLE_DISPERSION = 1.005


def level_section(level: Level, page: Page) -> Blocks:
    """Yield A/E by period and by band of prediction, and the large losses."""
    model, say = page.model, page.say
    if level.ratio is not None:
        is_dispersed = not (page.target.is_money or level.odds) and (level.dispersion or 1) > NOTABLE_DISPERSION
        yield text(
            say("interval", first_of(alone=model.reference_ae.ratio is None), shown=level.printed),
            say("dispersion", first_of(exact=level.is_poisson), when=is_dispersed),
            say("see", first_of(both=model.deciles), when=page.is_monitoring),
        )
    if model.lasting_level:
        yield from _lasting(model.lasting_level, page)
    deciles = None
    if model.deciles:
        deciles = prediction_figure(say, "deciles", _deciles_title(level, page), model.deciles, page.target)
    is_beside_trend = page.is_monitoring and len(page.trend) <= LONG_TREND and deciles is not None
    if page.is_monitoring:
        yield from _trend(page, deciles if is_beside_trend else None)
    if deciles:
        rows = ((band.label, band.actual, band.expected, band.ae, band.ae) for band in model.deciles)
        table = say.table("deciles", rows, printed=not is_beside_trend)
        yield from side_by_side(None if is_beside_trend else deciles, table)
    yield from _large_losses(page)


def _trend(page: Page, beside: Figure | None) -> Blocks:
    say, lasting = page.say, page.model.lasting_level
    chart = trend_figure(say, "trend", page.trend, (page.limit("ae_green"), page.limit("ae_amber")), lasting)
    yield from side_by_side(chart, beside) if beside else [replace(chart, size="wide")]
    rows = list(_trend_rows(page))
    is_cut = lasting is not None and len(rows) > MOST_ROWS
    has_immature = not all(period.reported_share for period in page.trend)
    has_lone_alarm = any(period.cause == "one_period" for period in page.trend)
    note = joined(say("immature", when=has_immature), say("one period", when=has_lone_alarm), say("cut", when=is_cut))
    yield say.table("trend", rows, note, printed=not is_cut)
    if is_cut:
        yield say.table("trend", rows[-MOST_ROWS:], note, name="latest periods")


def _lasting(lasting: LastingLevel, page: Page) -> Blocks:
    say, history = page.say.on("level", lasting=lasting), page.model.history
    was_as_forecast = lasting.foretold and lasting.foretold.holds(judged_ratio(page.as_judged.ae))
    has_earlier = sum(bool(period.recommendation) for period in page.trend) > 1
    yield text(
        say("lasting", "meaning"),
        say("lasting", "trend", when=lasting.trend),
        say("lasting", "trend in predictions", when=lasting.trend_in_predictions),
        say("lasting", "season", when=abs(lasting.season - 1) > NOTABLE_SEASON),
        say("lasting", "foretold", first_of(held=was_as_forecast), when=has_earlier),
        say("lasting", "forecast"),
    )
    if history:
        yield from (text(_overlay(measure, page)) for measure in history.measures if measure.kind == "overlay")


def _overlay(overlay: Measure, page: Page) -> str:
    """Give A/E in the whole periods since an overlay was recorded, beside the lasting level as it stood before."""
    known = [period for period in page.trend if period.recommendation and not period.event and period.ae.expected]
    before = [period.lasting_level for period in known if Period.of(period.period).last_day < overlay.since]
    after = [period.ae for period in known if Period.of(period.period).first_day >= overlay.since]
    if not (before and before[-1] and after):
        return page.say("overlay", "too soon", overlay=overlay)
    expected = sum(level.expected or 0 for level in after)
    ratio = sum(judged_ratio(level) * (level.expected or 0) for level in after) / expected
    return page.say("overlay", "since", overlay=overlay, ratio=ratio, count=len(after), before=before[-1])


def _deciles_title(level: Level, page: Page) -> str:
    def overall(rate: float) -> float:
        """Return the A/E that a band would have, if the level were all that is off."""
        return level.odds.value / (1 - rate + rate * level.odds.value) if level.odds else level.ratio or 0

    fit, uneven = (
        page.as_judged.decomposition,
        sum(not band.ae.holds(overall(band.expected_rate)) for band in page.model.deciles),
    )
    key = first_of(
        uneven=uneven > CHANCE_MISSES,
        sloped=fit.test and not fit.reason and not fit.test.slope.holds(1),
        shifted=level.p_value is not None and level.p_value < CHANCE,
        thin=level.status == "thin",
    )
    return page.say("deciles title", key, uneven=uneven)


def _trend_rows(page: Page) -> Iterator[Sequence[object]]:
    is_restated = any(period.as_priced for period in page.trend)
    for period in page.trend:
        level = period.ae
        as_priced = (period.as_priced or judged_ratio(level) or None) if is_restated else OMIT
        figures = (level.actual, level.expected, level.ratio, level.printed, as_priced, period.gini, period.psi)
        row = (period.period, *figures, _reading(period, page))
        yield highlighted(row, period.period == page.monitored.assessed_period)


def _reading(period: PeriodResult, page: Page) -> str:
    """Return the trend table's last cell: the period's verdict, or why it has none, with any notes on it."""
    say, developed = page.say.on("level", period=period), "developed amounts" if page.target.is_money else "developed"
    key = first_of(
        judged=period.recommendation,
        reference=period.is_reference,
        predecessor=period.is_predecessors,
        undeveloped=period.is_mature and not period.reported_share,
        immature=not period.reported_share,
    )
    cause = period.cause if say.entry("reading", "why", period.cause) else "otherwise"
    return (
        say("reading", key)
        + say("reading", "why", cause, when=period.recommendation == "INVESTIGATE" and period.cause)
        + say("reading", "raw", when=period.is_reference and not period.reported_share)
        + say("reading", "event", when=period.event)
        + say("reading", "thin", when=period.status == "thin")
        + say("reading", developed, when=period.reported_share not in (None, 1))
    )


def _large_losses(page: Page) -> Blocks:
    large, adjusted = page.model.large_losses, page.model.large_loss_adjusted
    if large:
        say, as_it_stands = page.say.on("level", large=large), page.model.ae
        attritional, excess, in_all = say.each("large losses", "rows")
        rows = [
            (attritional, large.attritional.actual, large.attritional.expected, large.attritional.ratio),
            (excess, large.excess.actual, large.excess.expected, large.excess.ratio),
            bold((in_all, as_it_stands.actual, as_it_stands.expected, as_it_stands.ratio)),
        ]
        note = joined(say("large losses", "note"), say("large losses", first_of(steadied=adjusted)))
        yield say.table("large losses", rows, note)
    if adjusted and (count := adjusted.outliers + adjusted.other_outliers):
        yield text(page.say("outliers", count=count))
