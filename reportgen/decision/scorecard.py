"""One row for each question that the checks answer."""

from typing import Any

from reportgen.blocks.words import Words
from reportgen.checks.listing import each
from reportgen.results.model import Score


def scorecard(now: Any, before: Any, say: Words) -> list[Score]:
    """`before` holds what results there are for the last period."""
    earlier = _figures(before)
    return [
        Score(
            key=name,
            **{part: say.on(name)("score", part) for part in ("label", "question", "limit")},
            **figures,
            previous=earlier.get(name, {}).get("value"),
            previous_status=earlier.get(name, {}).get("status"),
        )
        for name, figures in _figures(now).items()
    ]


def _figures(found: Any) -> dict[str, dict[str, Any]]:
    return {
        check.name: {name: getattr(own, name, None) for name in ("status", "detectable")} | dict(figures)
        for check, own in (each(found) if found else ())
        if (figures := check.score(own, found))
    }
