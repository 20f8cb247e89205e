"""The wiring of a build: results → render → archive."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from reportgen.archive.inputs import inputs_of
from reportgen.archive.manifest import MANIFEST, RESULTS, Manifest, as_json, digest, pack_hash, sealed, versions
from reportgen.archive.pack_folder import require_replaceable, stored_results
from reportgen.archive.publish import publish, restored
from reportgen.book import CLAIMS, HOLDOUT, POLICIES, Baseline
from reportgen.book.scoring.mlflow_models import models_unpacked
from reportgen.errors import InputError
from reportgen.pipeline import compute
from reportgen.results.contradictions import contradictions
from reportgen.results.pack import Results
from reportgen.results.provenance import Input, Origin, Provenance
from reportgen.spec import Run, Spec, SpecLike, ValidationSpec, load
from reportgen.spec.paths import for_the_record
from reportgen.writers import notebook
from reportgen.writers.formats import DEFAULT_FORMATS, Formats, chosen
from reportgen.writers.house import House
from reportgen.writers.pack import render
from reportgen.writers.pdf import require_pango
from reportgen.writers.press import started

Folder = str | os.PathLike[str]
CHART_FORMATS = ("svg", "png")
BASELINE = "baseline.json"


@dataclass(frozen=True)
class _Contents:
    results: Results
    inputs: list[Input]
    spec: dict[str, Any]
    files: dict[str, bytes] = field(default_factory=dict)
    origin: Origin | None = None


def build(
    spec: SpecLike,
    out: Folder,
    policies: Any = None,
    claims: Any = None,
    *,
    period: str | None = None,
    as_at: date | str | None = None,
    formats: Formats = DEFAULT_FORMATS,
    charts: Sequence[str] = (),
) -> notebook.Results:
    """Writes the pack into `out`, whole or not at all.

    `formats` is any of pdf, html and docx; only the first needs Pango. `charts` names formats in which to save each
    chart too.
    """
    run = load(spec, period=period, as_at=as_at)
    _check_ready(Path(out), formats := chosen(formats), charts)
    house = House.of(run)
    with models_unpacked(run) as unpacked:
        contents = _computed(unpacked, policies, claims)
    return _write(contents, house, Path(out), formats, charts)


def load_results(source: Folder) -> notebook.Results:
    """From a pack's folder or a results.json, of this release or any earlier one."""
    return notebook.shown(stored_results(Path(source)))


def render_again(
    source: Folder,
    out: Folder,
    *,
    spec: SpecLike | None = None,
    formats: Formats = DEFAULT_FORMATS,
    charts: Sequence[str] = (),
) -> notebook.Results:
    """Renders stored results, with no data, into a pack that says where they came from.

    `spec` supplies the look's files: logo, stylesheet and templates.
    """
    path = Path(source) / RESULTS if restored(Path(source)).is_dir() else Path(source)
    if Path(out).resolve() == path.parent.resolve():
        raise InputError(f"{out} holds the results themselves. Name another folder.")
    _check_ready(Path(out), formats := chosen(formats), charts)
    return _write(_stored(path), House.of(load(spec)) if spec else House(), Path(out), formats, charts)


def _check_ready(out: Path, formats: Sequence[str], charts: Sequence[str]) -> None:
    """So that a long run does not fail at its last step."""
    if not set(charts) <= set(CHART_FORMATS):
        raise InputError(f"Charts can be saved as {' or '.join(CHART_FORMATS)}. Give a list of those.")
    require_replaceable(out)
    if "pdf" in formats:
        started(require_pango)()


def _computed(run: Run[Spec], policies: Any, claims: Any) -> _Contents:
    results, book = compute(run, policies, claims)
    files = {RESULTS: results.to_json().encode()}
    if book and isinstance(run.spec, ValidationSpec) and all(HOLDOUT in model.samples for model in book.models):
        baseline = Baseline.of(run.spec, book.bands, [model.samples[HOLDOUT] for model in book.models])
        files[BASELINE] = baseline.model_dump_json().encode()
    inputs = inputs_of(run, book.extracts if book else [], {POLICIES: policies, CLAIMS: claims})
    return _Contents(results, inputs, for_the_record(run.spec), files)


def _stored(path: Path) -> _Contents:
    results, data = stored_results(path), path.read_bytes()
    if found := contradictions(results):
        raise InputError(f"{path} has been edited: {'; '.join(found[:3])}. Build the pack again from its data.")
    if not (path.parent / MANIFEST).is_file():
        source = Input(role="results", name=path.name, sha256=digest(data), size=len(data))
        return _Contents(results, [source], {}, {RESULTS: data}, Origin(results=digest(data)))
    manifest = Manifest.read(path.parent)
    files = {RESULTS: data} | {name: (path.parent / name).read_bytes() for name in {BASELINE} & set(manifest.outputs)}
    if any(manifest.outputs.get(name) != digest(own) for name, own in files.items()):
        raise InputError(f"{path.parent} has been changed since it was built. `reportgen verify` says how.")
    # Rendering twice must not hide where the results first came from.
    origin = manifest.origin() or Origin(results=digest(data), pack=pack_hash(path.parent))
    return _Contents(results, manifest.inputs, manifest.spec, files, origin)


def _write(
    contents: _Contents, house: House, out: Path, formats: Sequence[str], charts: Sequence[str]
) -> notebook.Results:
    provenance = Provenance(inputs=contents.inputs, versions=versions(), rendered_from=contents.origin)
    attachments = {RESULTS: contents.files[RESULTS]} | ({"spec.json": as_json(contents.spec)} if contents.spec else {})
    files = render(contents.results, house, provenance, attachments, formats, charts) | contents.files
    publish(sealed(files, provenance, contents.spec), out, require_replaceable)
    return notebook.shown(contents.results)
