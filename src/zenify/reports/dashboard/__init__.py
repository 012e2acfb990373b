"""One HTML page of the reports. It has no script and loads nothing."""

from datetime import date
from pathlib import Path
from xml.etree.ElementTree import Element

from zenify.core.config import Config
from zenify.history.selection import History, Work, project_name
from zenify.reports import cost, replay, spend, wording
from zenify.reports.context import window
from zenify.reports.cost import Cost
from zenify.reports.dashboard import charts, markup
from zenify.reports.dashboard.markup import table, tag
from zenify.reports.replay import Replay
from zenify.reports.replay import wording as replay_wording

HEAVIEST_SESSIONS = 6
ROWS = 10


def page(history: History, config: Config) -> bytes:
    cells = spend.cells(history.works)
    spent, replayed = cost.report(history, cells, ROWS), replay.report(history, cells, config)
    return markup.document(
        "zenify: where the context went",
        Path(__file__).with_name("dashboard.css").read_text(encoding="utf-8"),
        tag("header", tag("h1", "Where the context went"), tag("p.quiet", wording.scope(spent))),
        _tiles(spent, replayed),
        _section("Spend by day", charts.spend_by_day(cost.breakdown(cells, "day", None))),
        _section("The heaviest sessions", tag("div.cards", *_heaviest(history.works, replayed.budget))),
        _carry(spent),
        _replay(replayed),
        _section("Totals", tag("div.cards", table(wording.kinds(spent)), table(wording.habits(spent)))),
        tag("footer", *(tag("p.quiet", line) for line in wording.pricing(spent))),
    )


def _section(title: str, *children: Element) -> Element:
    return tag("section", tag("h2", title), *children)


def _tiles(spent: Cost, replayed: Replay) -> Element:
    tiles = {
        "at API list prices": wording.price(spent.totals),
        "of all tokens were re-read": wording.share(spent.totals.cache_read, spent.totals.tokens),
        "carried tokens, if every /clear is accepted (estimate)": replay_wording.change(replayed.carried_tokens),
        "cost, net of those clears (estimate)": replay_wording.change(replayed.usd),
    }
    return tag("div.tiles", *(tag("div", tag("b", figure), tag("span.quiet", name)) for name, figure in tiles.items()))


def _heaviest(works: list[Work], budget_tokens: int) -> list[Element]:
    main = [work for work in works if not work.thread.subagent]
    main.sort(key=lambda work: -sum([request.context for request, _ in work.counted()]))
    return [_session(work, budget_tokens) for work in main[:HEAVIEST_SESSIONS]]


def _session(work: Work, budget_tokens: int) -> Element:
    end = window.at_end(work.session, work.project, work.thread, top=0)
    about = f" {date.fromtimestamp(work.thread.requests[0].time)}, session {work.session[: window.ID_CHARS]}"
    title = tag("h3", project_name(work.project), tag("span.quiet", about), title=work.project)
    return tag("article", title, charts.context_over_time(end, budget_tokens), charts.composition(end))


def _carry(spent: Cost) -> Element:
    lists = {"tool": spent.tools[:ROWS], "command": spent.commands, "file": spent.files}
    tools, commands, files = (table(wording.carry(noun, rows, spent)) for noun, rows in lists.items())
    note = tag("p.quiet", wording.carry_note(spent))
    return _section("The highest carry costs", note, tag("div.cards", tools, commands), files)


def _replay(report: Replay) -> Element:
    lines = report.recommendation.lines
    return _section(
        "What a budget would have saved",
        tag("p", " ".join([replay_wording.scope(report), *replay_wording.notes(report)])),
        tag("div.cards", table(replay_wording.outcome(report)), table(replay_wording.caps(report))),
        table(replay_wording.sweep(report)),
        tag("p", replay_wording.recommendation(report)),
        *([tag("pre", *(tag("div", line) for line in lines))] if lines else []),
        tag("h3", "Assumptions"),
        tag("ul.quiet", *(tag("li", assumption) for assumption in replay_wording.ASSUMPTIONS)),
    )
