"""The shortcuts that a large book takes lose nothing."""

import errno
import io
import tempfile
import time

import numpy as np
import polars as pl
import pytest

import reportgen
from reportgen.book.extract import formats, partitions, reader, regrouping, table
from reportgen.book.extract.distinct import new_dictionary, numbered, texts_at
from reportgen.book.extract.keys import alike_rows
from reportgen.book.screen import cache
from reportgen.book.screen.features import FeatureValues
from reportgen.book.survey.histogram import Histogram, RowWeights
from tests.books import WITH_ID, assessed, book, changed, in_period, refusal, saved, set_aside, spec

BOOK = book(1500, truth=in_period("2023", pl.when(pl.col("region") == "North").then(1.8).otherwise(1)))
REVERSED = pl.concat([BOOK, BOOK[:50].with_columns(-pl.col("exposure", "claims"))])


def figures(results):
    return results.models[0].model_dump_json(), results.reconciliation


@pytest.fixture
def in_small_batches(monkeypatch):
    monkeypatch.setattr(table, "BATCH_ROWS", 400)
    monkeypatch.setattr(formats, "BATCH_ROWS", 400)
    monkeypatch.setattr(formats, "VALUES_AHEAD", 7700)
    monkeypatch.setattr(cache, "BYTES_IN_MEMORY", 30_000)
    monkeypatch.setattr(partitions, "BATCHES_ALONE", 0)


@pytest.fixture
def rows_decoded(monkeypatch):
    heights, typed_batch = [], reader.typed_batch
    monkeypatch.setattr(reader, "typed_batch", lambda raw, *rest: heights.append(raw.height) or typed_batch(raw, *rest))
    return heights


@pytest.mark.parametrize("frame", [BOOK, REVERSED], ids=["plain", "reversals"])
@pytest.mark.parametrize("row_group_size", [70, 1000, 5000])
def test_parquet_row_groups_change_no_byte(frame, row_group_size, tmp_path, request):
    whole, path = figures(assessed(frame)), saved(tmp_path, frame, spec())
    frame.write_parquet(tmp_path / "book.parquet", row_group_size=row_group_size)
    request.getfixturevalue("in_small_batches")
    assert figures(reportgen.assess(path)) == whole


@pytest.mark.parametrize("data", [{}, WITH_ID])
def test_a_book_is_read_once(data, in_small_batches, rows_decoded):
    assessed(BOOK, data=data)
    assert sum(rows_decoded) == BOOK.height


def test_a_value_that_parquets_dictionary_holds_for_no_row_is_not_seen(tmp_path):
    extra = changed(BOOK[:10], range(10), policy="gone", region="Atlantis", period="03/04/2023")
    pl.concat([extra, BOOK]).write_parquet(tmp_path / "book.parquet")
    rest = pl.scan_parquet(tmp_path / "book.parquet").filter(pl.col("policy") != "gone")
    assert figures(assessed(rest)) == figures(assessed(BOOK))


@pytest.mark.parametrize("dtype", [pl.Categorical, pl.Enum(["North", "NA", "Genève", "East", "Unused"])])
def test_categories_read_as_text_does(dtype):
    assert figures(assessed(BOOK.cast({"region": dtype, "period": pl.Categorical}))) == figures(assessed(BOOK))


def test_a_row_with_several_faults_is_counted_once_under_the_first():
    frame = changed(changed(BOOK, [0, 1, 2], exposure=None), [2, 3], claims=None, period="2031")
    counted = {reason: line.rows for reason, line in set_aside(assessed(frame)).items()}
    assert counted == {"later": 2, "no_exposure": 2}


@pytest.mark.parametrize(
    "values",
    [
        pl.Series([f"v{n % 70_000}" for n in range(120_000)] + [None]),
        pl.Series([f"v{n}" for n in range(256)] + [None]),
        pl.Series(["same"] * 5),
        pl.Series([None], dtype=pl.String),
        pl.Series([], dtype=pl.String),
        pl.Series([3.0, None, -2.0, 3.0, 7.0]),
        pl.Series([0.0, 255.0, None]),
        pl.Series([-1.0, 1e-20, 4.0]),
        pl.Series([1.0, 2.5, 4.0]),
        pl.Series([0.0, 1e6]),
        pl.Series([2.0**53, None]),
        pl.Series([0.5, float("inf"), 1e300, 0.5]),
        pl.Series([None, None], dtype=pl.Float64),
        pl.Series([], dtype=pl.Float64),
    ],
)
def test_numbering_distinct_values_loses_none(values):
    distinct, positions = numbered(values)
    assert len(distinct) == values.n_unique()
    assert distinct.gather(positions).to_list() == values.to_list()

    is_text, anchor = values.dtype == pl.String, new_dictionary()
    feature = FeatureValues.of(values.cast(anchor.dtype) if is_text else values)
    distinct = texts_at(anchor, np.arange(len(values) + 1)).to_list() if is_text else feature.values
    restored = [distinct[position] for position in feature.by_row(np.arange(len(distinct)))]
    assert [value if value == value else None for value in restored] == values.to_list()


