"""What the ledger holds, and what the author says, reach the page that the chair reads."""

from pathlib import Path

import pytest

import reportgen
from tests.books import BRIEF, book, in_period, spec
from tests.pages import assert_reads_cleanly, html_text, pdf_pages

BY = "--by Secretary --date 2025-01-10"
WORDY = "Young drivers in the north are loaded until the telematics data has been reviewed. "


@pytest.fixture
def next_pack(pack, run):
    """Builds the pack after one whose recommendation the committee overrode."""
    run(f"archive pack {BY}")
    run(f"decide pack NO_ACTION {BY} --reason Wait --approver Chair --expires 2025-06-30")
    run(f"record overlay 'Prices up 5%.' --expires 2026-06-30 {BY}")

    def build(text, **changes):
        comment = {"section": "summary", "text": text, "period": "2024", "author": "Pricing"}
        content = spec(ledger="ledger", look=BRIEF, commentary=[comment], periods={"current": "2024"}, **changes)
        frame = book(periods=("2022", "2023", "2024"), truth=in_period("2024", 1.3))
        reportgen.build(content, "next", frame, as_at="2025-12-31")
        assert_reads_cleanly(html_text(Path("next")))
        return pdf_pages(Path("next"))

    return build


def test_the_override_the_overlay_the_decision_and_the_commentary_are_on_page_one(next_pack):
    first, *rest = next_pack("The rise follows the **hailstorm** in May.")
    assert "An override expired on 30 June 2025: the committee decided “no action” in place of “recalibrate”" in first
    assert "Overlay O1 is in force until 30 June 2026: Prices up 5%." in first
    assert "Committee decided No action" in first
    assert ("hailstorm" in first, "hailstorm" in "".join(rest)) == (True, False)

    comment = {"section": "summary", "text": "A quiet year."}
    content = {"kind": "committee", "title": "All", "as_at": "2026-07-31", "packs": ["next"], "commentary": [comment]}
    reportgen.build(content, "overview")
    first = pdf_pages(Path("overview"))[0]
    for text in ("An override expired", "Overlay O1 expired on 30 June 2026", "hailstorm", "A quiet year."):
        assert text in first


def test_a_crowded_page_one_stays_one_page_and_loses_nothing(next_pack, run):
    for kind in ("overlay", "restriction") * 4:
        run(f"record {kind} '{WORDY * 20}' {BY}")
    run(f"action open '{WORDY * 20}' --owner Pricing --due 2025-03-31 {BY}")
    proposal = {"action": "REFIT", "period": "2024", "reason": WORDY * 10}
    first, *rest = next_pack(WORDY * 40 + "The end.", model={"proposal": proposal})
    assert all(text in first for text in ("7 more overrides", "Its opening only", "build the model again."))
    assert "The end." in "".join(rest)


def test_a_page_that_several_models_share_has_them_too(next_pack):
    models = [{"id": name, "target": "frequency", "predicted": "predicted"} for name in ("motor", "new")]
    first, *rest = next_pack("The rise follows the hailstorm.", models=models)
    assert "recalibrate; the committee decided no action. One override has expired. One overlay is in force." in first
    assert "No ledger was found" in first
    assert ("hailstorm" in first, "hailstorm" in "".join(rest)) == (True, False)
