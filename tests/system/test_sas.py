import shutil
import subprocess
from datetime import date

import polars as pl
import pyreadstat
import pytest

from reportgen.book.extract.header import Wanted
from reportgen.book.extract.sas import open_sas
from tests.books import assessed, book, changed

READSTAT = shutil.which("readstat")
pytestmark = pytest.mark.skipif(not READSTAT, reason="needs ReadStat's command, to write a SAS data set")


def test_a_sas_data_set_with_missing_values(tmp_path):
    frame = changed(book(500), range(0, 1000, 7), age=None)
    pyreadstat.write_dta(frame.with_columns(pl.col("period").cast(float)).to_pandas(), tmp_path / "book.dta")
    subprocess.run([READSTAT, tmp_path / "book.dta", tmp_path / "book.sas7bdat"], check=True)
    assert assessed(None, data={"policies": tmp_path / "book.sas7bdat"}).to_json() == assessed(frame).to_json()


@pytest.mark.parametrize(
    ("shown_as", "unit"),
    [("YYQ6.", 1), ("MONYY7.", 1), ("YYMMN6.", 1), ("DATE9.", 1), ("BEST12.", 1), ("DTDATE9.", 86_400)],
)
def test_a_date_in_any_format_counts_from_1960(shown_as, unit, tmp_path, monkeypatch):
    frame = book(300)
    days = {year: float((date(int(year), 12, 31) - date(1960, 1, 1)).days * unit) for year in ("2022", "2023")}
    stored = frame.with_columns(pl.col("period").replace_strict(days)).to_pandas()
    pyreadstat.write_dta(stored, tmp_path / "book.dta")
    subprocess.run([READSTAT, tmp_path / "book.dta", tmp_path / "book.sas7bdat"], check=True)
    read = pyreadstat.read_sas7bdat

    def with_format(*arguments, **options):
        # ReadStat's command writes no formats.
        rows, layout = read(*arguments, **options)
        layout.original_variable_types["period"] = shown_as
        return rows, layout

    monkeypatch.setattr(pyreadstat, "read_sas7bdat", with_format)
    assert assessed(None, data={"policies": tmp_path / "book.sas7bdat"}).models == assessed(frame).models
    # With no spec to say that the column holds dates, only the format can.
    periods = next(open_sas(tmp_path / "book.sas7bdat", Wanted()).batches())["period"]
    assert periods.dtype.is_temporal() == (shown_as != "BEST12.")
