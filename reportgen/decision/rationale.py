"""Puts a result into words, which are stored with it so that the auditor reads what the committee read."""

from typing import TypeVar, get_args

from reportgen.results.model import Rationale
from reportgen.results.monitoring import MonitoringResult, Recommendation
from reportgen.results.pack import BookResults
from reportgen.results.validation import ValidationResult
from reportgen.wording import lines, words

M = TypeVar("M", MonitoringResult, ValidationResult)
REASONS = 3


def explained(model: M, pack: BookResults) -> M:
    page = "monitoring" if isinstance(model, MonitoringResult) else "validation"
    given = (model.as_judged(), pack, model.segments.lead())
    update: dict[str, object] = {}
    why_not: dict[str, str] = {}
    if isinstance(model, MonitoringResult):
        steps = [s.model_copy(update={"text": words("steps.text", s, *given)}) for s in model.decision.steps]
        update["decision"] = model.decision.model_copy(update={"steps": steps})
        others = (answer for answer in get_args(Recommendation) if answer != model.recommendation)
        why_not = {answer: words("steps.why_not", answer, *given) for answer in others}
    rationale = Rationale(
        headline=words(f"{page}.headline", *given),
        reasons=lines(f"{page}.reasons", *given)[:REASONS],
        ask=words(f"{page}.ask", *given),
        cautions=lines(f"{page}.cautions", *given),
        why_not=why_not,
    )
    return model.model_copy(update=update | {"rationale": rationale})
