"""Rows outside the pack's periods are counted and no more, and however they are stored the results are the same."""

import polars as pl
import pytest
from deltalake import write_deltalake
from pytest import approx

import reportgen
import reportgen.workflows.building
from reportgen.book.extract import formats, reader, regrouping, table
from tests.books import (
    AMOUNTS,
    BRIEF,
    WITH_ID,
    assessed,
    book,
    changed,
    judged,
    merged,
    refusal,
    rounded,
    set_aside,
    spec,
)
from tests.late_claims import late_book, late_spec

c = pl.col
YEARS = [str(year) for year in range(2018, 2025)]
BOOK = book(400, YEARS)
IN_PACK = c("period").is_in(["2022", "2023"])
JULY = pl.date(c("period").cast(int), 7, 1)


@pytest.fixture
def rows_read(monkeypatch):
    """How many rows of each column reach the decoder."""
    counts, typed_batch = {}, reader.typed_batch

    def counting(raw, *rest):
        counts.update({name: counts.get(name, 0) + raw.height for name in raw.columns})
        return typed_batch(raw, *rest)

    monkeypatch.setattr(reader, "typed_batch", counting)
    return counts


def stored(kind, frame, folder):
    """A frame to pass, and the spec's data."""
    path = folder / kind
    match kind:
        case "lazy":
            return frame.lazy(), {}
        case "lazy folders":
            frame.write_parquet(path, partition_by="period")
            return pl.scan_parquet(path, hive_partitioning=True), {}
        case "folders":
            frame.lazy().sink_parquet(pl.PartitionBy(path, key="period", include_key=False), mkdir=True)
        case "delta":
            write_deltalake(path, frame.to_arrow(), partition_by=["period"])
        case "csv":
            frame.write_csv(path := folder / "book.csv")
        case "parquet":
            frame.write_parquet(path := folder / "book.parquet", row_group_size=300)
        case "named files":
            path.mkdir()
            for (year,), rows in frame.partition_by("period", as_dict=True, include_key=False).items():
                rows.write_parquet(path / f"motor_{year}.parquet")
            return None, {"policies": path, "columns": {"period": None}}
    return None, {"policies": path}


KINDS = ["lazy", "lazy folders", "folders", "delta", "parquet", "named files"]


def test_they_change_no_figure_and_are_counted_with_their_totals():
    results = assessed(BOOK, data=AMOUNTS)
    assert results.models == assessed(BOOK.filter(IN_PACK), data=AMOUNTS).models
    assert results.reconciliation.read.rows == 2800
    for reason, rows in (("earlier", BOOK.filter(c("period") < "2022")), ("later", BOOK.filter(period="2024"))):
        line = set_aside(results)[reason]
        totals = line.rows, line.exposure, line.claim_count, line.claim_amount
        assert totals == approx(rows.select(pl.len(), pl.sum("exposure", "claims", "amount")).row(0))
        assert not line.unusable


@pytest.mark.parametrize("kind", KINDS)
def test_of_a_file_outside_the_pack_only_the_totals_are_read(kind, tmp_path, rows_read):
    frame, data = stored(kind, BOOK, tmp_path)
    results = assessed(frame, data=merged(merged(AMOUNTS, WITH_ID), data))
    assert (rows_read["exposure"], rows_read["amount"]) == (2800, 2800)
    in_full = 800 if kind in ("folders", "named files") else 2800
    assert (rows_read["policy"], rows_read["predicted"], rows_read["region"]) == (in_full,) * 3
    assert results.to_json() == assessed(BOOK, data=merged(AMOUNTS, WITH_ID)).to_json()


@pytest.mark.parametrize("period", [JULY, JULY.cast(pl.Datetime), JULY.dt.to_string("%d %b %Y"), c("period").cast(int)])
def test_any_spelling_of_the_period_leaves_the_same_rows_out(period):
    results = assessed(BOOK.with_columns(period=period).lazy())
    assert results.to_json() == assessed(BOOK).to_json()


def test_a_timestamp_is_kept_that_its_zone_puts_in_the_pack():
    new_year = pl.datetime(c("period").cast(int) - 1, 12, 31, 23, time_zone="UTC")
    in_berlin = assessed(BOOK.with_columns(period=new_year).lazy(), data={"time_zone": "Europe/Berlin"})
    assert in_berlin.to_json() == assessed(BOOK).to_json()


@pytest.mark.parametrize("kind", ["csv", *KINDS])
def test_a_fault_in_their_features_stops_nothing(kind, tmp_path):
    faulty = changed(BOOK.cast({"age": pl.String}), [2799], age="old")
    frame, data = stored(kind, changed(faulty, range(1500), predicted=None), tmp_path)
    assert assessed(frame, data=data).to_json() == assessed(BOOK).to_json()


@pytest.mark.parametrize("order", [BOOK, BOOK.sort("region", maintain_order=True), BOOK.reverse()])
def test_a_message_gives_a_rows_number_in_the_whole_table(order, tmp_path):
    rows = order.with_row_index().filter(period="2023")["index"][-30:]
    faulty = changed(order, rows, exposure=None)
    faulty.write_parquet(tmp_path / "book.parquet")
    message = refusal(None, data={"policies": tmp_path / "book.parquet"})
    assert f"book.parquet, row {rows[0] + 1}: exposure is blank" in message
    assert f"row {rows[4] + 1}: exposure is blank" in refusal(faulty.lazy())


def test_history_shows_periods_before_the_reference():
    def shown(**periods):
        return [own.period for own in assessed(BOOK, periods=periods).models[0].trend]

    assert shown() == ["2022", "2023"]
    assert shown(history=1) == ["2021", "2022", "2023"]
    assert shown(history=240) == YEARS[:-1]


