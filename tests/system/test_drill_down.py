"""The drill-down and the sortable tables of the HTML pack, in headless Chromium."""

import shutil

import polars as pl
import pytest

import reportgen
from tests.books import book, in_period, spec

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
playwright = pytest.importorskip("playwright.sync_api")

OFFLINE = ["--disable-background-networking", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]


def test_a_reader_picks_a_pair_and_sorts_it_by_keyboard_and_can_read_all_without_script(tmp_path):
    frame = book(10_000, truth=in_period("2023", 1 + 2 * ((pl.col("region") == "North") & (pl.col("use") == "U3"))))
    reportgen.build(spec(look={"sections": ["factors"]}), tmp_path / "pack", frame, formats=["html"])
    address, requests, complaints = (tmp_path / "pack/pack.html").as_uri(), [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        page = browser.new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.message))
        page.goto(address)
        shown, choice = page.locator(".picker .table:visible"), page.get_by_label("Feature or pair")
        assert shown.locator(".caption").all_inner_texts() == ["A/E by age"]

        choice.press("End")
        names = choice.locator("option").all_inner_texts()
        for _ in names[names.index("region × use") + 1 :]:
            choice.press("ArrowUp")
        assert shown.locator(".caption").all_inner_texts() == ["A/E by region × use"]
        first, button = shown.locator("tbody tr").first.locator("td"), shown.get_by_role("button", name="2023")
        unsorted = first.all_inner_texts()
        button.press("Enter")
        ratios = [float(text.split()[-1]) for text in shown.locator("td.last").all_inner_texts()]
        assert ratios == sorted(ratios)
        button.press("Space")
        assert first.all_inner_texts()[:2] == ["North", "U3"]
        assert first.last.inner_text().startswith("▲")
        assert shown.locator("th.last").get_attribute("aria-sort") == "descending"
        button.press("Enter")
        assert first.all_inner_texts() == unsorted
        assert ([url for url in requests if not url.startswith("data:")], complaints) == ([address], [])

        plain = browser.new_context(java_script_enabled=False).new_page()
        plain.goto(address)
        assert plain.locator(".picker .table:visible").count() == len(names) == 6
        assert not plain.locator("select").is_visible()
