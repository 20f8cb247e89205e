import re

import pytest
from PIL import Image
from pypdf import PdfReader

import reportgen
from tests.books import BRIEF, book, spec
from tests.pages import html_text, markup, pdf_pages


def build(folder, **look):
    reportgen.build(spec(look=BRIEF | look), folder / "pack", book())
    return folder / "pack"


def own_template(folder, name, text):
    (folder / "templates" / name).parent.mkdir(parents=True)
    (folder / "templates" / name).write_text(text, "utf-8")
    return folder / "templates"


def test_a_firms_own_look(tmp_path):
    Image.new("RGB", (200, 60), "teal").save(tmp_path / "logo.png")
    (tmp_path / "firm.css").write_text("h2 { letter-spacing: 0.123px }")
    pack = build(
        tmp_path,
        firm="Example & Co",
        logo=tmp_path / "logo.png",
        colours={"primary": "#7a1f5c"},
        marking="Confidential",
        draft=True,
        paper="Letter",
        sections=["signoff", "scorecard"],
        stylesheet=tmp_path / "firm.css",
        templates=own_template(tmp_path, "sections/signoff.html", "<p>Sign for {{ pack.title }} here.</p>"),
    )
    html = (pack / "pack.html").read_text("utf-8")
    assert list(PdfReader(pack / "pack.pdf").pages[0].mediabox[2:]) == [612, 792]
    assert all("DRAFT · Example & Co · Confidential" in page for page in pdf_pages(pack))
    assert re.findall(r'<section id="(\w+)"', html) == ["signoff", "scorecard"]
    assert "Sign for Test book here." in html_text(pack)
    assert all(text in html for text in ("0.123px", "data:image/png"))
    assert "#7a1f5c" in markup(pack)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("sections/scorecard.html", "{{ pack.__class__.__mro__ }}", "scorecard.html, line 1"),
        ("sections/scorecard.html", "{{ pack.parse_file('results.json') }}", "scorecard.html, line 1"),
        ("sections/scorecard.html", "\n{% include '../../notes.txt' %}", "scorecard.html, line 2"),
        ("sections/scorecard.html", "{% if %}", "scorecard.html, line 1"),
        ("sections/scorcard.html", "", "Did you mean 'sections/scorecard.html'?"),
    ],
)
def test_a_faulty_template_is_bad_input(tmp_path, name, text, message):
    with pytest.raises(reportgen.InputError, match=re.escape(message)):
        build(tmp_path, templates=own_template(tmp_path, name, text))
    assert not (tmp_path / "pack").exists()


def test_a_stylesheet_cannot_bring_in_another_file(tmp_path):
    (tmp_path / "other.css").write_text("p { color: red }")
    (tmp_path / "firm.css").write_text(f"p {{ background: url({(tmp_path / 'other.css').as_uri()}) }}")
    with pytest.raises(reportgen.InputError, match="fetches nothing"):
        build(tmp_path, stylesheet=tmp_path / "firm.css")


def test_a_file_that_is_no_font_is_refused(tmp_path):
    (tmp_path / "firm.ttf").write_text("Not a font")
    with pytest.raises(reportgen.InputError, match=r"firm\.ttf: this is not a readable"):
        build(tmp_path, fonts=[tmp_path / "firm.ttf"])


def test_a_space_within_a_second_typeface_is_printed(tmp_path):
    assert "[U+" not in pdf_pages(build(tmp_path, firm="مرحبا بالعالم"))[0]


def test_a_script_that_no_typeface_has_is_spelt_out_in_the_pdf(tmp_path):
    pack = build(tmp_path, firm="Ελληνικά 保")
    assert "Ελληνικά [U+4FDD]" in pdf_pages(pack)[0]
    assert "Ελληνικά 保" in html_text(pack)
