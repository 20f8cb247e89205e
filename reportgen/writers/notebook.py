"""Results as a notebook shows them."""

from typing import TYPE_CHECKING, cast

from reportgen.results import pack

if TYPE_CHECKING:
    import polars as pl


class _Shown:
    # Each imports what it needs, since most results are never shown.
    def tables(self) -> "dict[str, pl.DataFrame]":
        """Every table of the pack, by its name in tables.xlsx."""
        import polars as pl

        from reportgen.blocks.tables import Table
        from reportgen.document.compose import compose
        from reportgen.writers.house import House
        from reportgen.writers.workbook import sheet_names

        tables, found = compose(House().paper(cast(pack.Results, self))).every(Table), {}
        for name, table in zip(sheet_names(tables), tables, strict=True):
            headings, rows = table.plain()
            found[name] = pl.DataFrame(
                {own: [row[at][0] for row in rows] for at, own in enumerate(headings)}, strict=False
            )
        return found

    def _repr_html_(self) -> str:
        from reportgen.writers.house import House, palette_of
        from reportgen.writers.templates import templates_from

        paper = House().paper(cast(pack.Results, self))
        with templates_from(None, {}) as environment:
            template = environment.get_template("notebook.html")
            return template.render(summaries=paper.summaries, say=paper.say, palette=palette_of(paper.pack.look))


class MonitoringResults(pack.MonitoringResults, _Shown):
    """Of a monitoring pack."""


class ValidationResults(pack.ValidationResults, _Shown):
    """Of a validation."""


class CommitteeResults(pack.CommitteeResults, _Shown):
    """Of the committee's overview."""


Results = MonitoringResults | ValidationResults | CommitteeResults
_KINDS: dict[str, type[Results]] = {
    "monitoring": MonitoringResults,
    "validation": ValidationResults,
    "committee": CommitteeResults,
}


def shown(results: pack.Results) -> Results:
    """The same results, able to give their tables and to show themselves."""
    return _KINDS[results.kind].model_construct(results.model_fields_set, **dict(results))
