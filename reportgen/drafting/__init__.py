"""Drafts a commented spec from an extract."""

import json
import os
import re
from datetime import date
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from reportgen.book.extract.header import fold
from reportgen.drafting import guesses
from reportgen.drafting.glance import Glance
from reportgen.spec.periods import MAX_PERIODS, MONTHS_IN, Period
from reportgen.wording import TEMPLATES


def draft_spec(file: str, claims: str | None, folder: Path | None, date_order: Any = None) -> str:
    """Paths are written relative to `folder`, where the spec will be saved, or else as they were given."""
    glance = Glance.of(file, date_order)
    columns = guesses.roles(glance)
    matching = _claims(glance, Glance.of(claims, date_order), columns) if claims else None
    periods = [] if "sample" in columns else guesses.periods(glance, columns)[-MAX_PERIODS:]
    samples = glance.distinct(columns["sample"]) if "sample" in columns else []
    models = guesses.models(glance, columns)
    taken = {*columns.values(), *(model.column for model in models), *(matching["match_on"] if matching else ())}
    # The first year, or the first half of a shorter extract.
    length = max(1, min(12 // MONTHS_IN[periods[0].grain], len(periods) // 2)) if periods else 0
    environment = Environment(loader=FileSystemLoader(TEMPLATES), undefined=StrictUndefined, trim_blocks=True)
    environment.filters["yaml"] = _scalar
    return (
        environment.get_template("draft.yaml.j2").render(
            title=re.sub(r"[_*\s]+", " ", Path(file).name.split(".")[0]).strip() or "Model monitoring",
            as_at=_valuation_date(periods),
            policies=_relative(file, folder),
            columns=columns,
            claims=matching and matching | {"file": _relative(str(claims), folder)},
            unit=guesses.exposure_unit(glance, columns),
            date_order=date_order,
            features=guesses.features(glance, taken),
            periods=periods,
            reference=periods[:length],
            samples=sorted(samples, key=lambda value: "train" not in value.lower()),
            models=models,
        )
        + "\n"
    )


def _claims(policies: Glance, claims: Glance, columns: dict[str, str]) -> dict[str, Any]:
    """Takes the claim columns out of `columns`, since the claims now come from elsewhere."""
    for role in ("claim_count", "claim_amount"):
        columns.pop(role, None)
    theirs = {fold(name) for name in claims.rows.columns}
    shared = [name for name in policies.rows.columns if fold(name) in theirs]
    own = [name for name in claims.rows.columns if fold(name) not in map(fold, shared)]

    def named(pattern: str, among: Any) -> str | None:
        return next((name for name in own if name in among and re.search(pattern, guesses.spelt(name))), None)

    return {
        "match_on": shared or ["CHANGE_ME"],
        "amount": named(r"incurred|amount|amt|cost|charge|paid", claims.numbers),
        "loss_date": named(r"(loss|accident|incident|occur\w*|claim)_?date|date_?of_?loss", own),
        "claim_id": named(r"(claim|clm)_?(id|no|number|ref)$", own),
    }


def _valuation_date(periods: list[Period]) -> date:
    """Today is the latest that it can be, and the likeliest for a fresh extract."""
    return max(date.today(), periods[-1].last_day) if periods else date.today()


def _relative(path: str, folder: Path | None) -> str:
    return Path(path if folder is None or Path(path).is_absolute() else os.path.relpath(path, folder)).as_posix()


def _scalar(value: object) -> str:
    is_plain = re.fullmatch(r"[\w./][\w./-]*( [\w./-]+)*", str(value)) and str(value).lower() != "null"
    return str(value) if is_plain else json.dumps(str(value), ensure_ascii=False)
