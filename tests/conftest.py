import gc
import logging
import shlex
import shutil

import pytest
from click.testing import CliRunner

import reportgen
from reportgen.cli import commands
from tests.books import BRIEF, book, in_period, saved, spec


def pytest_collection_finish():
    # The collector would otherwise spend a tenth of the run walking the libraries that the tests import.
    gc.freeze()
    gc.set_threshold(100_000)


@pytest.fixture(autouse=True)
def no_log_records(caplog):
    yield
    assert [r.getMessage() for r in caplog.get_records("call") if r.levelno >= logging.WARNING] == []


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in an empty folder, checks its exit code and returns what it printed."""
    monkeypatch.chdir(tmp_path)

    def invoke(line, code=0):
        result = CliRunner().invoke(commands, shlex.split(line), catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return invoke


@pytest.fixture(scope="session")
def _brief_pack(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brief")
    content = spec(look=BRIEF, prepared_by="Pricing actuary")
    reportgen.build(saved(folder, book(truth=in_period("2023", 1.3)), content), folder / "pack")
    return folder


@pytest.fixture
def pack(_brief_pack, tmp_path):
    """A pack that says RECALIBRATE, with spec.yaml and book.parquet beside it."""
    shutil.copytree(_brief_pack, tmp_path, dirs_exist_ok=True)
    return tmp_path / "pack"
