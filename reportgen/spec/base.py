"""What every part of a spec shares."""

import ast
import inspect
import re
from datetime import date
from functools import cache, partial
from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from reportgen.spec.dates import is_two_way, readings

T = TypeVar("T")


class Section(BaseModel):
    """A part of a spec. The docstring under each key is its meaning, in the reference and in an editor."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, content: Any) -> Any:
        """A key with nothing under it, as when its lines are commented out, takes its default."""
        if not isinstance(content, dict):
            return content
        return {key: value for key, value in content.items() if value is not None or key not in cls.model_fields}


@cache
def meanings(section: type[Section]) -> dict[str, str]:
    """The docstring under each key. Pydantic's `use_attribute_docstrings` would read all of them at every start."""
    found = {}
    for own in (own for own in reversed(section.__mro__) if issubclass(own, Section) and own is not Section):
        (definition,) = ast.parse(inspect.getsource(own)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                    found[key] = inspect.cleandoc(text)
    return found


def read_date(value: Any) -> Any:
    """A date as people type it. One that could be day-first or month-first is refused."""
    if not isinstance(value, str):
        return value
    text = value.strip()
    if is_two_way(text):
        raise ValueError(f"'{text}' could be day-first or month-first. Write it as YYYY-MM-DD")
    # With a two-digit year, 24-12-31 could also begin with the year.
    if readings(text) and re.search(r"\d{4}", text):
        return next(iter(readings(text).values()))
    raise ValueError(f"'{text}' is not a date. Write it as YYYY-MM-DD")


def as_list(value: Any) -> Any:
    """Lets one value stand for a list of one."""
    return value if isinstance(value, list | tuple) else [value]


def _as_path_text(value: Any) -> Any:
    return value.__fspath__() if hasattr(value, "__fspath__") else value


def _as_keyword(value: Any) -> Any:
    return re.sub(r"[ -]", "_", value.strip().lower()) if isinstance(value, str) else value


def shorthand(key: str) -> BeforeValidator:
    """Lets a bare value stand for a mapping that holds only `key`."""
    return BeforeValidator(partial(as_mapping, key))


def as_mapping(key: str, value: Any) -> Any:
    """A bare value as `{key: value}`."""
    return value if isinstance(value, dict | BaseModel) else {key: value}


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]
Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=20_000)]
FilePath = Annotated[str, StringConstraints(min_length=1, max_length=4096), BeforeValidator(_as_path_text)]
Date = Annotated[date, BeforeValidator(read_date)]
Positive = Annotated[float, Field(gt=0)]
Share = Annotated[float, Field(gt=0, lt=1)]
OneOrMore = Annotated[tuple[T, ...], BeforeValidator(as_list)]
Keyword = Annotated[T, BeforeValidator(_as_keyword)]
