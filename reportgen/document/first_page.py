"""Page one: a model's own, or one that the models of a pack share."""

from dataclasses import replace

from reportgen.blocks import Block, Blocks, Figure, FirstPage, Group, Heading, Items, Masthead, Paragraph, Verdict
from reportgen.blocks.page import figure, lead, text
from reportgen.blocks.tables import Styled
from reportgen.blocks.words import Words, first_of, joined
from reportgen.checks.level.section import trend_figure
from reportgen.checks.one_way import one_way, prediction_figure
from reportgen.decision.data_cautions import accepted_loss
from reportgen.document import standing
from reportgen.document.paper import Paper
from reportgen.figures import shortened
from reportgen.results.pack import MonitoringResults
from reportgen.results.summary import Comment, Summary
from reportgen.targets import TARGETS

LONGEST_POINT, LONGEST_SHARED_POINT = 420, 300
ROOMY, CROWDED, TIGHT = 700, 1150, 1350
"""A page's load, in characters. A note or a comment costs more than its own."""
NOTE_LOAD, COMMENT_LOAD = 60, 150
MOST_WITH_REASONS, MOST_LOOSE = 3, 4
"""Of the models that share a page."""


def opening_comments(paper: Paper) -> list[Comment]:
    """Those for the pack's very first page."""
    if paper.pack.kind == "committee" or len(paper.summaries) > 1:
        return [comment for comment in paper.pack.commentary if comment.section == "summary" and not comment.model]
    return paper.summaries[0].commentary


def opening(paper: Paper) -> FirstPage:
    """Of a monitoring pack or a validation."""
    if len(paper.summaries) == 1:
        return of_model(paper, paper.summaries[0], opening_comments(paper), "first-page")
    return FirstPage("first-page", True, ["tight"] * (len(paper.summaries) > MOST_LOOSE), list(_shared(paper)))


def of_one_among_several(paper: Paper, position: int) -> Blocks:
    """With which a model's own sections begin."""
    summary = paper.summaries[position]
    yield of_model(paper, summary, [own for own in summary.commentary if own.model], f"page-one-{position}")


def of_model(paper: Paper, s: Summary, comments: list[Comment], anchor: str, prefix: str = "") -> FirstPage:
    """The verdict, its reasons, the decision asked for and one chart."""
    say = replace(paper.say, kind=s.kind, currency=s.currency).about(TARGETS[s.target]).on("first_page", s=s)
    opens, words, remarks = anchor == "first-page", s.rationale, standing.remarks(paper, comments, s.period)
    overdue = say("overdue", first_of(several=s.overdue[1:]), first=s.overdue[0]) if s.overdue else ""
    notes = list(filter(None, (say("proposal", when=s.proposal), overdue, *standing.notes(s, say), *words.cautions)))
    texts = (s.title, s.name, s.name, words.headline, *words.reasons, words.ask, *notes, *(r.markdown for r in remarks))
    load = sum(map(len, texts)) + NOTE_LOAD * len(notes) + COMMENT_LOAD * len(remarks)
    title, other = (s.title, s.name) if opens else (s.name, s.title)
    subtitle = joined(say("subtitle", name=other), say("version", when=s.version))
    blocks: list[Block] = [
        Masthead(say("kicker"), title, subtitle, _facts(s, say)),
        Verdict(
            s.status, say("label", first_of(given=s.is_given)), _answer(s, say), [Paragraph(words.headline, "headline")]
        ),
        Heading(say("why")),
        Items([shortened(reason, LONGEST_POINT) for reason in words.reasons], "numbered"),
        Group("ask", [Heading(say("ask")), Paragraph(words.ask)]),
    ]
    blocks += [Heading(say("bear in mind")), Items([shortened(n, LONGEST_POINT) for n in notes], "cautions")] * bool(
        notes
    )
    rows = (
        (_test_name(row.key, row.label, say), Styled(row.value, row.style), row.limit, row.status)
        for row in s.scorecard
    )
    pair: list[Block] = [replace(say.table("summary", rows, name=f"{prefix}summary"), is_numbered=False)]
    if chart := _chart(s, say, f"{prefix}summary"):
        pair.append(replace(chart, size="small" if load > CROWDED else "half", has_long_title=False, is_numbered=False))
    blocks += [*remarks, Group("pair", pair), _key_terms(say)]
    return FirstPage(anchor, opens, ["tight"] if load > TIGHT else ["roomy"] * (load < ROOMY), blocks)


