"""Draws many kinds of book, and holds each headline and chart title to the figures beside it."""

import re

import numpy as np
import polars as pl
import pytest
from pytest import approx

import reportgen
from reportgen.blocks import Figure, Items, Paragraph
from reportgen.blocks.tables import Table
from reportgen.blocks.words import TEMPLATES, built_in
from reportgen.common.formatting import money
from reportgen.document.compose import compose
from reportgen.writers.house import House
from tests.books import AMOUNTS, ROOT, book, changed, judged, spec, validation_spec

QUARTERS = [f"{year}Q{quarter}" for year in (2022, 2023) for quarter in (1, 2, 3, 4)]
PREDICTED = pl.col("predicted")
TARGETS = {"frequency": "predicted", "severity": "severity", "burning_cost": "cost"}
JARGON = r"(?i)pocket|steadied|\bluck|foretold|\bparted"
NUMBER = r"(−?[\d.]*\d)"


def drawn(seed):
    random = np.random.default_rng([seed, 12])
    pick = lambda *options: options[random.integers(len(options))]  # noqa: E731
    drift = pick(1, 1, 0.8, 0.93, 1.04, 1.08, 1.3) * (PREDICTED / 0.21) ** pick(0, 0, 0, -0.15, -0.5, -1.3, 0.3)
    drift *= pl.when(use="U3").then(pick(1, 1, 1, 0.4, 1.7)).otherwise(1)
    since, until = pick("2022Q1", "2023Q1", "2023Q3", "2023Q4"), pick("2023Q3", "2023Q4", "2023Q4", "2023Q4")
    truth = PREDICTED * pl.when(pl.col("period").is_between(pl.lit(since), pl.lit(until))).then(drift).otherwise(1)
    frame = book(pick(150, 1500, 9000), QUARTERS, seed, truth)
    is_now = pl.col("period") == "2023Q4"
    frame = frame.filter(~is_now | (pl.col("age") < pick(99, 99, 45))).with_columns(
        pl.col("amount") * pl.when(is_now).then(pick(1, 1, 1.2)).otherwise(1), cost=PREDICTED * pl.col("severity")
    )
    if pick(0, 0, 1):
        frame = changed(frame, [frame.height - 1], claims=pick(1, 40), amount=frame["amount"].sum() / 20)
    target = pick(*TARGETS)
    frame = frame.with_columns(rival=pl.col(TARGETS[target]) * (pl.col("age") / 50) ** pick(0.3, 1))
    model = {"target": target, "predicted": TARGETS[target], "challenger": "rival"}
    if pick(0, 0, 0, 1):
        return reportgen.assess(validation_spec(model, data=AMOUNTS, currency="GBP"), frame)
    model["reference_in_sample"] = pick(False, False, True)
    given = {"periods": {"current": "2023Q4"}, "as_at": pick("2024-12-31", "2024-12-31", "2024-09-30")}
    return reportgen.assess(spec(model, data=AMOUNTS, currency="GBP", **given), frame)


def number(text):
    return float(text.replace("−", "-"))


def is_outside(ae):
    return abs(ae.ratio - 1) > 0.05


def level(m):
    return m.lasting_level or m.as_judged().ae


def is_off_by(match, ratio):
    return (-1 if match[2] == "below" else 1) * number(match[1]) == approx(100 * (ratio - 1), abs=0.051)


def slope_leans(word, m):
    slope = m.as_judged().decomposition.test.slope
    return slope.upper < 1 if word in ("less", "wide", "overstates", "narrows") else slope.lower > 1


def outside_periods(m):
    return [p.period for p in m.trend_as_judged if p.recommendation and is_outside(p.ae)]


def drifts(m):
    return [*m.segments.changed, *m.segments.standing]


