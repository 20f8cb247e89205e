"""Guesses what each column is for, from its name and its values."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from reportgen.book.earning import UNITS_IN_YEAR
from reportgen.drafting.glance import Glance
from reportgen.spec.periods import Grain, Period

_PREDICTION = (
    r"pred|glm|gbm|xgb|lgb|expected|fitted|model(?!.*(name|year))|champion|challenger|score|yhat|technical|^exp_|^mu$"
)
# In order: a column goes to the first role that claims it, and a role prefers its earlier patterns.
_ROLES: dict[str, tuple[str, ...]] = {
    "sample": (r"^(sample|split|set|partition|dataset)$",),
    "period": (
        r"period|quarter|qtr",
        r"^(cal\w*|acc\w*|uw|underwriting|policy|exposure|report\w*)?_?(year|yr|month|mth)$",
        r"^(ay|uy|date|annee|jahr)$",
    ),
    "cover_start": (r"start|begin|incept|effective|(^|_)from",),
    "cover_end": (r"(^|_)end|expir|(^|_)to$",),
    "exposure": (
        r"earned.*expo|expo.*earned",
        r"^(?!.*written).*expo",
        r"expo",
        r"earned_?(years|days)|(vehicle|policy|car)_?years|^evy$|^ey$|on_risk|duration|^weight$|^days$",
    ),
    "premium": (r"prem",),
    "claim_count": (
        r"(claim|clm)s?_?(count|cnt|n[bo]|num)|(^|_)(n|nb|no|num|number|count)_?(of_)?(claim|clm)",
        r"^(claims?|clms?|count)$",
        r"^(num|nb)",
    ),
    "claim_amount": (
        r"incurred|(claim|clm|loss)s?_?(amount|amt|cost|charge|paid|total)",
        r"amount|^amt|^cost$|^loss(es)?$|^paid$",
        r"^ind",
    ),
    "policy_id": (r"pol\w*_?(id|no|num|number|ref)$|^id_?pol|^id$|^policy$",),
}
_LOOK_ALIKES = r"(^|_)(log|ln|prior|prev\w*|past|hist\w*|discount|bonus|free|since|ncd|ncb|last)(_|$)"
"""Marks a rating factor, or an offset, whose name only resembles a role's."""
_PERSONAL = r"surname|holder|insured_?name|(^|_)(reg|registration|plate|vin|phone)(_|$)"
_NUMERIC = ("exposure", "premium", "claim_count", "claim_amount")
MOST_FEATURES = 20


