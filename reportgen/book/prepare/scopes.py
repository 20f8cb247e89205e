"""A scope's own figures travel beside the book's, as `count@1` does beside `count`.

A view gives them the book's names, so that whatever is done to the book's figures can be done to a scope's.
"""

from collections.abc import Iterable

import polars as pl

from reportgen.book.plan import Plan

_OF_CLAIMS = ("count", "amount", "cost", "unpriced", "nil", "negative", "recovered", "excess", "capped")


def with_own(rows: pl.DataFrame, *names: str) -> list[str]:
    """Those of these columns that the rows have, for the book and for each scope."""
    return [column for column in rows.columns if column.partition("@")[0] in names]


def viewed(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """The rows as the plan's scope has them. Nothing is copied."""
    if not plan.suffix:
        return rows
    hidden = _OF_CLAIMS if plan.scope.has_own_claims else ()
    columns = {own.name: own for own in rows if "@" not in own.name and not own.name.startswith(hidden)}
    columns |= {own.name.removesuffix(plan.suffix): own for own in rows if own.name.endswith(plan.suffix)}
    return pl.DataFrame([own.alias(name) for name, own in columns.items()])


def put_back(rows: pl.DataFrame, view: pl.DataFrame, plan: Plan, names: Iterable[str]) -> pl.DataFrame:
    """With the view's values in those of these columns that are the scope's own."""
    own = [view[name].alias(name + plan.suffix) for name in names if name + plan.suffix in rows]
    return pl.DataFrame(list(({column.name: column for column in (*rows, *own)}).values()))


def with_totals(rows: pl.DataFrame, plan: Plan) -> pl.DataFrame:
    """Where the spec names claim columns only for its models, the book's claims are their sum."""
    totals = {}
    for name, aliases in plan.summed.items():
        total = pl.sum_horizontal(aliases)
        is_blank = pl.any_horizontal(pl.col(aliases).is_null()) & (total == 0)
        totals[name] = pl.when(~is_blank).then(total) if name == "amount" else total
    return rows.with_columns(**totals) if totals else rows