# Each claim that a sentence can make, and what must then be true of the model's figures.
CLAIMS = {
    rf"(?<!\), )claim (?:numbers|costs) are {NUMBER}% (above|below) expected(?!, while)": lambda x, m: is_off_by(
        x, m.as_judged().ae.ratio
    ),
    rf"are running {NUMBER}% (above|below) expected": lambda x, m: is_off_by(x, m.lasting_level.ratio),
    rf"lasting level (?:stepped to|has crept to) {NUMBER}": lambda x, m: (
        number(x[1]) == approx(m.lasting_level.in_period, abs=6e-3)
    ),
    rf"(?:lasting level stands at|lasting level is|the period after \w+, it is) {NUMBER}": lambda x, m: (
        number(x[1]) == approx(m.lasting_level.ratio, abs=6e-3)
    ),
    r"(?:stepped to \S+ in|crept to \S+ since|began in) (\w+)": lambda x, m: x[1].upper() == m.lasting_level.since,
    rf"where the periods before gave a forecast of {NUMBER} to {NUMBER}": lambda x, m: (
        not m.lasting_level.foretold.holds(m.as_judged().ae.ratio)
    ),
    r"season usually (adds|takes off)": lambda x, m: (
        (m.as_judged().ae.ratio > m.lasting_level.ratio) == (x[1] == "adds")
    ),
    rf"actual claims (?:are|lie) {NUMBER}% (above|below)": lambda x, m: (
        is_off_by(x, m.as_judged().ae.ratio) and m.as_judged().ae.p_value < 0.05
    ),
    rf"; a/e {NUMBER}\)": lambda x, m: number(x[1]) == approx(m.as_judged().ae.ratio, abs=6e-4),
    r"[)\d], within the accepted|level is within the accepted": lambda x, m: not is_outside(level(m)),
    r"outside the accepted 0.95 to 1.05": lambda x, m: is_outside(level(m)),
    r"1.05 and beyond chance": lambda x, m: not level(m).factor.holds(1),
    r"1.05, but chance could explain": lambda x, m: m.as_judged().ae.interval.holds(1),
    r"in step with the predictions, within chance": lambda x, m: (
        min(m.as_judged().decomposition.test.mcb.p_value, m.as_judged().ae.p_value) >= 0.05
    ),
    r"actual claims follow expected": lambda x, m: m.as_judged().ae.p_value >= 0.05,
    r"rise (less|more) steeply": lambda x, m: slope_leans(x[1], m),
    r"risks are too (wide|narrow)": lambda x, m: slope_leans(x[1], m),
    r"model (overstates|understates) the differences": lambda x, m: slope_leans(x[1], m),
    r"recalibration that (narrows|widens)": lambda x, m: slope_leans(x[1], m) and m.decision.remedy.slope.value > 0.25,
    r"claims (hardly rise|do not rise) with": lambda x, m: m.as_judged().decomposition.test.slope.value < 0.3,
    rf"multiplying every prediction by {NUMBER}": lambda x, m: number(x[1]) == approx(level(m).ratio, abs=6e-4),
    r"a/e has stayed within": lambda x, m: not outside_periods(m),
    r"outside the accepted range in (20.*\d)": lambda x, m: re.findall(r"\d{4}Q\d", x[1].upper()) == outside_periods(m),
    r"outside the accepted range in (?:all )?(\d) ": lambda x, m: int(x[1]) == len(outside_periods(m)),
    r"(including|but not) the latest": lambda x, m: is_outside(m.as_judged().ae) == (x[1] == "including"),
    r"miscalibration is within chance": lambda x, m: all(
        p.mcb.p_value >= 0.05 for p in m.trend_as_judged if p.mcb and p.reported_share
    ),
    rf"gini {NUMBER}(?: on the holdout)?, against {NUMBER}": lambda x, m: (
        [number(x[1]), number(x[2])] == approx([m.as_judged().gini.current, m.as_judged().gini.reference], abs=6e-4)
    ),
    r"still tells high risks from low": lambda x, m: (
        m.as_judged().gini.interval.lower > 0 and not m.as_judged().gini.is_alarm
    ),
    r"but no loss of ranking is shown": lambda x, m: m.as_judged().gini.status == "green",
    r"from low less well|lost some of its ability": lambda x, m: (
        m.as_judged().gini.is_alarm and m.as_judged().gini.test.model_effect.upper < 0
    ),
    r"the gini is (above|below) the": lambda x, m: (
        (m.as_judged().gini.current > m.as_judged().gini.reference) == (x[1] == "above")
    ),
    r"was not tested.*£": lambda x, m: False,
    r"the model is overfitted": lambda x, m: m.fit.fall == "overfitted",
    r"model (under|over)-predicts one part": lambda x, m: (m.segments.lead().relativity > 1) == (x[1] == "under"),
    r"^(\w+): (.*) has (risen|fallen) (\d+)% against": lambda x, m: any(
        (s.feature, s.bands.lower(), s.change > 0, round(100 * abs(s.change)))
        == (x[1], x[2], x[3] == "risen", int(x[4]))
        for s in drifts(m)
    ),
    r"have (risen|fallen) (\d+)% against the rest (?:of the book )?where": lambda x, m: any(
        (cause.change > 0, f"{100 * abs(cause.change):.0f}") == (x[1] == "risen", x[2]) for cause in m.causes
    ),
    r"if it lasts, it is worth about (\S+)": lambda x, m: money(abs(m.money.level_gap.value), "GBP") == x[1],
    r"a swing that": lambda x, m: abs(m.lasting_level.in_period - 1) <= 0.05,
    r"calibration is within its limit": lambda x, m: m.as_judged().decomposition.test.move <= 0.05,
    r"no segment has drifted from": lambda x, m: not m.segments.changed,
    r"mix of business has shifted(?! \(psi)": lambda x, m: (
        m.target != "severity" and any(own.is_alarm for own in (m.psi, *m.csi))
    ),
    r"no feature has clearly shifted": lambda x, m: not any(own.is_alarm for own in m.csi),
    r"performing as expected": lambda x, m: m.status == "green" and not is_outside(level(m)),
    r"claims follow (the challenger|this model) more": lambda x, m: (
        m.challenger.comparison.score.lower > 0 if x[1] == "the challenger" else m.challenger.comparison.score.upper < 0
    ),
    rf"a/e is {NUMBER} for the lowest risks and {NUMBER} for": lambda x, m: (
        [number(x[1]), number(x[2])] == approx([m.deciles[0].ae.value, m.deciles[-1].ae.value], abs=6e-3)
    ),
    r"that is about (\S+) .*\) (more|less) than": lambda x, m: any(
        (money(abs(f.cost.value), "GBP"), f.cost.value > 0) == (x[1], x[2] == "more") for f in m.money.findings
    ),
    rf"as it stands, a/e is {NUMBER}": lambda x, m: number(x[1]) == approx(m.ae.ratio, abs=6e-4),
}


