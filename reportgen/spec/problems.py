"""Turns pydantic's errors into one message that a user can act on."""

from collections.abc import Iterator
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from reportgen.errors import InputError, suggest
from reportgen.spec.document import Document, Location

MOST_SHOWN = 40
M = TypeVar("M", bound=BaseModel)


def validate(model: type[M], content: Any, document: Document) -> M:
    try:
        return model.model_validate(content)
    except ValidationError as error:
        details = error.errors()
    problems: list[str] = []
    for detail in details[:MOST_SHOWN]:
        # A list whose only item is bad is also reported as too short, which would mislead.
        if detail["type"] == "too_short" and any(_is_inside(other, detail) for other in details):
            continue
        problems.append(_describe(detail, model, document))
    problems = list(dict.fromkeys(problems))
    if len(details) > MOST_SHOWN:
        problems.append(f"... and {len(details) - MOST_SHOWN} more.")
    heading = [f"{document.name} has {len(problems)} problems:"] if len(problems) > 1 else []
    raise InputError("\n".join(heading + problems))


def _is_inside(inner: ErrorDetails, outer: ErrorDetails) -> bool:
    return inner is not outer and inner["loc"][: len(outer["loc"])] == outer["loc"]


def _describe(detail: ErrorDetails, model: type[BaseModel], document: Document) -> str:
    location, given = detail["loc"], detail["input"]
    path = ".".join(part for part in location if isinstance(part, str))
    match detail["type"]:
        case "extra_forbidden":
            what = f"unknown key '{location[-1]}'. {suggest(str(location[-1]), _keys_at(model, location[:-1]))}"
        case "missing":
            what = f"'{path}' is missing. Add it."
        case "literal_error":
            choices = detail["ctx"]["expected"].split("'")[1::2]
            what = f"'{path}' cannot be '{given}'. {suggest(str(given), choices)}"
        case "value_error":
            cause = str(detail["ctx"]["error"])
            what = f"{path + ': ' if path else ''}{cause}{'' if cause.endswith(('.', '?')) else '.'}"
        case "model_type" | "dict_type":
            what = f"'{path}' must hold keys and values, such as {{key: value}}."
        case _:
            shown = f", not '{given[:60]}'" if isinstance(given, str) else ""
            what = f"'{path}': {detail['msg'].replace('Input', 'this').replace('Tuple', 'the list')}{shown}."
    return f"{document.at(*location)}: {what}"


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    for part in location:
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]