def _test_name(key: str, label: str, say: Words) -> str:
    abbreviation = say.on(key).entry("score", "abbreviation")
    return f"{label} ({abbreviation})" if abbreviation else label


def _answer(s: Summary, say: Words) -> str:
    return say("answer", first_of(escalated=s.is_escalated), s=s)


def _key_terms(say: Words) -> Paragraph:
    return Paragraph(joined(say("terms"), say("more terms")), "terms")


def _facts(s: Summary, say: Words) -> list[tuple[str, str]]:
    holds = {
        "period": True,
        "judged": s.assessed_period not in (None, s.period),
        "reference": True,
        "as at": True,
        "owner": s.owner,
        "tier": s.tier,
        "at stake": s.kind == "validation" and s.at_stake,
        "previous": s.previous,
        "decided": s.previous and s.previous.decision,
    }
    return [(own[0], own[1]) for key, is_known in holds.items() if is_known and (own := say.each("facts", key))]


def _chart(s: Summary, say: Words, name: str) -> Figure | None:
    target = TARGETS[s.target]
    if s.focus:
        return figure(
            say,
            name,
            say("focus title"),
            one_way,
            s.focus.bands,
            target.unit(s.currency),
            target.nouns.weight,
            s.focus.ordered,
        )
    if s.deciles:
        return prediction_figure(say, name, say("deciles title", first_of(several=s.deciles[1:])), s.deciles, target)
    return trend_figure(say, name, s.trend, s.ae_limits) if s.trend else None


def _shared(paper: Paper) -> Blocks:
    pack, say = paper.book, paper.say.on("first_page", s=paper.pack)
    facts = [(fact[0], fact[1]) for key in ("period", "reference", "as at") if (fact := say.each("facts", key))]
    yield Masthead(say("kicker"), pack.title, say("models"), facts)
    if isinstance(pack, MonitoringResults) and pack.total_gap:
        yield lead(say("total"))
    if sum(s.verdict == "RECALIBRATE" for s in paper.summaries) > 1:
        yield text(say("each alone"))
    for s, model in zip(paper.summaries, pack.models, strict=True):
        own, words, rival = say.about(TARGETS[s.target]).on("first_page", s=s), s.rationale, model.challenger
        label = joined(own("subtitle", name=s.name), own("judged on", when=s.assessed_period not in (None, s.period)))
        answer = joined(_answer(s, own), own("proposed", when=s.kind == "validation" and not s.is_given))
        why: Block = Items([shortened(reason, LONGEST_SHARED_POINT) for reason in words.reasons], "numbered")
        ask = text(
            own("asked"),
            own("challenger", when=rival and rival.verdict == "adopt", rival=rival),
            own("last", first_of(decided=s.previous and s.previous.decision), when=s.previous),
            own("overdue", "count", when=s.overdue),
            own.on("standing")("no ledger", when=s.ledger == "not_found") or standing.tally(standing.facts(s), say),
        )
        why = why if len(pack.models) <= MOST_WITH_REASONS else Paragraph(words.headline, "headline")
        yield Verdict(s.status, label, answer, [why, ask], is_small=True)
    if pack.reconciliation.status == "red":
        yield text(say("controls"))
    if loss := accepted_loss(pack.reconciliation, say):
        yield text(loss)
    yield from standing.remarks(paper, opening_comments(paper), pack.period)
    yield _key_terms(say)
