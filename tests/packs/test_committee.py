import shutil

import pytest

import reportgen
from tests.books import BRIEF, book, spec
from tests.pages import pdf_pages


def overview(*packs):
    return {"kind": "committee", "title": "All models", "as_at": "2025-03-31", "packs": list(packs)}


def test_the_worst_come_first_and_nothing_is_taken_from_a_changed_pack(pack, tmp_path):
    reportgen.build(spec({"id": "stable"}, look=BRIEF), tmp_path / "stable", book(40_000))
    changed = shutil.copytree(pack, tmp_path / "changed")
    (changed / "results.json").write_bytes((pack / "results.json").read_bytes().replace(b"RECALIBRATE", b"NO_ACTION"))
    content = overview(tmp_path / "stable", pack, changed, {"folder": tmp_path / "absent", "name": "Home", "tier": 1})
    rows = reportgen.build(content, tmp_path / "overview").models
    assert [(row.name, row.state, row.recommendation) for row in rows] == [
        ("Home", "missing", None),
        ("changed", "failed", None),
        ("motor", "verified", "RECALIBRATE"),
        ("stable", "verified", "NO_ACTION"),
    ]
    first = pdf_pages(tmp_path / "overview")[0]
    assert all(text in first for text in ("Pack missing", "Pack fails verification", "Recalibrate"))


def test_thirty_models_fit_on_page_one_and_have_a_page_each(pack, tmp_path):
    packs = [shutil.copytree(pack, tmp_path / f"copy{number}") for number in range(30)]
    reportgen.build(overview(*packs), tmp_path / "overview")
    pages = pdf_pages(tmp_path / "overview")
    assert pages[0].count("Recalibrate") == 30
    assert sum("Decision asked of the committee" in page for page in pages) == 30
    assert reportgen.reproduce(tmp_path / "overview", tmp_path) == []


def test_a_pack_listed_twice_is_refused(pack):
    with pytest.raises(reportgen.InputError, match="listed twice"):
        reportgen.assess(overview(pack, pack))
