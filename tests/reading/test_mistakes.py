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
