"""Results as a notebook shows them."""

import polars as pl

from reportgen.render.document import compose
from reportgen.render.house import House, palette_of
from reportgen.render.sandbox import templates_from
from reportgen.render.workbook import sheet_names
from reportgen.results.pack import Results


def frames(results: Results) -> dict[str, pl.DataFrame]:
    tables, found = compose(results, House(), None).tables, {}
    for name, table in zip(sheet_names(tables), tables, strict=True):
        headings, rows = table.plain()
        columns = {heading: [row[at][0] for row in rows] for at, heading in enumerate(headings)}
        found[name] = pl.DataFrame(columns, strict=False)
    return found


def scorecard_html(results: Results) -> str:
    with templates_from(None) as environment:
        template = environment.get_template("notebook.html")
        return template.render(summaries=results.summaries(), palette=palette_of(results.look))
