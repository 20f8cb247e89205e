import shutil
from pathlib import Path

import pytest

import reportgen
from tests.books import BRIEF, book, spec, validation_spec
from tests.pages import assert_reads_cleanly, html_text, pdf_pages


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


def test_a_superseded_pack_gives_no_assurance(pack, run):
    run("archive pack --by Secretary")
    (archived,) = Path("ledger/packs").iterdir()
    reportgen.build(overview(archived), "before")
    reportgen.build(spec(look=BRIEF, ledger="ledger"), "calm", book())
    named = {"ledger": "ledger"}
    for content in (overview("calm"), overview("calm") | named):
        assert reportgen.assess(content).models[0].in_ledger.state == "differs"
    run("archive calm --by Secretary --supersede 'Claims were doubled.'")
    assert reportgen.assess(overview(archived)).models[0].state == "superseded"
    run("archive pack --by Secretary --date 2025-02-03 --supersede 'They were not.'")

    # Its own spec named the ledger, so the overview need not.
    for content in (overview("calm", "pack"), overview("calm", "pack") | named):
        rows = reportgen.assess(content).models
        assert [(row.state, row.recommendation) for row in rows] == [("superseded", None), ("verified", "RECALIBRATE")]
    reportgen.build(content, "after")
    first = pdf_pages(Path("after"))[0]
    assert "Pack superseded" in first
    assert f"3 February 2025 by {archived.name}, which says “recalibrate”" in first
    run("archive calm --by Secretary --supersede 'They were.'")
    assert reportgen.reproduce("before", "ledger") == reportgen.reproduce("after", ".") == []


def test_an_overview_without_a_ledger_does_not_say_that_nothing_is_overdue(pack, run):
    run("archive pack --by Secretary")
    with pytest.raises(reportgen.InputError, match="Did you mean 'ledger'"):
        reportgen.assess(overview(pack) | {"ledger": "legder"})
    reportgen.build(overview(pack) | {"ledger": "records"}, "overview")
    assert "overdue actions are unknown" in pdf_pages(Path("overview"))[0]


def test_a_live_model_and_its_candidate_are_told_apart(run):
    def model(version):
        return {"name": "Motor", "card": {"version": version}}

    def live():
        return reportgen.build(spec(model("3"), look=BRIEF, ledger="ledger"), "live", book(40_000))

    live()
    reportgen.build(validation_spec(model("4"), look=BRIEF, ledger="ledger"), "candidate", book())
    by, override = "--by Secretary --date 2025-01-10", "--reason Wait --approver Chair --expires 2025-02-01"
    for command in ("archive live", "archive candidate", f"decide live REFIT {override}", "record overlay Loaded"):
        run(f"{command} {by}")
    run(f"action open Rebase --owner Pricing --due 2025-01-31 {by}")

    results = reportgen.build(overview("candidate", "live") | {"ledger": "ledger"}, "overview")
    facts = {s.name: (len(s.overdue), len(s.overrides), len(s.measures)) for s in results.summaries()}
    assert facts == {"Motor (candidate)": (0, 0, 0), "Motor (live)": (1, 1, 1)}
    first = pdf_pages(Path("overview"))[0]
    assert "Motor (live). An override expired on 1 February 2025" in first
    assert "Motor (live). Overlay O1 is in force: Loaded." in first
    assert_reads_cleanly(html_text(Path("overview")))
    assert reportgen.reproduce("overview", ".") == []
    assert live().summaries()[0].next_validation is None


def test_reports_that_are_alike_in_all_else_are_named_by_their_folders(pack, tmp_path):
    rows = reportgen.assess(overview(pack, shutil.copytree(pack, tmp_path / "fleet"))).models
    assert [row.name for row in rows] == ["motor (pack)", "motor (fleet)"]
