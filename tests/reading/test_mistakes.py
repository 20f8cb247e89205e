"""Slips that would give a wrong verdict stop the build. A model that is merely bad does not."""

import polars as pl
import pytest

from tests.books import assessed, book, changed, in_period, judged, refusal

BOOK = book()
PREDICTED, EXPOSURE = pl.col("predicted"), pl.col("exposure")


@pytest.mark.parametrize(
    ("frame", "model", "remedy"),
    [
        (BOOK.with_columns(PREDICTED * EXPOSURE), {}, "predicted_is: total"),
        (BOOK.with_columns(in_period("2023", EXPOSURE)), {}, "predicted_is: total"),
        (BOOK, {"predicted_is": "total"}, "predicted_is: rate"),
        (BOOK.with_columns(pl.col("claims") / EXPOSURE), {}, "claim rates, not counts"),
        (BOOK.with_columns((EXPOSURE * 365).round()), {}, "exposure_unit: days"),
        (BOOK.with_columns((EXPOSURE * 12).round()), {}, "exposure_unit: months"),
        (changed(BOOK, range(0, 6000, 10), predicted=None), {}, "Score every row"),
        (pl.concat([BOOK, BOOK]), {}, "appended twice"),
        (pl.concat([BOOK, BOOK.filter(period="2023")]), {}, "appended twice"),
    ],
)
def test_mistakes_are_named_with_their_remedy(frame, model, remedy):
    assert remedy in refusal(frame, model, data={"columns": {"policy_id": "policy"}})


@pytest.mark.parametrize("factor", [0.2, 5.0])
def test_a_model_that_is_far_off_still_gets_its_pack(factor):
    assert judged(book(truth=PREDICTED * factor)).recommendation == "RECALIBRATE"


def test_a_row_may_hold_many_years():
    grouped = book(20_000).group_by("period", "age", "region", "use", "predicted").agg(pl.sum("exposure", "claims"))
    assert grouped["exposure"].mean() > 5
    assert judged(grouped).ae.ratio == pytest.approx(judged(book(20_000)).ae.ratio)


def test_a_safeguard_can_be_switched_off_in_the_open():
    found = assessed(BOOK.with_columns(PREDICTED * EXPOSURE), data={"skip_checks": "prediction_units"}).reconciliation
    assert (found.skipped_checks, found.status) == (["prediction_units"], "amber")


COVER = {"exposure": None, "cover_start": "start", "cover_end": "end", "claim_count": None}


@pytest.mark.parametrize(("column", "read_as"), [("total", "rate"), ("predicted", "total")])
def test_units_are_checked_against_the_whole_cover_where_it_is_split(column, read_as):
    start = pl.date(pl.col("period").cast(int), 1, 1) + pl.duration(days=pl.int_range(pl.len()) % 365)
    frame = BOOK.with_columns(
        start=start, end=start + pl.duration(days=(EXPOSURE * 364).cast(int)), total=PREDICTED * EXPOSURE
    )
    claims = frame.filter(pl.col("claims") > 0).select("policy", "start")
    data = {"columns": COVER | {"period": None}, "claims": {"match_on": "policy", "loss_date": "start"}}
    given = {"claims": claims, "data": data, "periods": {"current": "2023Q4"}}
    assert "Set 'predicted_is" in refusal(frame, {"predicted": column, "predicted_is": read_as}, **given)
    right = {"predicted": column, "predicted_is": "rate" if read_as == "total" else "total"}
    assert judged(frame, right, **given).assessed_period == "2023Q4"


def test_lists_of_policies_in_force_would_earn_each_cover_twice():
    frame = BOOK.with_columns(start=pl.lit("2022-07-01"), end=pl.lit("2023-06-30"))
    assert "list of policies in force" in refusal(frame, data={"columns": COVER | {"claim_count": "claims"}})


def test_monthly_rows_in_months():
    frame = book(20_000, ("2023-01", "2023-02"), truth=PREDICTED / 12)
    assert "exposure_unit: months" in refusal(frame, periods={"reference": "2023-01", "current": "2023-02"})