@pytest.mark.parametrize("seed", range(48))
def test_every_claim_in_words_is_borne_out(seed):
    results = drawn(seed)
    model, words = results.models[0], results.models[0].rationale
    document = compose(House().paper(results))
    titles = [chart.title for chart in document.every(Figure)]
    checked = 0
    for text in (words.headline, *words.reasons, words.ask, *words.cautions, *titles):
        for pattern, holds in CLAIMS.items():
            for match in re.finditer(pattern, " ".join(text.lower().split())):
                assert holds(match, model), text
                checked += 1
    assert checked >= 2
    if results.kind == "monitoring":
        assert (model.money.at_stake is None) == (model.decision.cause in ("none", "mix", "one_period"))
        has_table = model.recommendation == "INVESTIGATE" and model.rating_change is not None
        assert ("Approve" in words.ask) == (model.recommendation == "RECALIBRATE" or has_table)
        is_investigation = "investigat" in words.ask.lower() and "an owner and a date" in words.ask
        assert is_investigation == (model.recommendation == "INVESTIGATE")
        assert ("interim" in words.ask) == has_table
        assert_one_figure_for_each_fact(document, model)
    assert not re.search(JARGON, everything_in(document))


def everything_in(document, *, is_printed_only=False):
    texts = [block.text for block in document.every(Paragraph)] + [chart.title for chart in document.every(Figure)]
    texts += [text for items in document.every(Items) for text in items.texts]
    for table in document.every(Table):
        if table.is_printed or not is_printed_only:
            texts += [table.caption, table.note, *(cell for row in table.shown() for cell in row)]
    return "\n".join(texts)


