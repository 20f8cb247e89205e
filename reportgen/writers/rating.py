"""Each model's remedy as a CSV file, for a rating engine."""

import re

from reportgen.checks.causes.section import rating_rows
from reportgen.results.pack import MonitoringResults, Results


def rating_files(results: Results) -> dict[str, bytes]:
    """By name: remedy.csv or, in a pack of several models, one for each that has a table."""
    models, files = results.models if isinstance(results, MonitoringResults) else [], {}
    for position, model in enumerate(models, 1):
        if model.rating_change and model.rating_change.multipliers:
            import polars as pl

            rows = [row[:3] for row in rating_rows(model.rating_change)]
            table = pl.DataFrame(rows, ["factor", "level", "relativity"], orient="row")
            # A spreadsheet would run a level that begins as a formula does.
            table = table.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@\t\r])", "'$1").replace("", None))
            name = f"remedy-{position}-{re.sub(r'[^a-z0-9]+', '-', model.id.lower())[:40]}" if models[1:] else "remedy"
            files[f"{name}.csv"] = table.write_csv(include_bom=True).encode()
    return files
