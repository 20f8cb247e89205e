import shutil
import subprocess
from datetime import date

import polars as pl
import pyreadstat
import pytest

from tests.books import assessed, book, changed

READSTAT = shutil.which("readstat")
pytestmark = pytest.mark.skipif(not READSTAT, reason="needs ReadStat's command, to write a SAS data set")


def test_a_sas_data_set_with_dates_and_missing_values(tmp_path):
    frame = changed(book(500), range(0, 1000, 7), age=None)
    days = frame.select((pl.date(pl.col("period").cast(int), 6, 30) - date(1960, 1, 1)).dt.total_days()).to_series()
    stored = frame.with_columns(period=days).to_pandas()
    pyreadstat.write_dta(stored, tmp_path / "book.dta", variable_format={"period": "DATE9"})
    subprocess.run([READSTAT, tmp_path / "book.dta", tmp_path / "book.sas7bdat"], check=True)
    assert assessed(None, data={"policies": tmp_path / "book.sas7bdat"}).to_json() == assessed(frame).to_json()
