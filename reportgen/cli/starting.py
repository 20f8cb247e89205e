"""Commands for a first pack."""

from pathlib import Path
from zoneinfo import available_timezones

import click

import reportgen
from reportgen.cli.console import PATH, emit, say, say_verdicts
from reportgen.errors import InputError


@click.command()
@click.option("--out", type=PATH, default="demo", show_default=True, help="The folder for the data, spec and pack.")
def demo(out: Path) -> None:
    """Simulate a motor book and build its pack."""
    from reportgen.demo import write_demo
    from reportgen.writers.pdf import require_pango

    require_pango()
    spec = write_demo(out)
    say_verdicts(reportgen.build(spec, out / "pack"), in_full=False)
    say(f"Wrote {out / 'pack' / 'pack.pdf'}\nEdit {spec}, then run: reportgen build {spec} --out {out / 'pack'}")


@click.command()
@click.argument("file")
@click.option("--claims", metavar="FILE", help="A file of claims, if they are not in the extract.")
@click.option("--out", type=PATH, help="Writes the spec to this new file. By default it is printed.")
@click.option("--date-order", type=click.Choice(["day_first", "month_first"]), help="For dates that could be either.")
@click.option("--time-zone", metavar="ZONE", help="For timestamps in UTC: the book's own zone, such as Europe/Berlin.")
def init(file: str, claims: str | None, out: Path | None, date_order: str | None, time_zone: str | None) -> None:
    """Draft a commented spec from an extract's columns."""
    from reportgen.drafting import draft_spec

    if time_zone and time_zone not in available_timezones():
        raise InputError(f"'{time_zone}' is not a time zone. Name one like Europe/Berlin.")
    if out and out.exists():
        raise InputError(f"{out} exists already, so it is left alone. Name a new file.")
    text = draft_spec(file, claims, out.parent if out else None, date_order, time_zone)
    if out is None:
        emit(text)
        return
    out.write_text(text, "utf-8")
    say(f"Wrote {out}. Check each line marked 'guess', then run: reportgen build {out} --out pack")


@click.command()
def schema() -> None:
    """Print the spec's JSON Schema, for editors."""
    from reportgen.document.outline import SECTION_NAMES
    from reportgen.spec.schema import spec_schema

    emit(spec_schema(SECTION_NAMES))


COMMANDS = (demo, init, schema)