def spelt(name: str) -> str:
    """In lower case, with an underscore between words."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).lower().strip("_")


def _is_prediction(name: str, glance: Glance) -> bool:
    values = glance.numbers.get(name)
    if values is None or not re.search(_PREDICTION, spelt(name)):
        return False
    is_code = re.search("score|model", spelt(name)) and (values == values.round()).all()
    return (values > 0).sum() > 0.8 * values.count() and not is_code


def _suits(role: str, name: str, glance: Glance) -> bool:
    values = glance.numbers.get(name)
    if re.search(_LOOK_ALIKES, spelt(name)):
        return False
    if role == "claim_count":
        return values is not None and (values == values.round()).all() and (values < 1000).sum() > values.count() / 2
    if role in _NUMERIC:
        return values is not None
    if role == "sample":
        return any("train" in str(value).lower() for value in glance.distinct(name)[:10])
    if role == "policy_id":
        return True
    is_labelled = role == "period" and any(Period.parse(str(value)) for value in glance.rows[name].drop_nulls().head(5))
    return is_labelled or glance.read(name, "date").count() > 0.9 * glance.rows.height


def roles(glance: Glance) -> dict[str, str]:
    free = [name for name in glance.rows.columns if not _is_prediction(name, glance)]
    found: dict[str, str] = {}
    for role, patterns in _ROLES.items():
        if role.startswith("cover") and "period" in found and any(re.search("expo", spelt(name)) for name in free):
            continue
        named = (name for pattern in patterns for name in free if re.search(pattern, spelt(name)))
        if name := next((name for name in named if _suits(role, name, glance)), None):
            found[role] = name
            free.remove(name)
    if ("cover_start" in found) != ("cover_end" in found):
        lone = found.pop("cover_start", None) or found.pop("cover_end")
        found.setdefault("period", lone)
    return found


def exposure_unit(glance: Glance, columns: dict[str, str]) -> str:
    if "exposure" not in columns:
        return "years"
    name, values = spelt(columns["exposure"]), glance.numbers[columns["exposure"]]
    is_whole = (values == values.round()).all()
    if "day" in name or (is_whole and 13 < values.max() <= 366):  # type: ignore[operator]
        return "days"
    return "months" if "month" in name or (is_whole and values.max() == 12) else "years"


@dataclass(frozen=True)
class GuessedModel:
    column: str
    target: str
    is_total: bool
    challenger: str | None = None


def _readings(name: str, glance: Glance, columns: dict[str, str]) -> Iterator[tuple[float, str, bool]]:
    """Each way to read a column, with how far its total is then from the claims'."""
    values = glance.numbers[name]
    own = {role: glance.numbers[columns[role]] for role in _NUMERIC if role in columns}
    exposure = own["exposure"] / UNITS_IN_YEAR[exposure_unit(glance, columns)] if "exposure" in own else values * 0 + 1
    logs = pl.DataFrame({"x": exposure, "y": values}).filter(pl.col("x") > 0, pl.col("y") > 0).select(pl.all().log())
    slope = logs.select(pl.cov("x", "y") / pl.col("x").var()).item()
    # Where exposures vary, a total shows itself by rising with them.
    forms = [slope > 0.7] if slope is not None and math.isfinite(slope) and logs["x"].std() > 0.01 else [False, True]  # type: ignore[operator]
    options = [
        (t, a, f, 1 if f else exposure)
        for t, a in (("frequency", "claim_count"), ("burning_cost", "claim_amount"))
        for f in forms
    ]
    options += [("severity", "claim_amount", False, own["claim_count"])] if "claim_count" in own else []
    for target, actual, is_total, weight in options:
        if actual in own and (expected := (values * weight).sum()) > 0 and own[actual].sum() > 0:
            yield round(abs(math.log(float(own[actual].sum()) / float(expected))), 6), target, is_total
    # With nothing to compare it with, only its size can tell.
    yield 50, "frequency" if values.median() < 5 else "burning_cost", forms[0]  # type: ignore[operator]


def models(glance: Glance, columns: dict[str, str]) -> list[GuessedModel]:
    names = [name for name in glance.numbers if _is_prediction(name, glance)]
    if not names:
        free = (name for name in glance.numbers if name not in columns.values() and (glance.numbers[name] > 0).all())
        names = sorted(free, key=lambda name: min(_readings(name, glance, columns)))[:1]
    found: dict[tuple[str, bool], GuessedModel] = {}
    for name in sorted(names, key=lambda name: bool(re.search("chall|new|gbm|xgb|lgb", spelt(name)))):
        distance, target, is_total = min(_readings(name, glance, columns))
        if found and distance > 2:
            continue
        first = found.setdefault((target, is_total), GuessedModel(name, target, is_total))
        if first.column != name and first.challenger is None:
            found[target, is_total] = GuessedModel(first.column, target, is_total, name)
    return list(found.values())


def features(glance: Glance, taken: set[str]) -> list[str]:
    def is_feature(name: str) -> bool:
        values = glance.rows[name]
        is_key = re.search(r"(^|_)(id|nb|no|num|number|ref|date|name|address|email)$|^id", spelt(name))
        is_key = is_key or (None if name in glance.numbers else re.search(_PERSONAL, spelt(name)))
        is_unique = name not in glance.numbers and values.n_unique() > max(20, len(values) / 3)
        return not (name in taken or is_key or is_unique or values.dtype.is_temporal() or _is_prediction(name, glance))

    return [name for name in glance.rows.columns if is_feature(name)][:MOST_FEATURES]


def periods(glance: Glance, columns: dict[str, str]) -> list[Period]:
    """Those that the extract has, in order. Dates are gathered into quarters or, if they mark years, into years."""
    if not (column := columns.get("period") or columns.get("cover_start")):
        return sorted({Period.of(file.period) for file in glance.files if file.period}, key=lambda period: period.index)
    texts = glance.distinct(column)
    labelled = [period for text in texts if (period := Period.parse(text))]
    if len(labelled) > len(texts) / 2:
        grain: Grain = labelled[0].grain
        return [Period(grain, index) for index in sorted({p.index for p in labelled if p.grain == grain})]
    months = glance.read(column, "period", pl.DataFrame({column: texts})).drop_nulls().unique()
    is_yearly = (months % 12).n_unique() == 1 and "period" in columns
    return [Period("year" if is_yearly else "quarter", i) for i in (months // (12 if is_yearly else 3)).unique().sort()]
