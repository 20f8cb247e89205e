"""A pack is short, and leaves out what says nothing."""

import re

import polars as pl
import pytest

import reportgen
from reportgen.blocks import Figure
from reportgen.blocks.tables import Table
from reportgen.demo import write_demo
from reportgen.document.compose import compose
from reportgen.writers.house import House
from tests.books import AMOUNTS, book, in_period, judged, spec, validation_spec
from tests.pages import cells, html_text, pdf_pages

TWO_MODELS = [{"id": name, "target": "frequency", "predicted": "predicted"} for name in ("first", "second")]


def document_of(content, frame):
    return compose(House().paper(reportgen.assess(content, frame)))


def section_names(document):
    return [section.name for section in document.sections]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    reportgen.build(write_demo(folder), folder / "pack")
    return folder / "pack"


def test_the_demo_has_four_pages_before_its_appendices_and_thirteen_in_all(demo):
    pages = pdf_pages(demo)
    assert len(pages) <= 13
    assert "A sign-off in the ledger binds" in " ".join(pages[:4])
    assert "Appendix A Scorecard" in " ".join(pages[:5])


def test_the_demo_keeps_the_standard_charts(demo):
    for chart in ("Gini bootstrap", "PSI by band", "double lift chart", "MCB, in units", "DSC, in units"):
        assert chart in html_text(demo)


def test_the_demo_tells_one_story(demo):
    text, (model,) = html_text(demo), reportgen.load_results(demo).models
    assert model.rationale.ask.startswith("Investigate the cause, with an owner and a date. Approve, as an interim")
    assert len(set(re.findall(r"risen (\d+)%", text))) == len(set(re.findall(r"£2\.[2-4]\dm", text))) == 1
    assert not re.search("(?i)pocket|steadied|luck|foretold|parted", text + str([cell.value for cell in cells(demo)]))


def test_thresholds_are_printed_only_where_they_differ():
    plain, changed = (document_of(spec(thresholds=given), book()) for given in ({}, {"psi_red": 0.2}))
    assert "thresholds" not in section_names(plain)
    printed = {table.name: table.rows for table in changed.every(Table) if table.is_printed}
    assert [row[0] for row in printed["firm thresholds"]] == ["psi_red"]
    for document in (plain, changed):
        assert next(len(table.rows) for table in document.every(Table) if table.name == "thresholds") > 20


def test_a_test_that_was_not_run_has_no_section_but_the_scorecard_says_why():
    document = document_of(spec(as_at="2024-01-31"), book())
    assert not {"ranking", "segments", "decomposition"} & set(section_names(document))
    scorecard = document.sections[section_names(document).index("scorecard")]
    assert any("Not tested, because" in getattr(block, "text", "") for block in scorecard.blocks)


def test_the_mix_of_a_random_split_is_left_to_the_workbook():
    frame = book().with_columns(sample=pl.col("period").replace({"2022": "train", "2023": "holdout"}))
    content = validation_spec() | {"samples": {"train": "train", "holdout": "holdout"}}
    content["data"]["columns"] = {"sample": "sample", "exposure": "exposure", "claim_count": "claims"}
    document = document_of(content, frame)
    assert "mix" not in section_names(document)
    assert "psi" in [table.name for table in document.every(Table)]
    assert "mix" in section_names(document_of(validation_spec(), book()))


def test_several_models_explain_their_terms_once_and_have_a_letter_each():
    document = document_of(spec(models=TWO_MODELS), book(8000, truth=in_period("2023", 1.3)))
    pages = [*document.first_page, *(block for section in document.sections for block in section.blocks)]
    roles = [getattr(block, "role", "") for page in pages for block in getattr(page, "blocks", ())]
    assert roles.count("terms") == 1
    lines = [(section.number, section.model) for section in document.printed_contents if section.is_appendix]
    assert lines[:3] == [("A", "first"), ("B", "second"), ("C", None)]


def test_one_period_of_evidence_makes_no_trend_chart():
    frame = book().with_columns(rival=pl.col("predicted") ** 0.9)
    names = [chart.name for chart in document_of(spec({"challenger": "rival"}), frame).every(Figure)]
    assert "double lift" in names
    assert "evidence" not in names


@pytest.mark.parametrize(("factor", "opening_pages"), [(1.0, 1), (1.4, 2)], ids=["nothing asked", "a change asked"])
def test_many_models_have_a_second_page_only_for_more_than_a_few_notes(factor, opening_pages):
    model = {"target": "frequency", "predicted": "predicted", "development": {"reported": {12: 0.8, 24: 1}}}
    content = spec(models=[model | {"id": f"model-{number}"} for number in range(5)])
    opening = document_of(content, book(10_000, truth=in_period("2023", 0.8 * factor))).first_page
    assert len(opening) == opening_pages
    assert "taken to be 80% reported" in str(opening[-1])


@pytest.mark.parametrize(
    ("share", "cautions"),
    [(0.9, ["The average cost of a claim for 2023 is taken to be 90% of ultimate"]), (0.997, [])],
)
def test_a_share_of_the_average_cost_is_no_share_of_claims_and_needs_no_caution_at_100(share, cautions):
    model = {"target": "severity", "predicted": "severity", "development": {"reported": {12: share, 24: 1}}}
    result = judged(book(), model, data=AMOUNTS)
    assert [text.split(",")[0] for text in result.rationale.cautions if "taken to be" in text] == cautions