def test_a_histogram_of_many_values_is_summed_as_it_grows():
    histogram, values = Histogram(), np.arange(60_000.0)
    for _ in range(10):
        histogram.add(FeatureValues(values, None), RowWeights(np.full(len(values), 3), None))
    summed = histogram.table().sort("key")
    assert len(histogram.parts) < 6
    assert summed["key"].to_list() == summed["low"].to_list() == values.tolist()
    assert set(summed.select("rows", "weight").rows()) == {(10, 30)}


def test_categories_are_trimmed_before_rows_are_compared():
    padded = REVERSED.with_columns(
        region=pl.col("region") + pl.when(pl.col("exposure") < 0).then(pl.lit(" ")).otherwise(pl.lit(""))
    )
    assert figures(assessed(padded.cast({"region": pl.Categorical}))) == figures(assessed(REVERSED))


@pytest.mark.parametrize("kind", ["parquet", "arrow"])
@pytest.mark.parametrize("kept", [0.2, 0.5, 0.8])
def test_a_file_that_has_lost_its_middle_is_refused(kind, kept, tmp_path):
    path, frame = tmp_path / f"book.{kind}", BOOK.sample(fraction=1, shuffle=True, seed=1)
    frame.write_parquet(path, row_group_size=300) if kind == "parquet" else frame.write_ipc(path, record_batch_size=300)
    data = path.read_bytes()
    footer = int.from_bytes(data[-8:-4], "little") + 8 if kind == "parquet" else 3000
    path.write_bytes(data[: int((len(data) - footer) * kept)] + data[-footer:])
    assert "Check that it is whole" in refusal(None, data={"policies": str(path)})


def test_batches_that_end_early_are_refused(monkeypatch):
    monkeypatch.setattr(pl.LazyFrame, "collect_batches", lambda frame, **_: iter([frame.head(2900).collect()]))
    assert "it has 3,000 rows, but 2,900 were read" in refusal(BOOK.lazy())


def test_a_column_that_begins_empty_is_read_as_its_values_show(in_small_batches):
    frame = changed(BOOK, range(900), age=None)
    assert figures(assessed(frame.cast({"age": pl.String}))) == figures(assessed(frame))


@pytest.mark.parametrize("limit", [(regrouping, "BYTES_IN_MEMORY"), (cache, "BYTES_IN_MEMORY")], ids=["sort", "cache"])
def test_without_room_on_the_disk_the_folder_is_named(limit, monkeypatch):
    class Full(io.BytesIO):
        def write(self, _):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(*limit, 0)
    monkeypatch.setattr(tempfile, "TemporaryFile", Full)
    assert f"{tempfile.gettempdir()} (No space left on device)" in refusal(BOOK, data=WITH_ID)


@pytest.mark.parametrize("good_batches", range(1, 5))
@pytest.mark.parametrize("fails_in", ["reading", "decoding"])
def test_a_fault_is_the_error_raised_though_other_threads_are_sorting(fails_in, good_batches, monkeypatch):
    def fault():
        raise reportgen.InputError("a bad line")

    def pending():
        yield from [lambda: time.sleep(0.004) or BOOK] * good_batches
        yield fault() if fails_in == "reading" else fault

    monkeypatch.setattr(partitions, "BATCHES_ALONE", 0)
    monkeypatch.setattr(regrouping, "BATCH_ROWS", 30)
    monkeypatch.setattr(regrouping, "BYTES_IN_MEMORY", 0)
    with (
        pytest.raises(reportgen.InputError, match="a bad line"),
        regrouping.grouped(pending(), regrouping.Grouping(("policy",))) as steps,
    ):
        partitions.in_threads(list, steps)


def test_no_fault_passes_for_the_end_of_the_book():
    with pytest.raises(RuntimeError):
        partitions.in_threads(list, [lambda: 1, lambda: next(iter([])), lambda: 3])


def test_rows_are_alike_by_their_keys_and_not_by_a_hash(monkeypatch):
    keys, hash_rows = pl.DataFrame({"id": ["a", "b", "a", "c"]}), pl.DataFrame.hash_rows
    monkeypatch.setattr(pl.DataFrame, "hash_rows", lambda rows, seed: hash_rows(rows, seed) * int(seed > 0))
    first, other, again, last = alike_rows(keys)
    assert first == again >= 0 and other == last == -1
