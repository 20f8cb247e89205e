"""A rendered pack says where it came from, and a verdict must follow from its own results."""

import json
from pathlib import Path

import pytest

import reportgen
from reportgen.archive.manifest import Manifest, file_digest, pack_hash, sealed
from reportgen.results.contradictions import contradictions
from reportgen.results.pack import parse_results
from reportgen.results.provenance import Provenance
from tests.books import ROOT, book, validation_spec
from tests.pages import html_text, pdf_pages


def origin(pack):
    return json.loads(Path(pack, "manifest.json").read_bytes())["rendered_from"]


def calmed(content, depth):
    """RECALIBRATE is edited to NO_ACTION, ever more thoroughly."""
    (model,) = content["models"]
    edits = [
        (model, {"recommendation": "NO_ACTION"}),
        (model["decision"], {"recommendation": "NO_ACTION", "cause": "none", "escalation": None, "unproven": []}),
        (model, {"status": "green"}),
        (model["trend"][-1], {"recommendation": "NO_ACTION", "status": "green"}),
    ]
    for part, changes in edits[:depth]:
        part.update(changes)
    for step in model["decision"]["steps"] if depth > len(edits) else ():
        step["outcome"] = "not_met"
    return json.dumps(content).encode()


def test_a_rendered_pack_names_its_source_on_every_page(pack, run):
    assert origin(pack) is None
    run("render pack --out again")
    source = {"results": file_digest(pack / "results.json"), "pack": pack_hash(pack), "release": reportgen.__version__}
    assert origin("again") == source
    said = f"from the results of pack {pack_hash(pack)[:12]}"
    assert all(said in text for text in (*pdf_pages(Path("again")), html_text(Path("again")), run("verify again")))


def test_results_that_no_manifest_vouched_for_stay_marked(pack, run):
    Path("loose.json").write_bytes((pack / "results.json").read_bytes())
    run("render loose.json --out once")
    run("render once --out twice")
    assert origin("twice") == {"results": file_digest(Path("loose.json")), "pack": None, "release": None}
    reportgen.build({"kind": "committee", "title": "All", "as_at": "2025-03-31", "packs": ["twice"]}, "overview")
    texts = (pdf_pages(Path("twice"))[0], run("archive twice --by Chair"), run("log"), pdf_pages(Path("overview"))[0])
    assert all("not built from data" in text for text in texts)


@pytest.mark.parametrize("depth", range(1, 6))
def test_an_edited_verdict_is_not_rendered(pack, run, depth):
    Path("edited.json").write_bytes(calmed(json.loads((pack / "results.json").read_bytes()), depth))
    assert ("its own steps give RECALIBRATE" if depth < 5 else "its figures meet it") in run(
        "render edited.json --out again", 2
    )
    assert not Path("again").exists()


def test_a_word_replaced_throughout_is_not_rendered(pack, run):
    Path("edited.json").write_bytes((pack / "results.json").read_bytes().replace(b"RECALIBRATE", b"NO_ACTION"))
    assert "has been edited" in run("render edited.json --out again", 2)


def test_an_edited_verdict_with_fresh_hashes_is_not_verified_archived_or_gathered(pack, run):
    manifest = Manifest.read(pack)
    files = {name: (pack / name).read_bytes() for name in manifest.outputs}
    files["results.json"] = calmed(json.loads(files["results.json"]), 4)
    provenance = Provenance(inputs=manifest.inputs, versions=manifest.versions)
    for name, data in sealed(files, provenance, manifest.spec).items():
        (pack / name).write_bytes(data)
    assert "its own steps give" in run("verify pack", 1)
    assert "its own steps give" in run("archive pack --by Secretary", 2)
    overview = {"kind": "committee", "title": "All", "as_at": "2025-03-31", "packs": ["pack"]}
    assert reportgen.assess(overview).models[0].state == "failed"


def test_an_opinion_must_follow_from_its_findings_or_have_a_reason():
    results = reportgen.assess(validation_spec(), book())
    assert (results.models[0].opinion, contradictions(results)) == ("APPROVE_WITH_CONDITIONS", [])

    def edited(**changes):
        content = json.loads(results.to_json())
        content["models"][0].update(opinion="APPROVE", status="green", **changes)
        return contradictions(parse_results(json.dumps(content).encode(), "results.json"))

    assert "no validator's reason" in edited()[0]
    assert "its own findings give APPROVE_WITH_CONDITIONS" in edited(proposed_opinion="APPROVE")[0]
    assert edited(given={"reason": "Minor.", "conditions": [], "date": "2024-12-31", "has_expired": False}) == []


def test_an_earlier_releases_pack_reproduces_after_it_is_rendered_again(tmp_path):
    stored = ROOT / "tests/format_1"
    reportgen.render_again(stored / "ledger/packs/2023-c6433e5bfed4", tmp_path / "once", formats="html")
    reportgen.render_again(tmp_path / "once", tmp_path / "twice", formats="html")
    assert Manifest.read(tmp_path / "twice").release.startswith("0.1.")
    assert reportgen.reproduce(tmp_path / "twice", stored) == []
