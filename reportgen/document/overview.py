"""The committee's overview: a row for each model, the decisions asked for, and each model's own first page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from reportgen.blocks import Block, Blocks, FirstPage, Heading, Items, Masthead
from reportgen.blocks.page import lead
from reportgen.blocks.tables import OMIT, Styled
from reportgen.blocks.words import Words, first_of
from reportgen.document import loss_ratio, standing
from reportgen.document.first_page import of_model, opening_comments
from reportgen.document.paper import Paper
from reportgen.figures import shortened
from reportgen.results.summary import CommitteeRow, Summary

LINES = 24
"""What the table and its notes share."""
MANY_ROWS, FULL_PAGE, TIGHT_PAGE = 15, 20, 32
TWIN_TAIL = 14
"""A name keeps its end, which is what tells twins apart."""


def _rows(paper: Paper) -> Sequence[CommitteeRow]:
    return [row for row in paper.pack.models if isinstance(row, CommitteeRow)]


def _counts(paper: Paper) -> dict[str, int]:
    asking = sum(summary.verdict != "NO_ACTION" for summary in paper.summaries)
    return {"asking": asking, "absent": len(_rows(paper)) - len(paper.summaries), "calm": len(paper.summaries) - asking}


def first_page(paper: Paper) -> FirstPage:
    """The worst model first."""
    rows, summaries, counts = _rows(paper), paper.summaries, _counts(paper)
    say, ids = paper.say.on("overview", **counts), [row.id for row in rows if row.id]
    unknown = len(rows) - sum(summary.ledger == "read" for summary in summaries)
    facts = sorted((fact for s in summaries for fact in standing.facts(s)), key=lambda fact: not fact.has_expired)
    needs = say("needs", first_of(some=counts["asking"]), noun=say("noun", first_of(twins=len(set(ids)) < len(ids))))
    overdue = sum(len(summary.overdue) for summary in summaries)
    has_ratios = any(summary.loss_ratios for summary in summaries)
    blocks: list[Block] = [
        Masthead(say("kicker"), paper.pack.title, ""),
        lead(
            say("lead", first_of(absent=counts["absent"]), needs=needs),
            say("actions", first_of(none=unknown == len(rows), some=unknown), overdue=overdue, unknown=unknown),
            standing.tally(facts, say),
            _matters(paper, say),
        ),
        say.table(
            "overview", (_row(row, 30 if len(rows) > MANY_ROWS else 60, has_ratios, say) for row in rows), say("note")
        ),
    ]
    notes, room = _notes(paper)
    if notes:
        points = [say("point", name=name, note=note) for name, note in notes[:room]]
        points += [say("more points", count=len(notes) - room)] * (len(notes) > room)
        blocks += [Heading(say("bear in mind")), Items(points, "cautions")]
    styles = ["overview", *["flows"] * (len(rows) < FULL_PAGE), *["tight"] * (len(rows) > TIGHT_PAGE)]
    return FirstPage("first-page", True, styles, [*blocks, *standing.remarks(paper, opening_comments(paper))])


def _matters(paper: Paper, say: Words) -> str:
    count = sum(bool(summary.rationale.matters) for summary in paper.summaries)
    return say("matters", when=count, count=count)


def _row(row: CommitteeRow, longest: int, has_ratios: bool, say: Words) -> tuple[Any, ...]:
    s, name = row.summary, shortened(row.name, longest, TWIN_TAIL)
    if s is None:
        return (
            name,
            row.tier,
            row.owner,
            None,
            None,
            say("unusable", row.state),
            None,
            None if has_ratios else OMIT,
            None,
            None,
        )
    verdict = say.entry("short verdicts", s.verdict) or say("verdicts", s.verdict)
    key = first_of(
        escalated=s.is_escalated, proposed=s.kind == "validation" and not s.is_given, thin=s.status == "thin"
    )
    return (
        name,
        s.tier,
        s.owner and shortened(s.owner, longest * 2 // 3),
        s.period if s.kind == "monitoring" else say("validation period"),
        " ".join(say("shapes", past.status) for past in s.statuses),
        f"{say('shapes', s.status)} {say('verdict', key, verdict=verdict)}",
        s.at_stake and Styled(abs(s.at_stake.value), "money", s.currency),
        _loss_ratio(s) if has_ratios else OMIT,
        len(s.overdue) if s.ledger == "read" else None,
        s.next_validation,
    )


def _loss_ratio(s: Summary) -> float | None:
    """Of the model's own peril if that has a premium, and otherwise of its book."""
    now = s.loss_ratios[-1].judged if s.loss_ratios else None
    return now.ratio.value if now else None


