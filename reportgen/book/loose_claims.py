"""Judges the match of a claims file, and gives the claims that reached no row."""

import polars as pl

from reportgen.book.claims import MULTIPLYING, ClaimsFile
from reportgen.book.extract.dates import month_of
from reportgen.book.limits import is_past_limit
from reportgen.book.plan import Plan
from reportgen.book.refusal import RowsRefused
from reportgen.book.survey import Survey
from reportgen.book.timeline import BEFORE, UNKNOWN
from reportgen.results.reconciliation import Reason

DOUBLED_SHARE, FEWEST_DOUBLED = 0.25, 10
UNDATED_LIMIT = 5
"""Lost claims that have no date could all be of one period. They may reach this many times its limit."""


def loose_claims(claims: ClaimsFile, survey: Survey, plan: Plan) -> dict[Reason, pl.DataFrame]:
    """By reason. It refuses a match that multiplies, that repeats, or that loses too many."""
    table = claims.index.table.with_columns(sign=survey.signs, matches=survey.matches, slot=survey.claim_slots)
    _refuse_multiplying(table, claims)
    if "repeated_rows" not in plan.spec.data.skip_checks:
        _refuse_repeats(table, claims, plan)
    lost, uncoded = (_dated(own, survey, plan) for own in (table.filter(pl.col("sign") <= 0), claims.without_peril))
    inside, bare = ~pl.col("outside"), pl.col("matches") > 0
    unusable: dict[Reason, pl.DataFrame] = {
        "claims_on_zero_exposure": lost.filter(inside, bare),
        "unmatched_claims": lost.filter(inside, ~bare),
        "no_peril": uncoded.filter(inside),
    }
    _refuse_large_losses(unusable, claims, survey, plan)
    outside = pl.concat([lost, uncoded], how="diagonal").filter("outside")
    return unusable | {"other_perils": claims.other_perils, "claims_outside": outside}


def _refused(message: str, rows: pl.DataFrame, claims: ClaimsFile) -> RowsRefused:
    shown = [*claims.index.names, "loss_date", "amount", "peril"]
    return RowsRefused(message, rows["place"].to_list(), shown, "data.claims.file")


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
    periods = {f"In {plan.timeline.labels[own['slot'][0]]}": own for own in shown.partition_by("slot")}
    for where, own in ({"In all": table} | periods).items():
        doubled = own.filter("doubled")
        if doubled.height >= max(FEWEST_DOUBLED, own.height * (DOUBLED_SHARE if claims.is_detailed else 1)):
            message = (
                f"{where}, {doubled.height:,} of {own.height:,} claims are on rows that repeat, as when a file is "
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
    early = slot.is_between(BEFORE, min(survey.tally.used_slots, default=0) - 1)
    return claims.with_columns(
        slot=slot.cast(pl.Int64), outside=(late | early | (slot == timeline.size)).fill_null(False)
    )


def _refuse_large_losses(unusable: dict[Reason, pl.DataFrame], claims: ClaimsFile, survey: Survey, plan: Plan) -> None:
    lost = pl.concat(own.select("place", "slot", is_uncoded=reason == "no_peril") for reason, own in unusable.items())
    limit, matched = plan.spec.data.max_set_aside, int((survey.signs > 0).sum())
    tests = [("In all", lost, matched, limit)]
    for (slot,), own in lost.sort("slot").partition_by("slot", as_dict=True).items():
        if slot == UNKNOWN:
            typical = matched / max(len(survey.tally.used_slots), 1)
            tests.append(("Were they all of one period", own, round(typical), limit * UNDATED_LIMIT))
        elif slot in survey.tally.used_slots:
            tests.append((f"In {plan.timeline.labels[slot]}", own, round(survey.tally.used(slot)["count"]), limit))
    for where, own, used, allowed in tests:
        if is_past_limit(own.height, used + own.height, allowed, by_chance=True):
            fault = (
                f"are unmatched: no policy row with exposure has their keys"
                f"{' and covers their date' if 'loss_date' in claims.index.table else ''}. "
                "Check that both files cover the same policies and periods, and spell the keys alike"
            )
            if own["is_uncoded"].sum() > own.height / 2:
                fault = "have no peril. Give each claim its peril"
            message = (
                f"{where}, {own.height:,} of {used + own.height:,} claims {fault}. "
                f"The limit is {allowed:.1%} (data.max_set_aside)."
            )
            raise _refused(message, own, claims)
