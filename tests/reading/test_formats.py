"""However the extract was saved, the results are the same bytes."""

import gzip
from datetime import date

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from deltalake import write_deltalake

import reportgen
from tests.books import AMOUNTS, assessed, book, changed, merged, refusal, set_aside

BOOK = book(400)
DATA = merged(AMOUNTS, {"columns": {"policy_id": "policy"}})
CSV = BOOK.write_csv()


def figures(frame=None, file=None, periods=None, **data):
    results = assessed(frame, data=merged(DATA, {"policies": file, **data}), periods=periods or {})
    return results.models[0].model_dump_json(), results.reconciliation.used


@pytest.fixture(scope="module")
def clean():
    return figures(BOOK)


def in_pounds(amount):
    return f"£{amount:,.2f}"


def workbook(path):
    with xlsxwriter.Workbook(path) as file:
        file.add_worksheet("Notes").write(0, 0, "Exported for the committee")
        sheet = file.add_worksheet("Extract")
        for line, row in enumerate([["Motor extract"], [], BOOK.columns, *BOOK.rows(), ["Total", None, 650]]):
            sheet.write_row(line, 1, row)


WRITERS = {
    "book.parquet": BOOK.write_parquet,
    "book.arrow": BOOK.write_ipc,
    "book.xlsx": workbook,
    "book.csv.gz": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "delta": lambda path: write_deltalake(path, BOOK.to_arrow()),
}
TEXTS = {
    "plain": CSV.encode(),
    "tabs": BOOK.write_csv(separator="\t").encode(),
    "windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "utf-16": BOOK.write_csv(separator="\t").encode("utf-16"),
    "bom": CSV.encode("utf-8-sig"),
    "decimal commas": BOOK.write_csv(separator=";", decimal_comma=True).encode(),
    "quoted": BOOK.write_csv(quote_style="always").encode(),
    "title, blanks and total": f"Motor extract, as at 2024\n\n{CSV}\n,,,,,,,,,\nTotal,,650,,,,,,90,\n".encode(),
    "subtotal": f"{CSV},2023 Total,330,,,,,,70,\n".encode(),
    "bare total": f"{CSV},,{BOOK['exposure'].sum():.1f},,,,,,{BOOK['claims'].sum()},\n".encode(),
    "units": CSV.replace("\n", "\n,,years,years,,,a year,£,-,£\n", 1).encode(),
    "header case": BOOK.rename(lambda name: f" {name.upper()} ").write_csv().encode(),
    "currency": BOOK.with_columns(amount=pl.Series(map(in_pounds, BOOK["amount"]))).write_csv().encode(),
    "blank for no claims": BOOK.with_columns(pl.col("claims", "amount").replace(0, None))
    .write_csv(null_value=".")
    .encode(),
}


@pytest.mark.parametrize("name", WRITERS)
def test_file_formats(name, clean, tmp_path):
    WRITERS[name](tmp_path / name)
    assert figures(file=tmp_path / name) == clean


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_saved(name, clean, tmp_path):
    (tmp_path / "book.csv").write_bytes(TEXTS[name])
    assert figures(file=tmp_path / "book.csv") == clean


@pytest.mark.parametrize(
    "convert",
    [pl.DataFrame.lazy, pl.DataFrame.to_arrow, pl.DataFrame.to_pandas, lambda f: f.to_pandas().convert_dtypes()],
)
def test_frames(convert, clean):
    assert figures(convert(BOOK)) == clean


def test_a_pandas_categorical_and_mixed_objects(clean):
    frame = BOOK.to_pandas().astype({"region": "category"})
    frame["age"] = pd.Series([str(age) if age % 2 else age for age in BOOK["age"]], dtype=object)
    assert figures(frame) == clean


def test_a_file_for_each_period(clean, tmp_path):
    for (period,), rows in BOOK.partition_by("period", as_dict=True, include_key=False).items():
        rows.write_csv(tmp_path / f"motor_{period}.csv")
    listed = [{"file": tmp_path / f"motor_{period}.csv", "period": period} for period in (2022, 2023)]
    for files in (tmp_path / "motor_*.csv", listed):
        assert figures(file=files, columns={"period": None}) == clean
    assert "listed twice" in refusal(None, data={"policies": [tmp_path / "motor_*.csv", tmp_path / "motor_2022.csv"]})


