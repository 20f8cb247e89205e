"""The stored figures that a later release works out by another method, and so cannot reproduce."""

import re
from typing import Any

from reportgen.spec.labels import Period

_LASTING_LEVEL_SINCE, _WINDOW_SINCE = (0, 2), (0, 3)
_LEFT_OUT = ("earlier", "later", "other_sample")
_VERDICTS = r"(status|is_alarm|detectable|alpha)"
_OF_THE_RULE = {
    "the recommendation, its steps and its remedy": r"(recommendation|status|decision|steadied\.whole_verdict)",
    "the scorecard and each test's status": rf"scorecard|(steadied\.)?(ae|gini|decomposition|segments)\.{_VERDICTS}",
    "each period's reading": rf"(steadied\.)?trend\[\d+]\.(recommendation|status|ae\.{_VERDICTS})",
    "the cost of each finding": r"money\.(at_stake|findings)",
}


def superseded_figures(results: dict[str, Any], release: str) -> dict[str, str]:
    """What they are called, and a pattern for their places in results.json."""
    numbers = tuple(map(int, re.findall(r"\d+", release)[:2]))
    has_rule = numbers < _LASTING_LEVEL_SINCE and results["kind"] == "monitoring"
    return (_of_the_rule(results) if has_rule else {}) | (_of_netting(results) if numbers < _WINDOW_SINCE else {})


def _of_netting(results: dict[str, Any]) -> dict[str, str]:
    counted = results.get("reconciliation") or {}
    lines = [str(at) for at, own in enumerate(counted.get("set_aside", [])) if own["reason"] in _LEFT_OUT]
    pattern = rf"reconciliation\.(rows_netted|set_aside\[({'|'.join(lines)})]\.rows)"
    name = "the number of rows outside the pack's periods, which are no longer netted"
    return {name: pattern} if lines and counted["rows_netted"] else {}


def _of_the_rule(results: dict[str, Any]) -> dict[str, str]:
    found, is_yearly = dict(_OF_THE_RULE), Period.of(results["period"]).grain == "year"
    if not is_yearly or any(sum(bool(own["recommendation"]) for own in m["trend"]) > 1 for m in results["models"]):
        found["the segments and their factors, which are now pooled over periods"] = "segments|factors"
    found = {name: rf"models\[\d+]\.({pattern})" for name, pattern in found.items()}
    if not is_yearly:
        found["the yearly gap in cost"] = r"total_gap|models\[\d+]\.money\.level_gap"
    return found
