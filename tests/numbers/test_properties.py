"""What must not change a figure."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from reportgen.book.extract import partitions, regrouping, table
from tests.books import AMOUNTS, WITH_ID, assessed, book, judged, merged

MODELS = [
    {"id": "frequency", "target": "frequency", "predicted": "predicted", "challenger": "rival"},
    {"id": "severity", "target": "severity", "predicted": "severity", "extra_losses": ["pinball"]},
]


def full_book(seed):
    noise = np.random.default_rng(seed).lognormal(0, 0.2, 3000)
    return book(1500, seed=seed).with_columns(rival=pl.col("predicted") * noise, age=pl.col("age") + noise)


def headline(model):
    parts = model.decomposition
    return [model.ae.ratio, model.gini.current, model.psi.value, parts.mcb, parts.dsc, *(c.value for c in model.csi)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("data", [AMOUNTS, merged(AMOUNTS, WITH_ID), merged(AMOUNTS, {"columns": {"time": "age"}})])
def test_row_order_changes_no_byte(seed, data):
    frame = full_book(seed).with_columns(pl.col("policy").str.slice(0, 6))
    shuffled = frame.sample(fraction=1, shuffle=True, seed=seed)
    first, second = (assessed(rows, data=data, models=MODELS).to_json() for rows in (frame, shuffled))
    assert first == second


@pytest.mark.parametrize("data", [AMOUNTS, merged(AMOUNTS, WITH_ID)])
def test_small_batches_and_a_spill_to_disk_change_no_byte(data, monkeypatch):
    frame = full_book(1).with_columns(pl.col("policy").str.slice(-3))
    whole = assessed(frame, data=data, models=MODELS).to_json()
    for module in (table, regrouping):
        monkeypatch.setattr(module, "BATCH_ROWS", 400)
    monkeypatch.setattr(regrouping, "BYTES_IN_MEMORY", 70_000)
    monkeypatch.setattr(partitions, "BATCHES_ALONE", 0)
    assert assessed(frame, data=data, models=MODELS).to_json() == whole


@pytest.mark.parametrize("seed", range(3))
def test_splitting_a_policys_row_changes_no_figure_or_test(seed):
    frame = book(seed=seed)
    pieces = pl.concat(
        [frame.with_columns(pl.col("exposure") * 0.25), frame.with_columns(pl.col("exposure") * 0.75, claims=0)],
        how="vertical_relaxed",
    )
    whole, split = judged(frame, data=WITH_ID), judged(pieces, data=WITH_ID)
    assert headline(split) == approx(headline(whole))
    assert [split.ae.p_value, split.ae.dispersion, split.decomposition.test.mcb.p_value] == approx(
        [whole.ae.p_value, whole.ae.dispersion, whole.decomposition.test.mcb.p_value]
    )


@pytest.mark.parametrize("factor", [0.8, 1.7])
def test_scaling_predictions_moves_the_level_alone(factor):
    frame = book()
    plain, scaled = judged(frame), judged(frame.with_columns(pl.col("predicted") * factor))
    assert scaled.ae.ratio == approx(plain.ae.ratio / factor)
    assert scaled.gini.current == approx(plain.gini.current)
    assert scaled.decomposition.dsc == approx(plain.decomposition.dsc)


@pytest.mark.parametrize("factor", [0.001, 1e6])
def test_the_unit_of_money_changes_no_test(factor):
    model, frame = {"target": "severity", "predicted": "severity"}, book()
    plain = judged(frame, model, data=AMOUNTS)
    scaled = judged(frame.with_columns(pl.col("amount", "severity") * factor), model, data=AMOUNTS)
    assert [*headline(scaled), scaled.ae.p_value] == approx([*headline(plain), plain.ae.p_value])


def test_totals_and_days_read_as_rates_and_years_do():
    frame = book()
    other = frame.with_columns(pl.col("predicted") * pl.col("exposure"), pl.col("exposure") * 365.25)
    assert headline(judged(other, {"predicted_is": "total"}, data={"exposure_unit": "days"})) == approx(
        headline(judged(frame))
    )


def test_the_order_of_the_claims_keys_changes_no_byte():
    # Every policy of a region is alike, so only its key says which of them a reversal undoes.
    rate = pl.col("predicted").max().over("region")
    frame = book(600).with_columns(age=40, use=pl.lit("U"), exposure=1.0, predicted=rate)
    claims = frame.filter(pl.col("claims") > 0).select("policy", "period")
    undone = frame.filter(pl.col("claims") == 0).tail(40)
    frame = pl.concat([frame, undone.with_columns(exposure=-1.0), undone.with_columns(exposure=0.5)])
    first, second = (
        assessed(frame, claims=claims, data={"columns": {"claim_count": None}, "claims": {"match_on": keys}})
        for keys in (["policy", "period"], ["period", "policy"])
    )
    assert first.to_json() == second.to_json()
