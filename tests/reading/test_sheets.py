"""What workbooks and hand-made tables hold besides plain rows."""

import zipfile
from datetime import date

import openpyxl
import polars as pl
import pytest
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from tests.books import AMOUNTS, assessed, book, changed, judged, refusal, set_aside

BOOK = book(400)


def workbook(frame, **cells):
    """Each keyword is a column's name, and gives new values for its first cells."""
    file = openpyxl.Workbook()
    for row in (frame.columns, *frame.rows()):
        file.active.append(row)
    for name, values in cells.items():
        for row, value in enumerate(values, 2):
            file.active.cell(row, frame.columns.index(name) + 1).value = value
    return file


@pytest.fixture
def stored(tmp_path):
    def save(file):
        file.save(tmp_path / "book.xlsx")
        return {"policies": tmp_path / "book.xlsx"}

    return save


@pytest.mark.parametrize("features", [["cover"], ["cover", "age"]])
@pytest.mark.parametrize("first", ["cover", "policy"])
def test_a_cover_called_total_is_data(features, first, tmp_path, stored):
    frame = BOOK.with_columns(
        pl.col("claims").replace(0, None),
        age=pl.when(pl.col("age") > 30).then("age"),
        cover=pl.when(pl.col("region") == "North").then(pl.lit("Total")).otherwise(pl.lit("Third party")),
    ).select(first, pl.exclude(first))
    total = frame.select(pl.sum("exposure", "claims"), cover=pl.lit("Total"))
    pl.concat([frame, total], how="diagonal").write_csv(tmp_path / "book.csv")
    for file in ({"policies": tmp_path / "book.csv"}, stored(workbook(frame))):
        assert judged(None, data=file | {"features": features}) == judged(frame, data={"features": features})


def test_the_margins_of_a_pivot_table_are_no_data(tmp_path):
    sums = pl.sum("exposure", "claims"), pl.mean("predicted")
    cells = BOOK.group_by("region", "period", "use").agg(*sums)
    margins = BOOK.group_by("period", "use").agg(*sums, region=pl.lit("Total"))
    pl.concat([cells, margins], how="diagonal").write_csv(tmp_path / "book.csv")
    results = assessed(None, data={"policies": tmp_path / "book.csv", "features": ["region", "use"]})
    assert (set_aside(results)["blank"].rows, results.reconciliation.used.claim_count) == (16, BOOK["claims"].sum())


def test_a_text_cell_does_not_change_the_numbers_round_it(stored):
    frame = changed(BOOK.with_columns(amount=0.0), range(3), claims=1)
    file = stored(workbook(frame, amount=[1.125, 2.375, "12,5"]))
    assert assessed(None, data=AMOUNTS | file).reconciliation.read.claim_amount == 16


def test_words_for_a_missing_number(stored):
    found = judged(None, data=stored(workbook(BOOK, age=["NA", "NULL", "#N/A"])))
    assert found == judged(changed(BOOK, range(3), age=None))


def test_a_category_of_numbers_and_words_keeps_its_spelling(stored):
    frame = BOOK.with_columns(use=pl.lit(1.4))
    found = judged(None, data=stored(workbook(frame, use=["Electric", 1.4] * 400)))
    assert {band.label for band in found.factors[2].bands} == {"1.4", "Electric"}


@pytest.mark.parametrize("error", [b"#SPILL!", b"#NAME?"])
def test_an_error_in_an_unused_column(error, stored, tmp_path):
    with zipfile.ZipFile(stored(workbook(BOOK, severity=["#REF!"]))["policies"]) as plain:
        parts = {name: plain.read(name).replace(b"#REF!", error) for name in plain.namelist()}
    with zipfile.ZipFile(tmp_path / "book.xlsx", "w") as file:
        for name, content in parts.items():
            file.writestr(name, content)
    assert judged(None, data={"policies": tmp_path / "book.xlsx"}) == judged(BOOK)


def test_a_formula_with_no_stored_value(stored):
    assert "row 3, column 'claims': a formula" in refusal(None, data=stored(workbook(BOOK, claims=[0, "=1+1"])))
    assert judged(None, data=stored(workbook(BOOK, severity=["=1+1"]))) == judged(BOOK)


def test_a_hidden_sheet_is_read_only_when_named(stored):
    file = workbook(BOOK)
    file.active.sheet_state = "hidden"
    file.active = shown = file.create_sheet("Shown")
    assert "only the hidden sheet" in refusal(None, data=stored(file))
    for row in (BOOK.columns, *BOOK[1:].rows()):
        shown.append(row)
    assert assessed(None, data=stored(file)).reconciliation.read.rows == 799
    named = {"policies": {"file": stored(file)["policies"], "sheet": "Sheet"}}
    assert assessed(None, data=named).reconciliation.read.rows == 800


def test_day_numbers_in_a_1904_workbook(stored):
    days = {year: (date(int(year), 1, 1) - date(1904, 1, 1)).days for year in ("2022", "2023")}
    file = workbook(BOOK.with_columns(pl.col("period").replace_strict(days)), period=[date(2022, 12, 31)])
    file.epoch = CALENDAR_MAC_1904
    assert judged(None, data=stored(file)) == judged(BOOK)
