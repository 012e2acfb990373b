"""Sessions as people recognise them, for every list of sessions. `wording.session` puts one on a line."""

from collections.abc import Collection
from operator import attrgetter

from msgspec import Struct

from zenify.core import text
from zenify.history.selection import History, Selection
from zenify.reports import spend
from zenify.reports.spend import Cell, Totals

NAME_CHARS = 120  # the most of a prompt that any report shows


class SessionSummary(Struct):
    id: str
    title: str  # the host's; where it gave none, the start of the first prompt
    project: str
    branch: str
    first_day: str
    last_day: str
    totals: Totals  # with its subagents
    subagent_usd: float
    unrecorded_agents: int


def describe(history: History, cells: list[Cell], most: int | None = None) -> list[SessionSummary]:
    """The `most` dearest sessions of these cells. Only for them is a missing title looked for in the transcript."""
    found = [_session(history, name, own) for name, own in spend.split(cells, attrgetter("session")).items()]
    found = sorted(found, key=lambda session: (-session.totals.usd, -session.totals.tokens))[:most]
    if untitled := {session.id for session in found if not session.title}:
        from zenify.history import first_prompts  # a report from the index needs no reader of transcripts until now

        prompts = first_prompts.find(untitled, [*history.folders, *history.files])
        for session in found:
            session.title = session.title or text.shorten(prompts.get(session.id, ""), NAME_CHARS)
    return found


def by_id(history: History, ids: Collection[str]) -> dict[str, SessionSummary]:
    """The sessions with these ids, as `cost` counts them. One that made no request is left out."""
    cells = spend.cells(history.within(Selection(sessions=ids)).each_work())
    return {session.id: session for session in describe(history, cells)}


def _session(history: History, name: str, cells: list[Cell]) -> SessionSummary:
    facts, days = history.catalogue.sessions[name], [cell.day for cell in cells]
    return SessionSummary(
        id=name,
        title=facts.title,
        project=min(cells, key=attrgetter("subagent")).project,
        branch=facts.branch,
        first_day=min(days),
        last_day=max(days),
        totals=spend.total(cells),
        subagent_usd=sum([cell.totals.usd for cell in cells if cell.subagent]),
        unrecorded_agents=sum([cell.unrecorded_agents for cell in cells]),
    )
