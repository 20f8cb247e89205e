import shutil
import subprocess

import polars as pl
import pyreadstat
import pytest

from tests.books import assessed, book, changed

READSTAT = shutil.which("readstat")
pytestmark = pytest.mark.skipif(not READSTAT, reason="needs ReadStat's command, to write a SAS data set")


def test_a_sas_data_set_with_missing_values(tmp_path):
    frame = changed(book(500), range(0, 1000, 7), age=None)
    pyreadstat.write_dta(frame.with_columns(pl.col("period").cast(float)).to_pandas(), tmp_path / "book.dta")
    subprocess.run([READSTAT, tmp_path / "book.dta", tmp_path / "book.sas7bdat"], check=True)
    assert assessed(None, data={"policies": tmp_path / "book.sas7bdat"}).to_json() == assessed(frame).to_json()
