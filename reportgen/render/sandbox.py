"""The Jinja environment. A firm's own templates run in it too, so it can read results and nothing else."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, FileSystemLoader, PrefixLoader, StrictUndefined, TemplateSyntaxError
from jinja2.sandbox import SandboxedEnvironment
from markupsafe import Markup
from pydantic import BaseModel

from reportgen.errors import InputError, suggest
from reportgen.figures import FILTERS
from reportgen.render.commentary import markdown
from reportgen.render.typefaces import without_controls
from reportgen.wording import TEMPLATES


class _Sandbox(SandboxedEnvironment):
    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # A pydantic model has methods that read files.
        if isinstance(obj, BaseModel):
            return attr in type(obj).model_fields
        return super().is_safe_attribute(obj, attr, value)


def _finalize(value: Any) -> Any:
    return without_controls(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _environment(own: Path | None) -> SandboxedEnvironment:
    built_in = FileSystemLoader(TEMPLATES)
    loaders = [FileSystemLoader(own)] if own else []
    environment = _Sandbox(
        loader=ChoiceLoader([*loaders, built_in, PrefixLoader({"reportgen": built_in})]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
    )
    environment.filters |= FILTERS | {"markdown": markdown}
    environment.globals["item"] = ""
    return environment


_standard = cache(lambda: _environment(None))


@contextmanager
def templates_from(own: Path | None) -> Iterator[SandboxedEnvironment]:
    """A fault in a firm's template is bad input. One in a built-in template is a crash."""
    if own is None:
        yield _standard()
        return
    known = FileSystemLoader(TEMPLATES).list_templates()
    for name in FileSystemLoader(own).list_templates():
        if name.endswith(".html") and name not in known and not Path(name).name.startswith("_"):
            raise InputError(f"{own.name}/{name} replaces no template. {suggest(name, known, most=8)}")
    try:
        yield _environment(own)
    except TemplateSyntaxError as error:
        raise InputError(f"{error.name}, line {error.lineno}: {error.message}") from None
    except UnicodeError:
        raise InputError(f"{own.name}: a template here is not UTF-8. Save it as UTF-8.") from None
    except Exception as error:
        frames = [f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).is_relative_to(own)]
        if not frames:
            raise
        raise InputError(f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: {error}") from None
