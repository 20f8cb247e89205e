"""Commands that compute and render."""

from pathlib import Path

import click

import reportgen
from reportgen.cli.console import PATH, emit, say, say_verdicts

_period = click.option("--period", metavar="LABEL", help="Stands in for the spec's current period.")
_as_at = click.option("--as-at", metavar="DATE", help="Stands in for the spec's valuation date.")
_out = click.option("--out", required=True, type=PATH, help="The pack's folder.")
_charts = click.option(
    "--charts", multiple=True, type=click.Choice(["svg", "png"]), help="Saves each chart too, for slides."
)
_unmatched = click.option(
    "--unmatched", type=PATH, metavar="FILE.csv", help="Lists the claims that match no policy row, outside the pack."
)


def _list_unmatched(path: Path, spec: Path, pack: Path | None, period: str | None, as_at: str | None) -> None:
    """Done first, since the list is most needed when those claims stop the build."""
    from reportgen.unmatched import require_place_for_list, unmatched_claims, write_list

    require_place_for_list(path, pack)
    claims = unmatched_claims(spec, period=period, as_at=as_at)
    write_list(claims, path)
    say(f"Wrote {path}. Unmatched claims: {claims.height:,}", err=True)


@click.command()
@click.argument("spec", type=PATH)
@click.option("--json", "as_json", is_flag=True, help="Prints results.json.")
@_period
@_as_at
@_unmatched
def assess(spec: Path, as_json: bool, period: str | None, as_at: str | None, unmatched: Path | None) -> None:
    """Compute everything, and print the scorecard."""
    if unmatched:
        _list_unmatched(unmatched, spec, None, period, as_at)
    results = reportgen.assess(spec, period=period, as_at=as_at)
    if as_json:
        emit(results.to_json())
    else:
        say_verdicts(results, in_full=True)


@click.command()
@click.argument("spec", type=PATH)
@_out
@_period
@_as_at
@_charts
@_unmatched
def build(
    spec: Path, out: Path, period: str | None, as_at: str | None, charts: tuple[str, ...], unmatched: Path | None
) -> None:
    """Build the pack: PDF, HTML, results, tables and manifest."""
    if unmatched:
        _list_unmatched(unmatched, spec, out, period, as_at)
    say_verdicts(reportgen.build(spec, out, period=period, as_at=as_at, charts=charts), in_full=False)
    say(f"Wrote {out / 'pack.pdf'}")


@click.command()
@click.argument("results", type=PATH)
@_out
@click.option("--spec", type=PATH, help="A spec from which to take the logo, stylesheet and templates.")
@_charts
def render(results: Path, out: Path, spec: Path | None, charts: tuple[str, ...]) -> None:
    """Render a stored pack or results.json again, with no data."""
    reportgen.render_again(results, out, spec=spec, charts=charts)
    say(f"Wrote {out / 'pack.pdf'}")


COMMANDS = (assess, build, render)