def test_predictions_in_a_file_of_their_own(clean, tmp_path):
    # As a spreadsheet leaves them, the ids have lost their leading zeros.
    scores = BOOK.select(pl.col("policy").cast(int) + 1, "predicted").reverse()
    rows = BOOK.drop("predicted").with_columns((pl.col("policy").cast(int) + 1).cast(str).str.zfill(7))
    data = {"predictions": {"file": tmp_path / "scores.csv", "match_on": "policy"}}
    scores.write_csv(tmp_path / "scores.csv")
    assert figures(rows, **data) == clean
    pl.concat([scores, scores.head(1).with_columns(predicted=9.0)]).write_csv(tmp_path / "scores.csv")
    assert "would multiply rows" in refusal(rows, data=data)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Q4 2022", "q1 2023"),
        ("2022-Q4", "2023-Q1"),
        (202212, 202303),
        ("Dec-22", "Mar-23"),
        ("31/12/2022", "01/02/2023"),
        ("12/31/2022", "02/01/2023"),
        ("31DEC2022", "01JAN2023"),
        ("2022-12-31 23:59:00", "2023-03-31T00:00:00Z"),
        (44926, 44927),
        (date(2022, 10, 1), date(2023, 3, 31)),
    ],
)
def test_spellings_of_periods_and_dates(first, second):
    def spelt(*labels):
        frame = BOOK.with_columns(pl.col("period").replace_strict(dict(zip(("2022", "2023"), labels, strict=True))))
        return figures(frame, periods={"reference": "2022Q4", "current": "2023Q1"})

    assert spelt(first, second) == spelt("2022Q4", "2023Q1")


def test_dates_that_could_be_either_way_round_need_the_spec_to_say(clean):
    frame = BOOK.with_columns(period="01/02/" + pl.col("period"))
    assert "could be day-first or month-first" in refusal(frame)
    assert figures(frame, date_order="day_first") == clean


def test_numbers_that_could_be_either_way_need_the_spec_to_say():
    frame = BOOK.with_columns(amount=pl.when(pl.col("claims") > 0).then(pl.lit("1,500")).otherwise(pl.lit("0")))
    assert "decimal point or a decimal comma" in refusal(frame, data=AMOUNTS)
    point, comma = (figures(frame, decimal=mark)[1].claim_amount for mark in ("point", "comma"))
    assert point == 1000 * comma > 0


def test_an_accountants_negative():
    frame = changed(BOOK.with_columns(amount=pl.lit("0.00")), [0], claims=1, amount="(£1,250.50)")
    assert figures(frame)[1].claim_amount == -1250.5


def test_a_region_called_na_is_a_level(tmp_path):
    (tmp_path / "book.csv").write_bytes(TEXTS["windows"])
    (model,) = assessed(None, data={"policies": tmp_path / "book.csv"}).models
    assert [band.label for band in model.factors[1].bands] == ["East", "Genève", "NA", "North"]


def test_rows_without_data_are_counted(tmp_path):
    (tmp_path / "book.csv").write_bytes(TEXTS["title, blanks and total"])
    assert set_aside(assessed(None, data={"policies": tmp_path / "book.csv"}))["blank"].rows == 3


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("book.csv", b"", "empty"),
        ("book.csv", CSV.splitlines()[0].encode(), "no rows under the header"),
        ("book.csv", CSV.replace("North", "North, Upper", 1).encode(), "more values than the header"),
        ("book.csv", CSV.replace(",North", ',"North', 1).encode(), "quotation mark"),
        ("book.csv", bytes(range(256)) * 9, "book.csv"),
        ("book.csv.gz", gzip.compress(CSV.encode())[:900], "cannot be read"),
        ("book.parquet", CSV.encode(), "cannot be read"),
        ("book.xlsx", CSV.encode(), "not a readable workbook"),
        ("book.sas7bdat", CSV.encode(), "not a readable SAS data set"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_get_a_message(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert message in refusal(None, data={"policies": tmp_path / name})


def test_an_address_is_never_opened():
    assert "only local or mounted files" in refusal(None, data={"policies": "s3://bucket/book.parquet"})


def test_something_that_is_no_frame():
    with pytest.raises(reportgen.InputError, match="Pass a polars, pandas"):
        assessed([1, 2, 3])


def test_a_broken_formula_is_not_read_as_no_claims(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as file:
        sheet = file.add_worksheet()
        rows = BOOK.with_columns(pl.col("claims").replace(0, None), unused=None)
        for line, row in enumerate([rows.columns, *rows.rows()]):
            sheet.write_row(line, 0, row)
        sheet.write_formula(7, BOOK.columns.index("claims"), "=1/0", None, "#DIV/0!")
    assert set_aside(assessed(None, data={"policies": tmp_path / "book.xlsx"}))["bad_count"].rows == 1


def test_a_pandas_index_and_single_precision(clean):
    assert (
        figures(BOOK.with_columns(pl.col("exposure", "predicted").cast(pl.Float32)).to_pandas().set_index("period"))
        == clean
    )


def test_a_column_of_a_type_that_cannot_be_read_is_named(tmp_path):
    BOOK.to_pandas().astype({"period": "period[Y]"}).to_parquet(tmp_path / "book.parquet")
    assert "the column 'period' holds" in refusal(None, data={"policies": tmp_path / "book.parquet"})
