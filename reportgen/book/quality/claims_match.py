"""Judges the match of a claims file, and gives the claims that reached no row."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from reportgen.book.extract.dates import month_of
from reportgen.book.extract.partitions import Partitions
from reportgen.book.plan import Plan
from reportgen.book.prepare.claims import MULTIPLYING, ClaimsFile
from reportgen.book.prepare.sources import CLAIMS
from reportgen.book.quality.limits import how_to_accept, is_past_limit
from reportgen.book.quality.survey import Survey
from reportgen.book.quality.unmatched import diagnosis, with_policy_slots
from reportgen.book.refusal import RowsRefused
from reportgen.book.timeline import BEFORE, UNKNOWN
from reportgen.reconciliation import OUT_OF_SCOPE, Reason

DOUBLED_SHARE, FEWEST_DOUBLED = 0.25, 10
UNDATED_LIMIT = 5
"""Lost claims that have no date could all be of one period. They may reach this many times its limit."""


def loose_claims(claims: ClaimsFile, survey: Survey, plan: Plan) -> dict[Reason, pl.DataFrame]:
    """By reason. It refuses a match that multiplies or that repeats."""
    table = _with_matches(claims.index.table, survey)
    _refuse_multiplying(table, claims)
    if "repeated_rows" not in plan.spec.data.skip_checks:
        _refuse_repeats(table, claims, plan)
    lost, uncoded = (_dated(part, survey, plan) for part in (table.filter(pl.col("sign") <= 0), claims.without_peril))
    inside, bare = ~pl.col("outside"), pl.col("matches") > 0
    return {
        "claims_on_zero_exposure": lost.filter(inside, bare),
        "unmatched_claims": lost.filter(inside, ~bare),
        "no_peril": uncoded.filter(inside),
        "other_perils": claims.other_perils,
        "reported_later": claims.reported_later,
        "claims_outside": pl.concat([lost, uncoded], how="diagonal").filter("outside"),
    }


def matched_claims(claims: ClaimsFile, loose: Mapping[Reason, pl.DataFrame]) -> int:
    return claims.count - sum(part.height for part in loose.values())


def with_slots(claims: ClaimsFile, survey: Survey) -> pl.DataFrame:
    """The matched claims, each with the `slot` of its policy row."""
    return _with_matches(claims.index.table, survey).filter(pl.col("sign") > 0)


def unmatched(loose: Mapping[Reason, pl.DataFrame]) -> pl.DataFrame:
    return pl.concat([loose["unmatched_claims"], loose["claims_on_zero_exposure"]])


def _with_matches(table: pl.DataFrame, survey: Survey) -> pl.DataFrame:
    signs, matches = np.zeros((2, table.height), np.int64)
    slots = np.full(table.height, UNKNOWN)
    for part in survey.matches:
        entries = part["entry"].to_numpy()
        signs[entries] += part["sign"].to_numpy()
        matches[entries] += part["matches"].to_numpy()
        slots[entries] = np.maximum(slots[entries], part["slot"].to_numpy())
    return table.with_columns(sign=signs, matches=matches, slot=slots)


def _refused(message: str, rows: pl.DataFrame, claims: ClaimsFile) -> RowsRefused:
    shown = [*claims.index.names, "loss_date", "amount", "peril"]
    return RowsRefused(message, rows["place"].to_list(), shown, CLAIMS)


def _refuse_multiplying(table: pl.DataFrame, claims: ClaimsFile) -> None:
    matched = table.filter(pl.col("sign") > 0)
    if (several := matched.filter(pl.col("sign") > 1)).height:
        message = (
            f"{several.height:,} claims match more than one policy row, so the match would multiply "
            f"{matched.height:,} claims into {matched['sign'].sum():,} rows. {MULTIPLYING}"
        )
        raise _refused(message, several, claims)


def _refuse_repeats(table: pl.DataFrame, claims: ClaimsFile, plan: Plan) -> None:
    shown = table.filter(pl.col("slot").is_between(0, plan.timeline.size - 1)).sort("slot")
    periods = {f"In {plan.timeline.labels[part['slot'][0]]}": part for part in shown.partition_by("slot")}
    for where, part in ({"In all": table} | periods).items():
        doubled = part.filter("doubled")
        if doubled.height >= max(FEWEST_DOUBLED, part.height * (DOUBLED_SHARE if claims.is_detailed else 1)):
            message = (
                f"{where}, {doubled.height:,} of {part.height:,} claims are on rows that repeat, as when a file is "
                "appended twice. Export it again or, if they are different claims or payments, add "
                "'skip_checks: repeated_rows' under data."
            )
            raise _refused(message, doubled, claims)


def _dated(claims: pl.DataFrame, survey: Survey, plan: Plan) -> pl.DataFrame:
    """With each claim's own `slot`, and whether it is `outside` the pack's periods or the policy extract's."""
    timeline, keys = plan.timeline, plan.policy_fields
    month = next((pl.col(a) for a, key in keys.items() if a.startswith("k") and key.kind == "period"), None)
    late = pl.lit(False)
    if "loss_date" in claims:
        month, late = month_of(pl.col("loss_date")), pl.col("loss_date") > plan.spec.as_at
    slot = pl.lit(UNKNOWN) if month is None or timeline.sample_values else timeline.slot_of(month)
    early = slot.is_between(BEFORE, min(survey.row_totals.used_slots, default=0) - 1)
    return claims.with_columns(
        slot=slot.cast(pl.Int64), outside=(late | early | (slot == timeline.size)).fill_null(False)
    )


def refuse_lost_claims(
    loose: Mapping[Reason, pl.DataFrame], claims: ClaimsFile, survey: Survey, plan: Plan, partitions: Partitions
) -> None:
    unusable = {reason: part for reason, part in loose.items() if reason not in OUT_OF_SCOPE}
    lost = pl.concat(part.select("place", "slot", is_uncoded=reason == "no_peril") for reason, part in unusable.items())
    limit, matched = plan.spec.data.max_set_aside, matched_claims(claims, loose)
    tests = [("In all", lost, matched, 1)]
    for (slot,), part in lost.sort("slot").partition_by("slot", as_dict=True).items():
        if slot == UNKNOWN:
            typical = matched / max(len(survey.row_totals.used_slots), 1)
            tests.append(("Were they all of one period", part, round(typical), UNDATED_LIMIT))
        elif slot in survey.row_totals.used_slots:
            tests.append((f"In {plan.timeline.labels[slot]}", part, round(survey.row_totals.used(slot)["count"]), 1))
    failed = [
        (where, part, used, times)
        for where, part, used, times in tests
        if is_past_limit(part.height, used + part.height, limit * times, by_chance=True)
    ]
    if not failed:
        return
    needed = max(part.height / (used + part.height) / times for _, part, used, times in failed)
    where, part, used, times = failed[0]
    fault = "have no peril. Give each claim its peril."
    if part["is_uncoded"].sum() <= part.height / 2:
        sought = with_policy_slots(unmatched(loose).join(part, "place", "semi"), claims, partitions, plan)
        fault = (
            f"are unmatched: no policy row with exposure has their keys"
            f"{' and covers their date' if 'loss_date' in claims.index.table else ''}. {diagnosis(sought, plan)} "
            "For the full list, add '--unmatched FILE.csv' or, in Python, call reportgen.unmatched.unmatched_claims."
        )
    message = (
        f"{where}, {part.height:,} of {used + part.height:,} claims {fault} "
        f"The limit is {limit * times:.1%} (data.max_set_aside).{how_to_accept(needed)}"
    )
    raise _refused(message, part, claims)
