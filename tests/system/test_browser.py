"""The HTML pack in headless Chromium."""

import shutil

import polars as pl
import pytest

import reportgen
from tests.books import book, in_period, spec

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
playwright = pytest.importorskip("playwright.sync_api")

OFFLINE = ["--disable-background-networking", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
LEAST_CONTRAST = """() => {
  const channels = colour => colour.match(/[\\d.]+/g).map(Number);
  const linear = c => c <= 10 ? c / 3294.6 : ((c / 255 + 0.055) / 1.055) ** 2.4;
  const light = ([r, g, b]) => 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05;
  const behind = element => {
    const colour = channels(getComputedStyle(element).backgroundColor);
    return colour[3] === 0 ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body *:not(svg, svg *)")].map(
    element => light(behind(element)) / light(channels(getComputedStyle(element).color))));
}"""


def test_the_page_works_on_a_screen(tmp_path):
    frame = book(20_000, truth=in_period("2023", 1.2)).with_columns(rival=pl.col("predicted").sqrt() / 2)
    content = spec({"challenger": "rival"}, look={"colours": {"primary": "#f0c020"}})
    reportgen.build(content, tmp_path / "pack", frame)
    address, requests, complaints = (tmp_path / "pack/pack.html").as_uri(), [], []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(address)
        assert ([url for url in requests if not url.startswith("data:")], complaints) == ([address], [])
        assert page.evaluate(LEAST_CONTRAST) >= 4.5

        page.keyboard.press("Tab")
        playwright.expect(page.get_by_role("link", name="Skip to the pack")).to_be_focused()
        navigation = page.get_by_role("navigation")
        navigation.get_by_role("link", name="Ranking of risks").press("Enter")
        playwright.expect(page.locator("#ranking h2")).to_be_in_viewport()
        playwright.expect(navigation).to_be_in_viewport()
        assert page.locator("svg:not([aria-label])").count() == 0

        for width in (1280, 800, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
