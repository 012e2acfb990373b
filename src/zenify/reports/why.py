"""What took a plan's limits, or else today's dollars, in at most 15 lines."""

from collections.abc import Iterator
from datetime import datetime, time
from operator import attrgetter
from pathlib import Path

from zenify.core import text
from zenify.core.config import Config
from zenify.history import projects
from zenify.history.selection import History, Selection
from zenify.host.plan_limits import FIVE_HOUR, WEEK, Share
from zenify.reports import sessions, spend, tune, windows, wording
from zenify.reports.cost.habits import HabitsTally
from zenify.reports.page import ID_CHARS, Block, Grid
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE
from zenify.reports.tune.tuner import Tuner
from zenify.reports.unit import Unit

ASKED_WITHIN_SECONDS = 86_400  # people also ask the morning after a window has ended
SESSIONS, MODELS, TITLE_CHARS, PROJECT_CHARS = 3, 2, 30, 14  # so that each row takes one line of 80 columns
ESTIMATE = "Shares are estimated from API prices. Other devices and claude.ai are not seen."
NO_PLAN = "No plan's limits are known. If you have a plan, type `/znf why` after a reply."


def page(history: History, config: Config, now: float) -> Iterator[Block]:
    """It explains the window of the most pressing limit."""
    limits = _latest(windows.known(history.catalogue.transcripts), now)
    on_plan, lines = bool(limits and limits[0].began), [_limit(limit, now) for limit in limits]
    today = Selection(datetime.combine(datetime.fromtimestamp(now), time()).timestamp())
    works = history.within(Selection(limits[0].began, limits[0].resets) if on_plan else today).works
    period = f"since {_when(limits[0].began, now)}" if on_plan else "today"
    caveat = [ESTIMATE] if on_plan else [] if limits else [NO_PLAN]
    if not (cells := spend.cells(works)):
        yield "\n".join([*lines, f"This machine has made no request {period}.", *caveat])
        return
    family = limits[0].kind.removeprefix(f"{WEEK}_") if on_plan else ""  # some models have a week of their own
    if counted := [cell for cell in cells if family in cell.model]:
        names = {cell.session for cell in counted}
        cells, works = counted, [work for work in works if work.session in names]
    unit, whole, rebuilt = Unit.of(cells), spend.total(cells), HabitsTally(works).habits
    ranked = list(unit.ranked(cells, attrgetter("session")))

    def share(part: spend.Totals) -> str:
        return f"{unit.amount(part) / (unit.amount(whole) or 1):.0%}"

    def extra(usd: float) -> str:
        return f"{usd / (whole.usd or 1):.0%}" if on_plan else wording.usd(usd)

    def row(name: str) -> tuple[str, ...]:
        (session,) = sessions.describe(history, [cell for cell in cells if cell.session == name])
        own = HabitsTally(work for work in works if work.session == name).habits
        about = text.shorten(session.title, TITLE_CHARS), text.shorten(projects.name(session.project), PROJECT_CHARS)
        rebuilds = f"{own.cache_rebuilds}, {extra(own.cache_rebuild_usd)}" if own.cache_rebuilds else "-"
        return about[0] or name[:ID_CHARS], about[1], (share if on_plan else unit.label)(session.totals), rebuilds

    total = f"Today: {wording.price(whole)} at API list prices, for {text.tokens(whole.tokens)} tokens."
    yield "\n".join(lines if on_plan else [*lines, total])
    headings = f"{text.plural(len(ranked), 'session')} {period}", "project", ">share" if on_plan else ">cost"
    yield Grid((*headings, ">cache rebuilds"), list(map(row, ranked[:SESSIONS])))
    by_model = unit.ranked(cells, attrgetter("model"))
    models = [f"{name.removeprefix('claude-')} {share(part)}" for name, part in by_model.items()]
    subagents = spend.total(cell for cell in cells if cell.subagent)
    lines = [f"Models: {', '.join(models[:MODELS])}." + f" Subagents: {share(subagents)}." * bool(subagents.requests)]
    if rebuilt.cache_rebuilds:
        count = text.plural(rebuilt.cache_rebuilds, "cache rebuild")
        lines.append(f"{count}, where a break had let the cache expire, took {extra(rebuilt.cache_rebuild_usd)}.")
    yield "\n".join([*lines, _remedy(history, config, rebuilt.cache_rebuild_usd / (whole.usd or 1)), *caveat])


def _latest(known: list[Share], now: float) -> list[Share]:
    """The five-hour window and the most pressing of the longer ones, the more pressing of the two first."""

    def urgency(limit: Share) -> tuple[bool, bool, bool, float]:
        return limit.percent >= 100, now < limit.resets, bool(limit.runs_out(now)), limit.percent

    recent = {limit.kind: limit for limit in known if now < limit.resets + ASKED_WITHIN_SECONDS}
    short = [recent.pop(FIVE_HOUR)] if FIVE_HOUR in recent else []
    return sorted(short + sorted(recent.values(), key=urgency)[-1:], key=urgency, reverse=True)


def _limit(limit: Share, now: float) -> str:
    state = f"{int(limit.percent)}% at {_when(limit.seen, now)}"
    if limit.percent >= 100:
        state = f"reached at {_when(limit.reached, now)}"
    elif runs_out := limit.runs_out(now):
        state += f"; runs out {_when(runs_out, now)} at this pace"
    reset = "resets" if now < limit.resets else "was reset"
    return f"{windows.name(limit).capitalize()}: {state}; {reset} {_when(limit.resets, now)}."


def _when(moment: float, now: float) -> str:
    then = datetime.fromtimestamp(moment)
    days = (then.date() - datetime.fromtimestamp(now).date()).days
    return then.strftime("%H:%M" if not days else "%a %H:%M" if -1 <= days < 7 else "%b %d %H:%M")


def _remedy(history: History, config: Config, rebuilt_share: float) -> str:
    """Tune's recommendation, unless the period's cache rebuilds took more than that would save."""
    tuned = tune.report(Tuner(history, config, Path.cwd()))
    best = tuned.recommendation
    changes = [change for change in tuned.changes if change.name == best.name]
    found = [(best.saved_share, f"{change.plainly or change.change}.\n  {best.command}") for change in changes]
    saved, words = max([*found, (rebuilt_share, "/compact or /clear before a long break.")])
    return f"Would help most (about {saved:.0%}): {words}" if saved >= NEGLIGIBLE_SHARE else "No change would save 1%."
