"""The demo: a simulated book and a spec for it."""

import io
from pathlib import Path

from reportgen import progress
from reportgen.archive.publish import replace_file
from reportgen.blocks.words import TEMPLATES
from reportgen.demo.motor import Drift, simulate
from reportgen.errors import InputError

DRIFT = Drift(young_drivers=1.38, reported=(0.99, 0.96))
SEED = 1


def write_demo(folder: Path) -> Path:
    """Returns the spec's path."""
    progress.report("Simulating a motor book")
    book = io.BytesIO()
    simulate(DRIFT, SEED).write_parquet(book)
    files = {folder / "policies.parquet": book.getvalue(), folder / "spec.yaml": (TEMPLATES / "demo.yaml").read_bytes()}
    for path, data in files.items():
        if path.exists() and path.read_bytes() != data:
            raise InputError(
                f"{path} is not the demo's own, so it is left alone. Name another folder with --out, or run "
                "`reportgen build` on your edited spec."
            )
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in files.items():
        replace_file(path, data)
    return folder / "spec.yaml"
