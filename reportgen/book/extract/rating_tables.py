"""Rating tables: a relativity for each level of each factor."""

import polars as pl

from reportgen.book.extract.fields import Field
from reportgen.book.extract.reader import read_table
from reportgen.errors import InputError
from reportgen.spec import BookSpec, Run

MAX_LEVELS = 2000
_FIELDS = {
    "factor": Field("factor", "category"),
    "level": Field("level", "category"),
    "value": Field("relativity", "number"),
}


def read_rating_table(file: str, run: Run[BookSpec]) -> dict[tuple[str, str], float]:
    """The relativity of each factor and level."""
    table = read_table("models.factor_tables", file, _FIELDS, run).with_columns(
        pl.col("factor", "level").str.strip_chars()
    )
    if table.height > MAX_LEVELS:
        raise InputError(
            f"{file}: has {table.height:,} levels; the limit is {MAX_LEVELS:,}. Leave out the largest factor."
        )
    repeated = ~pl.struct(pl.col("factor", "level").str.normalize("NFKC").str.to_lowercase()).is_first_distinct()
    if (faulty := table.filter(repeated | ~pl.col("value").is_between(1e-9, 1e9))).height:
        factor, level = faulty.select("factor", "level").row(0)
        raise InputError(f"{file}: give '{level}' of '{factor}' once, with a relativity above zero.")
    return {(factor, level): value for factor, level, value in table.select(list(_FIELDS)).rows()}
