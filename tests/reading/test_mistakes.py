"""Slips that would give a wrong verdict stop the build. A model that is merely bad does not."""

import polars as pl
import pytest

import reportgen
from tests.books import AMOUNTS, WITH_ID, assessed, book, changed, in_period, judged, refusal, validation_spec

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
        (BOOK.with_columns(claims=pl.col("amount").round()), {}, "holds amounts"),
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


COSTED = BOOK.with_columns(cost=PREDICTED * pl.col("severity"))
COST = {"target": "burning_cost", "predicted": "cost"}
SEVERITY = {"target": "severity", "predicted": "severity"}


def scaled(column, factor, period=None):
    return COSTED.with_columns(
        pl.col(column) * (pl.when(pl.col("period") == period).then(factor).otherwise(1) if period else factor)
    )


@pytest.mark.parametrize(
    ("frame", "model", "cause"),
    [
        (scaled("predicted", 100), {}, "percentages"),
        (scaled("predicted", 1000), {}, "per mille"),
        (scaled("predicted", 1 / 12), {}, "for a month"),
        (scaled("amount", 100), COST, "amounts are in pence"),
        (scaled("amount", 100), SEVERITY, "amounts are in pence"),
        (scaled("amount", 0.001), SEVERITY, "in thousands"),
        (COSTED, {"predicted": "cost"}, "holds a cost, not a frequency"),
        (COSTED, {"challenger": "cost"}, "'cost' holds a cost, not a frequency"),
        (COSTED, {"target": "burning_cost"}, "holds a frequency, not a cost"),
    ],
)
def test_a_reference_that_is_many_times_out_is_refused_with_its_likely_cause(frame, model, cause):
    message = refusal(frame, model, data=AMOUNTS)
    assert cause in message
    assert "skip_checks: reference_level" in message


def test_a_training_sample_that_is_many_times_out_is_refused():
    with pytest.raises(reportgen.InputError, match="In Train, claims are about 1/"):
        reportgen.assess(validation_spec(), scaled("predicted", 100))


def test_a_reference_known_to_be_far_out_can_be_let_through():
    assert judged(scaled("predicted", 100), data={"skip_checks": "reference_level"}).ae.ratio < 0.02


@pytest.mark.parametrize("factor", [100, 0.01])
@pytest.mark.parametrize(("column", "model"), [("predicted", {}), ("cost", COST), ("amount", COST), ("amount", {})])
def test_a_later_period_in_other_units_is_refused(column, model, factor):
    message = refusal(scaled(column, factor, "2023"), model, data=AMOUNTS)
    assert "In 2023," in message
    assert "other units" in message


def test_young_claims_thin_books_large_losses_and_bad_years_are_not_other_units():
    young = book(truth=in_period("2023", 0.01)).with_columns(pl.col("amount") * in_period("2023", 0.02) / PREDICTED)
    assert judged(young, data=AMOUNTS, as_at="2024-01-05").assessed_period is None
    assert judged(book(truth=PREDICTED * 0.01), as_at="2023-12-31", periods={"maturity_months": 36}).status != "green"
    assert judged(book(truth=in_period("2023", 12))).ae.ratio > 10
    claimed = COSTED["claims"].arg_max()
    assert assessed(changed(COSTED, [claimed], amount=1e9), COST, data=AMOUNTS).reconciliation.unusable_rows == 0
    for seed in range(8):
        assert assessed(book(50, seed=seed), SEVERITY, data=AMOUNTS).reconciliation.unusable_rows == 0


LATEST = BOOK.filter(period="2023")
RESCORED = LATEST.with_columns(PREDICTED * 1.03)
TARIFF = book(truth=0.1 + 0 * PREDICTED).with_columns(predicted=0.1, exposure=1.0)


@pytest.mark.parametrize("data", [{}, AMOUNTS, WITH_ID])
@pytest.mark.parametrize("again", [BOOK, LATEST, RESCORED, LATEST.head(2400), pl.concat([LATEST, LATEST])])
def test_rows_appended_again_are_refused_with_or_without_an_id(again, data):
    assert "appended twice" in refusal(pl.concat([BOOK, again]).sample(fraction=1, shuffle=True, seed=1), data=data)


@pytest.mark.parametrize("features", [[], ["region"], ["region", "use"], ["age"], ["age", "region", "use"]])
def test_a_small_tariffs_rows_are_honestly_alike(features):
    assert assessed(TARIFF, data={"features": features}).reconciliation.used.rows == TARIFF.height


def test_a_small_tariff_appended_twice_is_refused():
    assert "appended twice" in refusal(pl.concat([TARIFF, TARIFF]), data={"features": ["region", "use"]})


def test_a_copy_of_a_file_is_refused_by_name(tmp_path):
    for name, rows in {"a": BOOK.head(500), "a - Copy": BOOK.head(500), "b": BOOK.tail(-500)}.items():
        rows.write_csv(tmp_path / f"{name}.csv")
    assert "a - Copy.csv and a.csv are identical" in refusal(None, data={"policies": tmp_path / "*.csv"})
