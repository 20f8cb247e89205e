"""Data flows one way, and each list of sections agrees with the others."""

import re
from typing import get_args

import pytest
import yaml

from reportgen.spec.look import SectionName
from tests.books import ROOT

LAYERS = {
    "spec": set(),
    "stats": set(),
    "results": set(),
    "book": {"spec", "stats", "results"},
    "checks": {"spec", "stats", "results"},
    "decision": {"spec", "results"},
    "render": {"spec", "results"},
    "archive": {"spec", "results", "book"},
    "assessment": {"spec", "stats", "results", "book", "checks", "decision", "archive"},
}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_beneath_it(layer):
    source = "".join(path.read_text("utf-8") for path in (ROOT / "reportgen" / layer).rglob("*.py"))
    imported = set(re.findall(r"(?m)^from reportgen\.(\w+)", source))
    assert (
        imported - {layer, "errors", "text", "figures", "wording", "estimates", "reconciliation", "targets"}
        <= LAYERS[layer]
    )


def test_every_section_has_a_name_a_title_and_a_template():
    outline = yaml.safe_load((ROOT / "templates/outline.yaml").read_text("utf-8"))
    templates = {path.stem for path in (ROOT / "templates/sections").iterdir()}
    assert set(get_args(SectionName)) == set(outline["sections"]) == templates
