"""Every row is used, or is counted with a reason."""

from datetime import date

import polars as pl
import pytest
from pytest import approx

from tests.books import AMOUNTS, WITH_ID, assessed, book, changed, judged, refusal, rounded, set_aside

BOOK = book(1000)
FAULTS = {
    "no_period": {"period": "soon"},
    "no_exposure": {"exposure": None},
    "negative_exposure": {"exposure": -0.5, "predicted": 0.123456},
    "claims_on_zero_exposure": {"exposure": 0.0, "claims": 1, "predicted": 0.123456},
    "bad_count": {"claims": -1, "predicted": 0.123456},
    "blank_claims": {"claims": None},
}


def assert_adds_up(found):
    assert found.read.rows + found.rows_added - found.rows_netted == found.used.rows + sum(
        s.rows for s in found.set_aside
    )
    for name in ("exposure", "claim_count"):
        assert getattr(found.read, name) == approx(sum(getattr(own, name) for own in (found.used, *found.set_aside)))


@pytest.mark.parametrize("reason", FAULTS)
def test_a_few_bad_rows_are_set_aside(reason):
    results = assessed(changed(BOOK, [1500, 1600], **FAULTS[reason]))
    assert {name: line.rows for name, line in set_aside(results).items()} == {reason: 2}
    assert results.reconciliation.status == "amber"
    assert_adds_up(results.reconciliation)


@pytest.mark.parametrize("reason", FAULTS)
def test_many_bad_rows_stop_the_build_with_examples(reason, tmp_path):
    changed(BOOK, range(1500, 1600), **FAULTS[reason]).write_csv(tmp_path / "book.csv")
    message = refusal(None, data={"policies": tmp_path / "book.csv"})
    assert "max_set_aside" in message
    assert "book.csv, row 15" in message


def test_rows_that_one_model_cannot_use_are_counted_for_it():
    model = judged(changed(BOOK, [1500], predicted=0.0))
    assert [(line.reason, line.rows) for line in model.rows.set_aside] == [("no_prediction", 1)]


def test_later_rows_and_empty_rows_are_counted_but_are_no_fault():
    frame = changed(book(1000, ("2022", "2023", "2024")), range(200), exposure=0.0, claims=0)
    results = assessed(frame)
    assert {name: line.rows for name, line in set_aside(results).items()} == {"later": 1000, "zero_exposure": 200}
    assert results.reconciliation.unusable_rows == 0
    assert_adds_up(results.reconciliation)


@pytest.mark.parametrize(("extra", "status"), [(0, "green"), (25, "red")])
def test_control_totals(extra, status):
    totals = {"rows": 2000, "claim_count": BOOK["claims"].sum() + extra, "claim_amount": BOOK["amount"].sum()}
    found = assessed(BOOK, data=AMOUNTS | {"control_totals": totals}).reconciliation
    assert (found.status, found.controls[1].difference) == (status, -extra)


def test_without_control_totals_the_reconciliation_is_not_green():
    assert assessed(BOOK).reconciliation.status == "untested"


@pytest.mark.parametrize("data", [{}, WITH_ID])
def test_a_row_and_its_reversal_vanish(data):
    void = book(100, seed=9).with_columns(policy="V" + pl.col("policy"), predicted=pl.col("predicted") + 0.00001)
    results = assessed(pl.concat([void, BOOK, void.with_columns(-pl.col("exposure", "claims"))]), data=data)
    assert rounded(results.models[0]) == rounded(judged(BOOK, data=data))
    assert_adds_up(results.reconciliation)


def test_a_mid_term_adjustment_is_netted():
    before = BOOK.tail(100).with_columns(claims=pl.lit(0, pl.Int64), exposure=pl.col("exposure") / 2)
    rows = pl.concat([BOOK, before.with_columns(-pl.col("exposure")), before.with_columns(pl.col("predicted") * 2)])
    rise = (before["exposure"] * before["predicted"]).sum()
    assert judged(rows, data=WITH_ID).ae.expected == approx(judged(BOOK).ae.expected + rise)


def test_a_claim_on_a_row_of_its_own_joins_its_policy():
    apart = pl.concat(
        [BOOK.with_columns(pl.col("claims") * 0), BOOK.filter(pl.col("claims") > 0).with_columns(exposure=0.0)]
    )
    assert rounded(judged(apart, data=WITH_ID)) == rounded(judged(BOOK, data=WITH_ID))


@pytest.mark.parametrize(("convention", "days"), [("last_day", 305), ("day_after", 304)])
def test_exposure_from_cover_dates_is_earned_to_the_valuation_date(convention, days):
    frame = BOOK.with_columns(start=pl.col("period") + "-01-01", end=pl.col("period") + "-11-01", claims=0)
    columns = {"exposure": None, "cover_start": "start", "cover_end": "end"}
    results = assessed(frame, as_at=date(2023, 1, 31), data={"columns": columns, "cover_end_is": convention})
    assert [period.exposure for period in results.reconciliation.periods] == approx([days / 0.36525, 31 / 0.36525])


def test_claims_on_a_row_that_spans_periods_are_not_guessed_at():
    frame = BOOK.with_columns(start=pl.lit("2022-07-01"), end=pl.lit("2023-06-30"))
    columns = {"period": None, "exposure": None, "cover_start": "start", "cover_end": "end"}
    assert "nothing says in which period they fell" in refusal(frame, data={"columns": columns})


def test_a_period_with_no_rows_lists_those_that_exist():
    assert "2022, 2023" in refusal(BOOK, periods={"current": "2024"})


def test_without_an_id_a_reversal_still_finds_the_very_row_that_it_undoes():
    frame, model = book(5000), {"target": "severity", "predicted": "severity"}
    again = frame.sample(2000, seed=1)
    rows = pl.concat([frame, again.with_columns(-pl.col("exposure", "claims", "amount")), again])
    assert rounded(judged(rows, model, data=AMOUNTS)) == rounded(judged(frame, model, data=AMOUNTS))


def test_a_period_missing_in_the_middle_is_reported_on_page_one():
    model = judged(book(1000, ("2021", "2023")), periods={"reference": "2021"})
    assert "The extract has no rows for 2022." in model.rationale.cautions
