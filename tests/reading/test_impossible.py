"""A value that cannot be true is set aside and counted. One that is merely large is used."""

import polars as pl
import pytest

from tests.books import AMOUNTS, WITH_ID, assessed, book, changed, merged, refusal, rounded, set_aside

BOOK = book(2000).with_columns(
    premium=(pl.col("exposure") * pl.col("predicted") * 3000).round(2),
    cost=pl.col("predicted") * pl.col("severity"),
    rival=pl.col("predicted") * 1.1,
)
FREE, CLAIMED = (
    BOOK.with_row_index().filter(period="2023", claims=claims, exposure=1)["index"][0] for claims in (0, 1)
)
MONEY = merged(AMOUNTS, {"columns": {"premium": "premium"}})
COST = {"target": "burning_cost", "predicted": "cost"}
SEVERITY = {"target": "severity", "predicted": "severity"}


def without(row):
    return BOOK.filter(pl.int_range(pl.len()) != row)


def figures(results):
    return {key: value for key, value in rounded(results.models[0]).items() if key not in ("rows", "rationale")}


def lost(results):
    lines = [*results.reconciliation.set_aside, *results.models[0].rows.set_aside]
    return {line.reason: line.rows for line in lines}


@pytest.mark.parametrize("value", [99, 999, 9999, -999, 5000, 9e12, 1e13])
@pytest.mark.parametrize(("column", "reason"), [("exposure", "impossible_exposure"), ("claims", "impossible_count")])
def test_an_absurd_exposure_or_count_leaves_the_book_without_its_row(column, reason, value):
    results, clean = assessed(changed(BOOK, [CLAIMED], **{column: value})), assessed(without(CLAIMED))
    assert lost(results) == {reason: 1}
    assert figures(results) == figures(clean)
    assert results.reconciliation.used == clean.reconciliation.used
    line = set_aside(results)[reason]
    assert (line.exposure, line.claim_count) == ((0, 1) if column == "exposure" else (1, 0))


@pytest.mark.parametrize(
    ("model", "row", "value"),
    [
        *(({}, FREE, value) for value in (99, 999, 999.99, 450, 1e13)),
        ({}, CLAIMED, 999),
        (COST, FREE, 99_999),
        (COST, FREE, 1e13),
        (SEVERITY, CLAIMED, 999_999),
        (SEVERITY, CLAIMED, 1e12),
    ],
)
def test_an_absurd_prediction_is_set_aside_for_its_model(model, row, value):
    results = assessed(changed(BOOK, [row], **{model.get("predicted", "predicted"): value}), model, data=MONEY)
    clean = assessed(without(row), model, data=MONEY).models[0]
    assert lost(results) == {"impossible_prediction": 1}
    assert (results.models[0].recommendation, rounded(results.models[0].ae)) == (
        clean.recommendation,
        rounded(clean.ae),
    )


def test_an_absurd_challenger_has_not_scored_its_row():
    model = {"challenger": "rival"}
    absurd, blank = (assessed(changed(BOOK, [FREE], rival=value), model) for value in (999.0, None))
    assert absurd.models[0].rows.without_challenger == 1
    assert figures(absurd) == figures(blank)


@pytest.mark.parametrize("data", [{}, WITH_ID])
def test_codes_in_the_reference_do_not_bear_one_another_out(data):
    results = assessed(changed(BOOK, [7], exposure=999.0, claims=999, predicted=999.0), data=data)
    assert lost(results) == {"impossible_exposure": 1}
    assert figures(results) == figures(assessed(without(7), data=data))


def test_codes_are_known_in_totals_and_in_days():
    frame = BOOK.with_columns(predicted=pl.col("predicted") * pl.col("exposure"), exposure=pl.col("exposure") * 365)
    frame = changed(changed(frame, [FREE], exposure=9999.0), [CLAIMED], predicted=99.0, exposure=100.0)
    results = assessed(frame, {"predicted_is": "total"}, data={"exposure_unit": "days"})
    assert lost(results) == {"impossible_exposure": 1, "impossible_prediction": 1}


@pytest.mark.parametrize("value", [999_999_999, 1e12, 1e13, -999])
def test_an_absurd_amount_is_in_no_total(value):
    results = assessed(changed(BOOK, [CLAIMED], amount=value), COST, data=MONEY)
    assert lost(results) == {"no_amount": 1}
    assert results.reconciliation.impossible_amounts == 1
    assert results.reconciliation.read.claim_amount == pytest.approx(without(CLAIMED)["amount"].sum())


def test_an_absurd_premium_is_in_no_total():
    found = assessed(changed(BOOK, [FREE], premium=1e13), data=MONEY).reconciliation
    assert (found.impossible_premiums, found.status) == (1, "amber")
    assert found.used.premium == pytest.approx(without(FREE)["premium"].sum())


def test_a_code_for_no_claim_is_no_recovery():
    coded = BOOK.with_columns(amount=pl.when(pl.col("claims") == 0).then(-999.0).otherwise("amount"))
    for data in (MONEY, merged(MONEY, {"columns": {"claim_count": None}})):
        results = assessed(coded, COST, data=data)
        assert figures(results) == figures(assessed(BOOK, COST, data=data))
        assert results.reconciliation.coded_amounts == BOOK.filter(claims=0).height


def test_a_real_recovery_stays():
    found = assessed(changed(BOOK, [FREE], amount=-850.0), COST, data=MONEY).reconciliation
    assert found.used.claim_amount == pytest.approx(BOOK["amount"].sum() - 850)


def test_many_impossible_values_stop_the_build_unless_the_safeguard_is_off():
    frame = changed(BOOK, range(2000, 2100), claims=999)
    assert "100 rows have an impossible claim count" in refusal(frame)
    assert lost(assessed(frame, data={"skip_checks": "impossible_values"})) == {}


@pytest.mark.parametrize(
    "values",
    [
        {"exposure": 5000.0, "claims": 700, "amount": 1.4e6},
        {"exposure": 999.0, "claims": 140, "amount": 3e5},
        {"exposure": 6000.0, "claims": 999, "amount": 2e6},
        {"exposure": 5000.0, "claims": 2, "predicted": 0.0005},
        {"predicted": 300.0, "claims": 280, "amount": 6e5},
        {"amount": 1e9},
        {"amount": 9_999_999.0},
    ],
)
def test_a_fleet_on_one_row_and_a_huge_claim_are_used(values):
    for data in ({}, MONEY):
        results = assessed(changed(BOOK, [CLAIMED], **values), data=data)
        assert (lost(results), results.reconciliation.impossible_amounts) == ({}, 0)


def test_rating_cells_of_very_different_sizes_are_used():
    cell = pl.when(pl.col("age") < 70).then(0).otherwise(pl.int_range(pl.len()))
    frame = book(20_000).with_columns(pl.col("predicted") * pl.col("exposure"), cell=cell)
    cells = frame.group_by("period", "region", "cell").agg(pl.sum("exposure", "claims", "amount", "predicted"))
    assert lost(assessed(cells, {"predicted_is": "total"}, data=AMOUNTS | {"features": ["region"]})) == {}


@pytest.mark.parametrize("column", ["exposure", "claims", "amount", "premium", "cost"])
def test_with_the_safeguard_off_the_largest_values_still_give_results(column):
    data = MONEY | {"skip_checks": ["impossible_values", "period_units"]}
    assert assessed(changed(BOOK, [CLAIMED], **{column: 1e13}), COST, data=data).reconciliation.status == "amber"
