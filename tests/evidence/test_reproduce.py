import json

import polars as pl
import pytest
from deltalake import write_deltalake

import reportgen
from reportgen.checks import level
from tests.books import BRIEF, book, spec


def test_inputs_are_found_by_hash_wherever_they_have_moved(pack, run):
    run("reproduce pack")
    (pack.parent / "old").mkdir()
    (pack.parent / "book.parquet").rename(pack.parent / "old/renamed.parquet")
    run("reproduce pack --data old")


def test_an_overwritten_extract_is_noticed_and_a_snapshot_stands_in(pack, run):
    run("archive pack --by Secretary --snapshot kept")
    book(seed=2).write_parquet("book.parquet")
    assert "book.parquet: not found" in run("reproduce pack --data ledger", 1)
    run("reproduce pack --data kept")
    columns = pl.read_parquet("kept/*.parquet").columns
    assert sorted(columns) == ["age", "claims", "exposure", "period", "predicted", "region", "use"]
    assert not list(pack.parent.glob("ledger/**/*.parquet"))


def test_a_changed_extract_is_named(pack, run):
    book(seed=2).write_parquet("book.parquet")
    assert "book.parquet: its SHA-256 hash differs" in run("reproduce pack", 1)


@pytest.mark.parametrize(("drift", "differs"), [(1e-8, False), (1e-4, True)])
def test_figures_that_differ_beyond_the_tolerance_are_listed(pack, monkeypatch, drift, differs):
    monkeypatch.setattr(level, "Z95", level.Z95 * (1 + drift))
    problems = reportgen.reproduce(pack)
    assert any(problem.startswith("models[0].ae.gap.lower: was") for problem in problems) == bool(problems) == differs


def test_a_pack_built_from_a_frame_needs_that_frame(tmp_path):
    reportgen.build(spec(look=BRIEF), tmp_path / "pack", book())
    assert "pass it to reportgen.reproduce" in reportgen.reproduce(tmp_path / "pack", tmp_path)[0]
    assert reportgen.reproduce(tmp_path / "pack", tmp_path, policies=book()) == []
    assert "hash differs" in reportgen.reproduce(tmp_path / "pack", tmp_path, policies=book(seed=2))[0]


def test_a_delta_table_is_read_again_at_its_recorded_version(tmp_path):
    for seed in (1, 2):
        write_deltalake(tmp_path / "table", book(seed=seed).to_arrow(), mode="overwrite")
    reportgen.build(spec(look=BRIEF, data={"policies": tmp_path / "table"}), tmp_path / "pack")
    write_deltalake(tmp_path / "table", book(seed=3).to_arrow(), mode="overwrite")
    assert json.loads((tmp_path / "pack/manifest.json").read_bytes())["inputs"][0]["version"] == 1
    assert reportgen.reproduce(tmp_path / "pack", tmp_path) == []