def _notes(paper: Paper) -> tuple[list[tuple[str, str]], int]:
    """A model's name and something to bear in mind, the most pressing first; and how many page one has room for."""
    rows, summaries, say = _rows(paper), paper.summaries, paper.say.on("standing")
    facts = sorted(
        ((s.name, fact) for s in summaries for fact in standing.facts(s)), key=lambda pair: not pair[1].has_expired
    )
    notes = [(row.name, text) for row in rows for text in _doubts(row, say)]
    notes += [(s.name, say("matter", text=matter)) for s in summaries for matter in s.rationale.matters]
    # The models of one pack share its loss ratio.
    notes += dict.fromkeys(
        (s.title, note) for s in summaries for note in loss_ratio.notes(s.loss_ratios, replace(say, kind=s.kind))
    )
    notes += [(name, standing.note(fact, say)) for name, fact in facts]
    for s in summaries:
        last = s.previous
        if (
            last
            and last.decision not in (None, last.recommendation)
            and all(o.period != last.period for o in s.overrides)
        ):
            notes.append((s.name, say("departure", last=last)))
    notes += [(s.name, say("comment", first_of(stale=c.is_stale), c=c)) for s in summaries for c in s.commentary[:1]]
    return notes, max((LINES - len(rows)) // 2, 2)


def _doubts(row: CommitteeRow, say: Words) -> Iterator[str]:
    """Why a pack that is whole may not be the one to read."""
    if row.in_ledger and row.in_ledger.folder:
        yield say("places", row.in_ledger.state, place=row.in_ledger)
    if row.rendered_from and not row.rendered_from.pack:
        yield say("rendered", origin=say("origin", "otherwise", origin=row.rendered_from))


def decisions(paper: Paper) -> Blocks:
    """What the committee is asked, model by model."""
    counts = _counts(paper)
    say = paper.say.on("overview", **counts)
    asks = [say("asks", key) for key, count in counts.items() if count]
    yield lead(say("asked", first_of(some=counts["asking"] or counts["absent"]), asks=asks), _matters(paper, say))
    rows = []
    for row in _rows(paper):
        if row.summary is None:
            rows.append((row.name, *say.each("absent", row.state, row=row, owner=row.owner or say("its owner"))))
        elif row.summary.verdict != "NO_ACTION":
            rows.append((row.name, row.summary.rationale.headline, row.summary.rationale.ask))
    rows += [(s.name, matter, say("judge")) for s in paper.summaries for matter in s.rationale.matters]
    overdue = [(s.name, action.text, action.owner, action.first_due) for s in paper.summaries for action in s.overdue]
    notes, room = _notes(paper)
    tables: dict[str, Sequence[Sequence[Any]]] = {
        "decisions": rows,
        "overdue": overdue,
        "bear in mind": notes * (len(notes) > room),
    }
    yield from (say.table(name, own) for name, own in tables.items() if own)


def models(paper: Paper) -> Blocks:
    """The overview's own commentary on a model follows that of the model's pack."""
    for number, summary in enumerate(paper.summaries, 1):
        own = [
            comment for comment in paper.pack.commentary if (comment.section, comment.model) == ("summary", summary.id)
        ]
        yield of_model(paper, summary, summary.commentary + own, f"page-one-{number}", f"{number} ")
