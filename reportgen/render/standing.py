"""Chooses what a first page says of the ledger and of the author's commentary, so that it stays one page."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import shorten

from reportgen.results.history import Measure, Override
from reportgen.results.pack import CommitteeResults, Results
from reportgen.results.summary import Comment, CommitteeRow, Summary
from reportgen.wording import words

MOST_NOTES = 3
"""Of overrides, overlays and restrictions on a model's own page. The rest are counted."""
MOST_CHARACTERS, MOST_LINES, MOST_COMMENTS = 600, 8, 2
"""Of commentary on one page."""
OVERVIEW_LINES = 24
"""What the overview's table and its notes share."""


@dataclass(frozen=True)
class Remark:
    """Commentary as a first page shows it."""

    comment: Comment
    markdown: str
    is_whole: bool
    is_cut: bool
    """There is more to read, in this comment or in those after it."""


@dataclass(frozen=True)
class Standing:
    """What one model's page says beside its verdict."""

    notes: list[str]
    brief: str
    """The same in a sentence, for a page that several models share."""
    remarks: list[Remark]


@dataclass(frozen=True)
class Overview:
    """What page one of the committee's overview says beside its table."""

    ledgers: str
    has_twins: bool
    names: list[str]
    """Each row's, short enough for the table."""
    verdicts: dict[int, str]
    """By position, for the rows that have no summary."""
    notes: list[tuple[str, str]]
    """A model's name and something to bear in mind, the most pressing first."""
    shown: int
    """How many of the notes page one has room for."""


def remarks(comments: Sequence[Comment]) -> list[Remark]:
    """The opening of each, or all of it where it is short."""
    found, shown = [], comments[:MOST_COMMENTS]
    for comment in shown:
        whole, room = comment.markdown.strip(), MOST_CHARACTERS // len(shown)
        opening = "\n".join(whole.splitlines()[: MOST_LINES // len(shown)])
        opening = opening if len(opening) <= room else opening[:room].rsplit(" ", 1)[0]
        is_cut = opening != whole or (comment is shown[-1] and len(comments) > len(shown))
        found.append(
            Remark(comment, opening if opening == whole else f"{opening.rstrip()} …", opening == whole, is_cut)
        )
    return found


def opening_comments(results: Results) -> list[Comment]:
    """Those for the pack's very first page."""
    is_shared = isinstance(results, CommitteeResults) or len(results.models) > 1
    if is_shared:
        return [comment for comment in results.commentary if comment.section == "summary" and not comment.model]
    return results.summaries()[0].commentary


def standing(summary: Summary, results: Results) -> Standing:
    """An overview's own commentary on a model follows that of the model's pack."""
    comments = summary.commentary
    if isinstance(results, CommitteeResults):
        comments = [*comments, *(c for c in results.commentary if c.section == "summary" and c.model == summary.id)]
    elif len(results.models) > 1:
        comments = [comment for comment in comments if comment.model]
    facts = _facts(summary)
    notes = [_note(fact, 110) for fact in facts[:MOST_NOTES]]
    notes += [words("standing.more", len(facts) - MOST_NOTES)] if len(facts) > MOST_NOTES else []
    gap = [words("standing.no_ledger")] if summary.ledger == "not_found" else []
    return Standing([*gap, *notes], " ".join(gap) or _tally(facts), remarks(comments))


def overview(results: CommitteeResults) -> Overview:
    rows, summaries = results.models, results.summaries()
    facts = [(summary.name, fact) for summary in summaries for fact in _facts(summary)]
    facts.sort(key=lambda pair: not pair[1].has_expired)
    notes = [(row.name, text) for row in rows for text in _doubts(row)]
    notes += [(name, _note(fact, 110)) for name, fact in facts]
    notes += [(s.name, words("standing.departure", s.previous)) for s in summaries if _is_untold_departure(s)]
    notes += [
        (s.name, words("standing.comment", comment, shorten(comment.markdown.replace("**", ""), 160, placeholder=" …")))
        for s in summaries
        for comment in s.commentary[:1]
    ]
    unknown = len(rows) - sum(summary.ledger == "read" for summary in summaries)
    actions = words("standing.actions", sum(len(summary.overdue) for summary in summaries), unknown, len(rows))
    longest, ids = 30 if len(rows) > 15 else 60, [row.id for row in rows if row.id]
    return Overview(
        ledgers=f"{actions} {_tally([fact for _, fact in facts])}".strip(),
        has_twins=len(set(ids)) < len(ids),
        names=[_shortened(row.name, longest) for row in rows],
        verdicts={at: words("standing.unusable", row.state) for at, row in enumerate(rows) if not row.summary},
        notes=notes,
        shown=min(len(notes), max((OVERVIEW_LINES - len(rows)) // 2, 2)),
    )


def _facts(summary: Summary) -> list[Override | Measure]:
    """Those that have expired come first."""
    facts: list[Override | Measure] = [*reversed(summary.overrides), *summary.measures]
    return sorted(facts, key=lambda fact: not fact.has_expired)


def _note(fact: Override | Measure, room: int) -> str:
    if isinstance(fact, Override):
        return words("standing.override", fact)
    return words("standing.measure", fact, _shortened(fact.text.rstrip("."), room, tail=0))


def _tally(facts: Sequence[Override | Measure]) -> str:
    kinds = [(fact.has_expired, "override" if isinstance(fact, Override) else fact.kind) for fact in facts]
    return " ".join(words("standing.tally", kinds.count(kind), *kind) for kind in dict.fromkeys(kinds))


def _is_untold_departure(summary: Summary) -> bool:
    last = summary.previous
    if last is None or last.decision in (None, last.recommendation):
        return False
    return all(override.period != last.period for override in summary.overrides)


def _doubts(row: CommitteeRow) -> list[str]:
    """Why a pack that is whole may not be the one to read."""
    place, origin = row.in_ledger, row.rendered_from
    doubts = [words(f"standing.{place.state}", place)] if place and place.folder else []
    return doubts + ([words("standing.rendered", origin)] if origin and not origin.pack else [])


def _shortened(text: str, room: int, tail: int = 14) -> str:
    """A name keeps its end, which is what tells twins apart."""
    return text if len(text) <= room else f"{text[: room - tail - 1].rstrip()}…{text[len(text) - tail :]}"
