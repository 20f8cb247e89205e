"""Numbers as people and spreadsheets write them."""

from typing import Literal

import polars as pl

Decimal = Literal["point", "comma"]
MISSING = ["", ".", "na", "n/a", "#n/a", "nan", "null", "none", "<na>", "\\n", "?"]

_DECORATION = r"(?i)[\s\u00a0\u202f'’£€$¥₹]|^\s*(gbp|eur|usd|chf)|(gbp|eur|usd|chf)\s*$"
_SHAPES: dict[Decimal, str] = {
    "point": r"(?i)^[+-]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?(e[+-]?\d+)?$",
    "comma": r"(?i)^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?(e[+-]?\d+)?$",
}


def is_missing(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().str.to_lowercase().is_in(MISSING).fill_null(True)


def _bare(text: pl.Series) -> pl.Series:
    """Without currency, spaces or a percent sign, and with an accountant's negatives and zeros made plain."""
    bare = text.str.replace_all(_DECORATION, "").str.replace("[−–]", "-").str.strip_suffix("%")
    return bare.str.replace(r"^\((.+)\)$", "-$1").str.replace(r"^(.+)-$", "-$1").replace("-", "0")


def _fits(text: pl.Series) -> tuple[pl.Series, pl.Series]:
    bare = _bare(text)
    return bare.str.contains(_SHAPES["point"]), bare.str.contains(_SHAPES["comma"])


def decimal_shown(text: pl.Series) -> Decimal | None:
    """The decimal mark, if any value can be read only one way."""
    point, comma = _fits(text.filter(text.str.contains_any([".", ","])).head(5000))
    only_point, only_comma = (point & ~comma).sum(), (comma & ~point).sum()
    if not (only_point or only_comma):
        pounds_or_dollars = text.head(5000).str.contains_any(["£", "$"]).any()
        return "point" if pounds_or_dollars else None
    return "point" if only_point >= only_comma else "comma"


def two_way_rows(text: pl.Series) -> pl.Series:
    """Where values such as 1,234 stand, which the decimal mark changes a thousandfold."""
    marked = text.str.contains(r"\d[.,]\d").fill_null(False)
    point, comma = _fits(text.filter(marked))
    return marked.arg_true().filter(point & comma)


def read_numbers(text: pl.Series, decimal: Decimal) -> pl.Series:
    """Null where the value is missing or is no number."""
    if decimal == "point":
        numbers = text.cast(pl.Float64, strict=False)
    else:
        numbers = text.str.replace_many([",", "."], [".", "?"]).cast(pl.Float64, strict=False)
    if numbers.null_count() == text.null_count():
        return numbers
    rows = (numbers.is_null() & text.is_not_null()).arg_true()
    dressed = text.gather(rows)
    bare = _bare(dressed)
    plain = bare.str.replace_many([",", "."], ["", "."] if decimal == "point" else [".", ""])
    values = plain.cast(pl.Float64, strict=False) / (1 + 99 * dressed.str.contains("%", literal=True).cast(pl.Int8))
    return numbers.scatter(rows, values.set(~bare.str.contains(_SHAPES[decimal]), None))
