import json
from pathlib import Path

import jsonschema
import pytest
import yaml

import reportgen
from reportgen.spec import load
from tests.books import ROOT, book, refusal, spec

SPEC = """\
title: Motor
as_at: 2024-12-31
data:
  policies: book.parquet
  columns: {period: period, exposure: exposure, claim_count: claims}
  features: [age, region]
periods: {reference: 2022, current: 2023}
models:
  - {id: motor, target: frequency, predicted: predicted}
"""


@pytest.fixture
def refused(run):
    def build(text):
        book(300).write_parquet("book.parquet")
        Path("spec.yaml").write_text(text, "utf-8")
        message = run("build spec.yaml --out pack", 2)
        assert sorted(path.name for path in Path().iterdir()) == ["book.parquet", "spec.yaml"]
        return message

    return build


@pytest.mark.parametrize(
    ("right", "wrong", "line", "hint"),
    [
        ("features:", "featurs:", 6, "Did you mean 'features'?"),
        ("region]", "regoin]", 6, "Did you mean 'region'?"),
        ("frequency", "frequncy", 9, "Did you mean 'frequency'?"),
        ("book.parquet", "books.parquet", 4, "Did you mean 'book.parquet'?"),
        ("current: 2023", "current: 2024", 7, "2022, 2023"),
        ("current: 2023", "current: 2021", 7, "must come after the reference"),
        ("2024-12-31", "01/02/2025", 2, "day-first or month-first"),
        ("title: Motor", "title: Motor\ntitle: Home", 2, "given twice"),
        ("title: Motor", "title: Motor: private", 1, "not valid YAML"),
    ],
)
def test_a_slip_gets_its_line_and_a_remedy_and_nothing_is_written(refused, right, wrong, line, hint):
    message = refused(SPEC.replace(right, wrong))
    assert f"spec.yaml, line {line}:" in message
    assert hint in message


def test_all_errors_are_reported_at_once(refused):
    message = refused(SPEC.replace("features:", "featurs:").replace("frequency", "often") + "seed: -1\n")
    assert "has 3 problems" in message


@pytest.mark.parametrize(
    "text",
    [
        "title: " + "[" * 50 + "]" * 50,
        "# " + "x" * 1_000_000,
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)),
        "a: &a [*a]",
    ],
    ids=["deep", "large", "aliases that multiply", "an alias of itself"],
)
def test_a_spec_past_a_limit_is_refused(refused, text):
    assert "which is the limit" in refused(text)


def test_limits_on_features_and_periods():
    assert "at most 100" in refusal(None, data={"features": [f"x{n}" for n in range(101)]})
    assert "at most 240 periods" in refusal(None, periods={"reference": "2000-01", "current": "2023-01"})


def test_yaml_does_not_reinterpret_names(tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC.replace("[age, region]", "[NO, 010, on]"), "utf-16")
    assert [feature.name for feature in load(tmp_path / "spec.yaml").spec.data.features] == ["NO", "010", "on"]


def test_a_spec_may_be_a_dict_or_an_object():
    frame = book(300)
    assert reportgen.assess(load(spec()).spec, frame) == reportgen.assess(spec(), frame)


def test_a_house_file_gives_defaults_that_the_spec_overrules(tmp_path):
    (tmp_path / "house.yaml").write_text("thresholds: {ae_green: 0.03, psi_red: 0.2}\nlook: {firm: Example}")
    found = load(spec(house=tmp_path / "house.yaml", thresholds={"ae_green": 0.04})).spec
    assert (found.thresholds.ae_green, found.thresholds.psi_red, found.look.firm) == (0.04, 0.2, "Example")


def test_a_key_with_nothing_under_it_takes_its_default(tmp_path):
    (tmp_path / "house.yaml").write_text("thresholds: {ae_green: 0.03}")
    (tmp_path / "spec.yaml").write_text(SPEC + "house: house.yaml\nthresholds:\n#  ae_green: 0.04\ncommentary:\n")
    found = load(tmp_path / "spec.yaml").spec
    assert (found.thresholds.ae_green, found.commentary) == (0.03, ())


def test_the_schema_accepts_the_example_specs_and_no_unknown_key(run):
    schema = jsonschema.Draft202012Validator(json.loads(run("schema")))
    paths = [path for path in (ROOT / "example_packs").glob("*.yaml") if path.name != "house.yaml"]
    for text in (SPEC, *(path.read_text("utf-8") for path in paths)):
        schema.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    assert not schema.is_valid(spec(colour="red"))


def test_keys_are_merged_from_several_anchors_and_the_earlier_wins(tmp_path):
    more = "  - &a {id: a, target: frequency, predicted: one}\n"
    more += "  - &b {id: b, target: frequency, predicted: two, challenger: x}\n"
    (tmp_path / "spec.yaml").write_text(SPEC + more + "  - {<<: [*a, *b], id: c}\n")
    model = load(tmp_path / "spec.yaml").spec.models[-1]
    assert (model.id, model.predicted, model.challenger) == ("c", "one", "x")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("title", ["Motor (€m)", "£5"])
def test_a_short_title_keeps_its_symbols(title, encoding, tmp_path):
    (tmp_path / "spec.yaml").write_text(SPEC.replace("Motor", title), encoding)
    assert load(tmp_path / "spec.yaml").spec.title == title