def test_development_is_estimated_from_every_period():
    policies, claims = late_book(600)
    late = late_spec(periods={"reference": {"from": "2023Q1", "to": "2023Q3"}})
    assert reportgen.assess(late, policies, claims).models[0].trend[0].period == "2022Q1"


def test_a_wrong_period_is_told_every_period_that_the_table_has():
    assert "2018, 2019, 2020, 2021, 2022, 2023, 2024" in refusal(BOOK.lazy(), periods={"reference": "2017"})


@pytest.mark.parametrize("kind", ["csv", "parquet", "folders"])
@pytest.mark.parametrize("with_id", [{}, WITH_ID])
def test_their_claims_in_a_claims_file_are_not_unmatched(kind, with_id, tmp_path, monkeypatch):
    claims = BOOK.select(c("policy").repeat_by("claims").explode()).drop_nulls()
    data = merged({"columns": {"claim_count": None}, "claims": {"match_on": "policy"}}, with_id)
    whole = assessed(BOOK, claims=claims, data=data)
    assert (whole.reconciliation.claims_file.matched, whole.reconciliation.claims_file.unmatched) == (claims.height, 0)
    assert set_aside(whole)["earlier"].claim_count == BOOK.filter(c("period") < "2022")["claims"].sum()
    for module in (table, formats, regrouping):
        monkeypatch.setattr(module, "BATCH_ROWS", 300)
    monkeypatch.setattr(regrouping, "BYTES_IN_MEMORY", 30_000)
    frame, files = stored(kind, BOOK, tmp_path)
    assert assessed(frame, claims=claims, data=merged(data, files)).to_json() == whole.to_json()


def test_cover_that_runs_into_the_pack_is_kept():
    covers = BOOK.with_columns(start=JULY, end=JULY.dt.offset_by("1y") - pl.duration(days=1)).drop("period")
    claims = covers.filter(c("claims") > 0).select("policy", lost=c("start").dt.offset_by("8mo"))
    columns = {"period": None, "exposure": None, "claim_count": None, "cover_start": "start", "cover_end": "end"}
    data = {"columns": columns, "claims": {"match_on": "policy", "loss_date": "lost"}}
    results = assessed(covers.lazy(), claims=claims, data=data)
    assert [own.rows for own in results.reconciliation.periods] == [800, 800]
    assert [own.exposure for own in results.reconciliation.periods] == approx([400 * 365 / 365.25] * 2)
    assert results.to_json() == assessed(covers, claims=claims, data=data).to_json()


def test_rows_without_a_period_are_not_taken_for_earlier_ones():
    frame = changed(BOOK, [0, 1], period=None)
    assert set_aside(assessed(frame.lazy()))["no_period"].rows == 2
    assert rounded(assessed(frame.lazy())) == rounded(assessed(frame))


def test_a_pack_from_before_the_key_history_still_reproduces(tmp_path, monkeypatch):
    recorded = reportgen.workflows.building.for_the_record

    def without_history(own):
        content = recorded(own)
        del content["periods"]["history"]
        return content

    monkeypatch.setattr(reportgen.workflows.building, "for_the_record", without_history)
    reportgen.build(spec(periods={"history": 240}, look=BRIEF), tmp_path / "pack", BOOK, formats="html")
    assert reportgen.reproduce(tmp_path / "pack", tmp_path, policies=BOOK) == []


@pytest.mark.parametrize("kind", ["folders", "named files"])
def test_a_row_without_totals_is_told_from_a_blank_one(kind, tmp_path):
    rows = changed(BOOK, [0], exposure=None, claims=None)
    frame, data = stored(kind, rows, tmp_path)
    second = sorted(tmp_path.rglob("*.parquet"))[1]
    pl.concat([own := pl.read_parquet(second), own.clear(1)]).write_parquet(second)
    lines = set_aside(assessed(frame, data=data))
    assert (lines["earlier"].rows, lines["blank"].rows) == (1600, 1)


@pytest.mark.parametrize("kind", ["csv", *KINDS])
def test_they_do_not_decide_whether_a_feature_is_a_number(kind, tmp_path):
    age = pl.when(c("period") < "2021").then(pl.format("A{}", "age")).otherwise(c("age").cast(str))
    frame, data = stored(kind, BOOK.with_columns(age=age), tmp_path)
    assert assessed(frame, data=data).to_json() == assessed(BOOK).to_json()


def test_an_earlier_folder_is_read_by_its_own_conventions(tmp_path):
    with_comma = c("exposure", "predicted").cast(str).str.replace(".", ",", literal=True)
    rows = changed(BOOK.with_columns(with_comma), range(400), exposure="1,000")
    rows = rows.with_columns(day=pl.date(2020, 5, c("age") % 28 + 1).dt.to_string("%d/%m/%Y"))
    rows.select("policy", "day", rate="predicted").write_parquet(tmp_path / "rates.parquet")
    frame, data = stored("folders", rows, tmp_path)
    data["predictions"] = {"file": tmp_path / "rates.parquet", "match_on": ["policy", "day"]}
    assert assessed(frame, {"predicted": "rate"}, data=data | {"decimal": "comma"}).models[0].ae == judged(BOOK).ae
    del data["predictions"]
    assert assessed(frame, data=data).models[0].ae == judged(BOOK).ae


def test_a_period_column_named_like_a_pattern():
    results = assessed(BOOK.rename({"period": "^p.*$"}).lazy(), data={"columns": {"period": "^p.*$"}})
    assert results.models[0].ae == judged(BOOK).ae
