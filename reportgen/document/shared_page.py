"""How a pack of several models opens: one table of them all, and then what the committee is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from reportgen.blocks import Block, Blocks, FirstPage, Heading, Items, Masthead, Paragraph, Verdict
from reportgen.blocks.shorthand import lead, text
from reportgen.blocks.tables import OMIT, Styled, Table, bold
from reportgen.blocks.words import Words, first_of, joined
from reportgen.common.formatting import shortened
from reportgen.document import first_page, loss_ratio, standing
from reportgen.document.paper import Paper
from reportgen.rationale.approval import approval_line
from reportgen.rationale.data_cautions import accepted_loss
from reportgen.results.model import ModelResult
from reportgen.results.summary import Summary
from reportgen.targets import TARGETS

MOST_WITH_REASONS, MOST_ON_ONE_PAGE, MOST_LOOSE = 2, 4, 14
"""The most models whose reasons are given, whose requests fit on page one, and whose page needs no tighter type."""
LONGEST_POINT, LONGEST_NAME, TWIN_TAIL = 340, 36, 12
MOST_POINTS = 10
FEW_NOTES = 700
"""The characters of notes that page one has room for, under its table of many models."""
_SETTLED = ("NO_ACTION", "APPROVE")


def opening(paper: Paper) -> list[Block]:
    """Return how a monitoring pack or a validation opens. Many models have their decisions on a second page."""
    count = len(paper.summaries)
    if count == 1:
        return [first_page.of_model(paper, paper.summaries[0], first_page.opening_comments(paper), "first-page")]
    # The masthead quotes only the period, the reference and the date, which the pack has under a summary's names.
    say = paper.say.on("first_page", summary=paper.pack)
    if count <= MOST_ON_ONE_PAGE:
        middle, overleaf = list(_verdicts(paper, say)), list[Block]()
    else:
        decisions = list(_decisions(paper, say))
        has_room = count <= MOST_LOOSE and _is_a_few_notes(decisions)
        middle, overleaf = (decisions, []) if has_room else ([], decisions)
    is_tight = count > MOST_LOOSE or MOST_WITH_REASONS < count <= MOST_ON_ONE_PAGE
    blocks = [*_top(paper, say), *middle, *_foot(paper, say)]
    pages: list[Block] = [FirstPage("first-page", True, ["tight"] if is_tight else [], blocks)]
    if overleaf:
        pages.append(FirstPage("second-page", False, ["second"], overleaf))
    return pages


def _is_a_few_notes(decisions: Sequence[Block]) -> bool:
    """Return whether nothing is asked, and there is too little to bear in mind to need a page of its own."""
    notes = [note for block in decisions if isinstance(block, Items) for note in block.texts]
    return not any(isinstance(block, Table) for block in decisions) and sum(map(len, notes)) <= FEW_NOTES


def _top(paper: Paper, say: Words) -> Blocks:
    pack, gap = paper.book, getattr(paper.pack, "total_gap", None)
    facts = [first_page.masthead_fact(key, say) for key in first_page.SHARED_FACTS if say.entry("facts", key)]
    yield Masthead(say("kicker"), pack.title, say("models"), facts + first_page.loss_ratio_fact(pack.loss_ratios, say))
    asking = sum(summary.verdict not in _SETTLED for summary in paper.summaries)
    counted, is_partial = getattr(pack, "total_gap_models", []), _leaves_out_perils(paper)
    unproven = {model.id for model in _with_unproven_gaps(paper)} & set(counted)
    yield lead(
        say("needs", first_of(some=asking), asking=asking),
        say("total of perils" if is_partial else "total", when=gap),
        say("total wholly unproven" if unproven == set(counted) else "total unproven", when=gap and unproven),
    )
    if pack.kind == "monitoring" and len(pack.models) > MOST_WITH_REASONS:
        budget, count = pack.thresholds["false_alarm_budget"].value, len(pack.models)
        yield text(say("chance", by_chance=budget * count))
    # No refit would mend it, so it comes before all else.
    mispriced = [model.name for model in pack.models if model.implementation and model.implementation.status == "red"]
    if mispriced:
        yield text(say("mispriced", names=mispriced))
    notes = loss_ratio.notes(pack.loss_ratios, say)
    if notes and is_partial and pack.loss_ratios[0].peril is None:
        notes[-1] = joined(notes[-1], say("wider loss ratio"))
    yield from map(text, notes)
    yield _all_models(paper, say)
    if raising := [summary for summary in paper.summaries if summary.rationale.matters]:
        first, others = raising[0], [shortened(summary.name, LONGEST_NAME, TWIN_TAIL) for summary in raising[1:]]
        matter = say("point", "otherwise", names=[first.name], point=joined(*first.rationale.matters))
        yield text(say("matter", text=matter), say("more matters", when=others, names=others))


def _leaves_out_perils(paper: Paper) -> bool:
    """Return whether there is a total gap, and some claims are of perils that have no part in it."""
    reconciliation, counted = paper.book.reconciliation, getattr(paper.pack, "total_gap_models", [])
    has_unmodelled = any(not peril.models and peril.used.claim_count for peril in reconciliation.perils)
    return bool(counted) and has_unmodelled and all(reconciliation.peril_of(name) for name in counted)


def _with_unproven_gaps(paper: Paper) -> list[ModelResult]:
    """Return the models whose gap in level has a price, but is no finding."""
    priced = (model for model in paper.book.models if model.money.level_gap)
    return [model for model in priced if all(finding.kind != "level" for finding in model.money.findings)]


def _foot(paper: Paper, say: Words) -> Blocks:
    pack = paper.book
    if sum(summary.verdict == "RECALIBRATE" for summary in paper.summaries) > 1:
        yield text(say("each alone"))
    if pack.reconciliation.status == "red":
        yield text(say("controls"))
    if names := [summary.name for summary in paper.summaries if summary.ledger == "not_found"]:
        yield Paragraph(say("no ledger", names=names), "note")
    if loss := accepted_loss(pack.reconciliation, say):
        yield text(loss)
    yield from standing.remarks(paper, first_page.opening_comments(paper), pack.period)
    yield first_page.key_terms(say)


def _all_models(paper: Paper, say: Words) -> Table:
    pack, gap, counted = paper.book, getattr(paper.pack, "total_gap", None), getattr(paper.pack, "total_gap_models", [])
    has_perils = bool(pack.reconciliation.perils)
    has_periods = any(summary.assessed_period not in (None, summary.period) for summary in paper.summaries)
    has_gaps = any(model.money.level_gap for model in pack.models)
    rows: list[Any] = []
    for summary, model in zip(paper.summaries, pack.models, strict=True):
        peril, scores = pack.reconciliation.peril_of(summary.id), {row.key: row for row in summary.scorecard}
        level_gap = model.money.level_gap
        rows.append(
            (
                shortened(summary.name, LONGEST_NAME, TWIN_TAIL),
                (shortened(peril.label, LONGEST_NAME // 2) if peril else say("all perils")) if has_perils else OMIT,
                summary.assessed_period if has_periods else OMIT,
                *(
                    Styled(scores[key].value, scores[key].style) if key in scores else None
                    for key in ("level", "ranking")
                ),
                (level_gap if not gap or summary.id in counted else level_gap and say("not added", gap=level_gap))
                if has_gaps
                else OMIT,
                joined(
                    say("shapes", summary.status), _answer(summary, say), say("thin", when=summary.status == "thin")
                ),
            )
        )
    if gap:
        rows.append(bold((say("in all"), "" if has_perils else OMIT, "" if has_periods else OMIT, "", "", gap, "")))
    is_apart = gap and any(model.money.level_gap and model.id not in counted for model in pack.models)
    unpriced = [model.name for model in pack.models if not model.money.level_gap]
    unproven = [model.name for model in _with_unproven_gaps(paper)]
    note = joined(
        say("gap note", first_of(apart=is_apart, added=gap), when=has_gaps),
        say("unproven gaps", when=unproven, names=unproven),
        say("other perils", when=_leaves_out_perils(paper)),
        say("unpriced", when=gap and unpriced, names=unpriced),
    )
    return replace(say.table("all models", rows, note), is_numbered=False)


def _answer(summary: Summary, say: Words) -> str:
    return joined(
        first_page.answer(summary, say),
        say("proposed", when=summary.kind == "validation" and not summary.is_given),
    )


def _standing(summary: Summary, model: ModelResult, say: Words) -> str:
    """Say what the committee should know of a model, beside what it is asked."""
    challenger = model.challenger
    return joined(
        say(
            "challenger",
            when=challenger and challenger.verdict == "adopt",
            challenger=challenger,
        ),
        say("last", first_of(decided=summary.previous and summary.previous.decision), when=summary.previous),
        say("overdue", "count", when=summary.overdue),
        standing.tally(standing.facts(summary), say),
        approval_line(summary.approval, say) if summary.kind == "monitoring" else "",
    )


def _each_model(paper: Paper, say: Words) -> Iterator[tuple[Summary, ModelResult, Words]]:
    """Yield each model's first page and result, with the words that may quote them."""
    for summary, model in zip(paper.summaries, paper.book.models, strict=True):
        yield summary, model, say.about(TARGETS[summary.target]).on("first_page", summary=summary)


