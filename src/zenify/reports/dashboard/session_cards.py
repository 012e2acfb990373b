"""The heaviest sessions, each with its subagents and over its whole life."""

import math
from collections import defaultdict
from datetime import datetime
from operator import attrgetter
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.history.model import Request
from zenify.history.parts import FIXED, UNEXPLAINED
from zenify.history.selection import CountedWork, History
from zenify.reports import sessions, spend, wording
from zenify.reports.cost import carry
from zenify.reports.dashboard import charts
from zenify.reports.dashboard.markup import disclosure, table, tag
from zenify.reports.page import ID_CHARS, Grid
from zenify.reports.sessions import SessionSummary
from zenify.reports.simulation import folding, scenarios
from zenify.reports.spend import Cell
from zenify.reports.tune.tuner import Tuner
from zenify.reports.unit import Unit

CARDS = 6
LISTED = 50
NAMED_PARTS = 3


def heaviest(history: History, cells: list[Cell], tuner: Tuner, unit: Unit) -> list[Element]:
    ids = list(unit.ranked(cells, attrgetter("session")))
    wanted = set(ids[: CARDS + LISTED])
    named = sessions.describe(history, [cell for cell in cells if cell.session in wanted])
    ranked = sorted(named, key=lambda session: -unit.amount(session.totals))
    threads = defaultdict(list)
    for work in history.works:
        threads[work.session].append(work)
    whole = unit.amount(spend.total(cells))
    dated = math.isfinite(history.selection.since) or math.isfinite(history.selection.until)
    cards = (_card(session, threads[session.id], whole, tuner, unit, dated) for session in ranked[:CARDS])
    shown = [tag("div.cards", *cards)]
    if rest := ranked[CARDS : CARDS + LISTED]:
        rows = [(title(session), *_about(session), _label(session, unit)) for session in rest]
        headings = "session", "project", "days", ">id", ">cost" if unit.in_dollars else ">tokens"
        listed = table(Grid(headings, list(rows)))
        of_all = f", of {len(ids):,} in all" if len(ids) > len(ranked) else ""
        shown.append(disclosure(text.plural(len(rest), "more session") + of_all, listed))
    return shown


def title(session: SessionSummary) -> str:
    return text.shorten(session.title, sessions.NAME_CHARS) or "Untitled session"


def _label(session: SessionSummary, unit: Unit) -> str:
    return unit.label(session.totals) + (" + unrecorded" if session.unrecorded_agents else "")


def _about(session: SessionSummary) -> tuple[str, str, str]:
    return wording.place(session), wording.days(session.first_day, session.last_day), session.id[:ID_CHARS]


def _card(
    session: SessionSummary, works: list[CountedWork], whole: float, tuner: Tuner, unit: Unit, dated: bool
) -> Element:
    """`dated` says that the page covers a period, outside of which the session may have done more."""
    agents = [work for work in works if not work.thread.serves] or works  # the others are requests for folds
    drawn = max(agents, key=CountedWork.carried_tokens)
    agent = "the heaviest subagent" if drawn.thread.subagent else "the main agent" if len(agents) > 1 else ""
    budget_tokens = _todays_budget(drawn, tuner)
    requests = [request for request, _ in drawn.counted()]
    restarts = [number for number, request in enumerate(requests, 1) if request.after_compaction]
    who = f"In this period, {agent or 'it'}" if dated else agent.capitalize() or "It"
    amount = unit.amount(session.totals)
    facts = [f"{wording.share(amount, whole)} of the total."] if amount else []
    if count := sum([work.thread.subagent and not work.thread.serves for work in works]):
        theirs = spend.total(cell for cell in spend.cells(works) if cell.subagent)
        share = wording.share(unit.amount(theirs), amount)
        facts.append(f"{text.plural(count, 'subagent')} took {unit.label(theirs)}, {share} of the session.")
    if budget_tokens:
        facts.append(_budget(requests, who, budget_tokens))
    if session.unrecorded_agents:
        facts.append(f"No usage is recorded for {text.plural(session.unrecorded_agents, 'subagent call')}.")
    return tag(
        "article",
        tag("div.heading", tag("h3", title(session)), tag("b", _label(session, unit))),
        tag("p.quiet.about", *(tag("span", fact) for fact in _about(session) if fact)),
        tag("p", " ".join(facts)),
        charts.contexts([request.context for request in requests], restarts, budget_tokens, agent and f"{agent}'s "),
        _filling(works, "in this period" if dated else "over its whole life"),
    )


def _todays_budget(work: CountedWork, tuner: Tuner) -> int:
    """Where this agent would restart as the user is set up now, or 0. A fold's budget depends on the agent."""
    if not (option := tuner.in_force):
        return 0
    if option.kind not in scenarios.FOLDS:
        return option.size
    return folding.point_of(work.thread.requests, option.size, tuner.config).budget


def _budget(requests: list[Request], who: str, budget_tokens: int) -> str:
    over = [number for number, request in enumerate(requests, 1) if request.context > budget_tokens]
    if not over:
        return f"{who} stayed under the budget."
    spent = f"over it for {len(over):,} of {text.plural(len(requests), 'request')}"
    if over[0] == 1:
        return f"{who} was past the budget from its first request, and {spent}."
    moment = datetime.fromtimestamp(requests[over[0] - 1].time)
    when = f"on {moment:%b} {moment.day} at {moment:%H:%M}"
    return f"{who} passed the budget at request {over[0]:,}, {when}, and was {spent}."


def _filling(works: list[CountedWork], life: str) -> Element:
    sizes = {part.name: part.carried_tokens for part in carry.CarryTally(works).by_part()}
    whole = sum(sizes.values())
    figure = charts.stack(f"What filled it {life} ({text.tokens(whole)} carried)", sizes)
    largest = [name for name in sizes if name != UNEXPLAINED and sizes[name] > whole * charts.LEAST_KEYED_SHARE]
    if len(largest) > 1:
        named = ", ".join(f"{spoken(name)} {sizes[name] / whole:.0%}" for name in largest[:NAMED_PARTS])
        figure.append(tag("p.keys", tag("span", f"Largest: {named}")))
    return figure


def spoken(part: str) -> str:
    """A part's name for use in a sentence: `Read results` for `results: Read`."""
    group, _, member = (charts.OTHER_FIXED if part == FIXED else part).partition(": ")
    return f"{member} {group}" if group in ("results", "inputs") else member or group