def assert_one_figure_for_each_fact(document, model):
    text = everything_in(document, is_printed_only=True)
    tables = {table.name: table for table in document.every(Table)}
    # A drift that is both a cause and a segment has one size and one cost.
    for cause in model.causes[:1]:
        for segment in model.segments.changed:
            if [*cause.where] == [segment.feature] and cause.change * segment.change > 0:
                assert f"New drift in {segment.label}: {segment.bands}" not in text
                assert not re.search(
                    rf"{segment.bands}(?: has (risen|fallen) \d| changed by)|segment has (risen|fallen)", text
                )
    # Where the MCB that was tested is not the one in the chart, the pack gives both and says why.
    if "decomposition" in tables and "components" in tables:
        label, tested, *_ = tables["decomposition"].shown()[1]
        charted = {row[0]: row[1] for row in tables["components"].shown()}[model.assessed_period]
        assert tested == charted or (label == "MCB, as tested" and f"{charted} in {model.assessed_period}" in text)
    assert not any(re.match("Investigate(?!: )", row[-1]) for row in tables["trend"].rows)


def test_a_drift_that_is_both_a_cause_and_a_segment_has_one_size():
    truth = PREDICTED * pl.when(pl.col("period") >= "2023Q2", use="U3").then(1.7).otherwise(1)
    results = reportgen.assess(
        spec({"average_cost": 900}, periods={"current": "2023Q4"}), book(9000, QUARTERS, 1, truth)
    )
    model = results.models[0]
    assert [*model.causes[0].where] == [model.segments.lead().feature]
    assert_one_figure_for_each_fact(compose(House().paper(results)), model)


def test_each_gap_on_a_shared_first_page_is_in_its_models_evidence():
    models = [{"id": name, "target": "frequency", "predicted": "predicted", "average_cost": 900} for name in "ab"]
    document = compose(House().paper(reportgen.assess(spec(models=models), book(truth=PREDICTED * 1.04))))
    tables = {table.name: table.shown() for table in document.every(Table)}
    for name, row in zip("ab", tables["all models"], strict=False):
        assert row[-2].strip("()") in [cell for finding in tables[f"{name} money"] for cell in finding]


def test_a_total_of_gaps_that_are_all_unproven_says_that_none_is():
    models = [
        {"id": "claims", "target": "frequency", "predicted": "predicted"},
        {"id": "cost", "target": "severity", "predicted": "severity"},
    ]
    results = reportgen.assess(spec(models=models, data=AMOUNTS), book(10_000))
    assert "No part of that is proven." in str(compose(House().paper(results)).first_page)


def test_no_wording_has_a_word_that_the_trade_does_not_use():
    def sentences(entry):
        children = entry.values() if isinstance(entry, dict) else entry
        return [entry] if isinstance(entry, str) else [text for child in children for text in sentences(child)]

    for file in (TEMPLATES / "wording").iterdir():
        for sentence in sentences(built_in(file.stem)):
            assert not re.search(JARGON, re.sub(r"\blasting\.foretold", "", sentence)), sentence


def test_nor_has_the_manual():
    for file in {ROOT / "README.md", *(ROOT / "docs").rglob("*.md")}:
        # A stored key keeps its name, and is quoted as code.
        assert not re.findall(JARGON, re.sub(r"`[^`\n]*`", "", file.read_text("utf-8"))), file.name


def corrected(rate):
    """Judge a book whose claims took this rate in 2023, and whose predictions followed, undeclared, in 2024."""
    quarters = [*QUARTERS, *(f"2024Q{quarter}" for quarter in (1, 2, 3, 4))]
    truth, predicted = (
        pl.when(pl.col("period") >= start).then(rate).otherwise(PREDICTED) for start in ("2023", "2024")
    )
    frame = book(6000, quarters, truth=truth).with_columns(predicted=predicted)
    features = [{"name": "age", "bands": [30, 45, 60]}, "region"]
    return judged(frame, periods={"reference": "2022", "current": "2024Q4"}, data={"features": features})


def test_a_lasting_error_is_not_called_a_swing():
    assert "a swing" not in corrected(PREDICTED * 1.2).rationale.reasons[0]


def test_a_moved_slope_is_told_as_one():
    assert "by a power" in corrected(2 * PREDICTED**1.4).rationale.matters[0]