def _verdicts(paper: Paper, shared_words: Words) -> Blocks:
    """Yield each model's verdict with its request, where the models are few enough to fit on the first page."""
    for summary, model, say in _each_model(paper, shared_words):
        is_earlier = summary.assessed_period not in (None, summary.period)
        label = joined(say("subtitle", name=summary.name), say("judged on", when=is_earlier))
        why: Block = Paragraph(summary.rationale.headline, "headline")
        if len(paper.summaries) <= MOST_WITH_REASONS:
            why = Items([shortened(reason, LONGEST_POINT) for reason in summary.rationale.reasons], "numbered")
        request = text(say("asked"), _standing(summary, model, say))
        yield Verdict(summary.status, label, _answer(summary, say), [why, request], is_small=True)


def _decisions(paper: Paper, say: Words) -> Blocks:
    """Yield the table of requests, the gravest first and then by the money at stake, and what to bear in mind."""
    asking = [summary for summary in paper.summaries if summary.verdict not in _SETTLED]
    asking.sort(key=lambda summary: (summary.status != "red", -abs(summary.at_stake.value if summary.at_stake else 0)))
    rows = [
        (
            shortened(summary.name, LONGEST_NAME, TWIN_TAIL),
            shortened(summary.rationale.headline, LONGEST_POINT),
            summary.at_stake and abs(summary.at_stake.value),
            shortened(summary.rationale.ask, LONGEST_POINT),
        )
        for summary in asking
    ]
    if rows:
        yield replace(say.table("decisions", rows, say("at stake note")), is_numbered=False)
    # What holds for many models is said once. The ledger comes first, and then the models to be decided on.
    names_by_point: dict[str, list[str]] = {}
    for summary, model, model_words in _each_model(paper, say):
        proposal = model_words("proposal", when=summary.proposal)
        for point in filter(None, (proposal, _standing(summary, model, model_words))):
            names_by_point.setdefault(point, []).append(summary.name)
    for summary in (*asking, *(summary for summary in paper.summaries if summary.verdict in _SETTLED)):
        for point in summary.rationale.cautions:
            names_by_point.setdefault(point, []).append(summary.name)
    notes = [
        say("point", first_of(all=len(names) == len(paper.summaries)), names=names, point=point)
        for point, names in islice(names_by_point.items(), MOST_POINTS)
    ]
    if len(names_by_point) > MOST_POINTS:
        notes.append(say("more points", count=len(names_by_point) - MOST_POINTS))
    if notes:
        yield Heading(say("bear in mind"))
        yield Items(notes, "cautions")
