"""What took a plan's limits, or else today's dollars. The field names are the keys of `zenify why --json`."""

from collections import defaultdict
from datetime import datetime, time
from operator import attrgetter
from pathlib import Path

from msgspec import Struct

from zenify.core.config import Config
from zenify.history.selection import History, Selection
from zenify.host.plan_limits import FIVE_HOUR, Share
from zenify.reports import sessions, spend, tune, windows
from zenify.reports.cost.habits import HabitsTally
from zenify.reports.sessions import SessionSummary
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE
from zenify.reports.spend import Totals
from zenify.reports.tune.tuner import Tuner
from zenify.reports.unit import Unit
from zenify.reports.windows import LimitWindow

ASKED_WITHIN_SECONDS = 86_400  # people also ask the morning after a window has ended
LISTED = 3
BEFORE_A_BREAK = "/compact or /clear before a long break"


class Taker(Struct):
    session: SessionSummary
    share: float
    cache_rebuilds: int
    cache_rebuild_usd: float


class Remedy(Struct):
    change: str
    saved_share: float  # of the whole history; for cache rebuilds, of the period
    command: str = ""


class Why(Struct):
    limits: list[LimitWindow]  # the most pressing first
    runs_out: dict[str, float]  # by a limit's kind, where that would be before its reset
    since: float  # the rest is about this period: the first limit's window, or today
    totals: Totals
    sessions: list[Taker]  # the heaviest few
    session_count: int
    models: dict[str, float]  # their shares
    subagent_share: float
    cache_rebuilds: int
    cache_rebuild_usd: float
    remedy: Remedy | None


def report(history: History, config: Config, now: float) -> Why:
    limits = _latest(windows.known(history.catalogue.transcripts), now)
    paces = {limit.kind: Share(limit.kind, limit.used_percent, limit.resets, now).runs_out(now) for limit in limits}

    def urgency(limit: LimitWindow) -> tuple[bool, bool, bool, float]:
        return limit.used_percent >= 100, now < limit.resets, bool(paces[limit.kind]), limit.used_percent

    limits.sort(key=urgency, reverse=True)
    today = Selection(datetime.combine(datetime.fromtimestamp(now), time()).timestamp())
    period = history.within(Selection(limits[0].began, limits[0].resets) if limits and limits[0].began else today)
    cells, breaks = spend.cells(period.works), defaultdict[str, HabitsTally](HabitsTally)
    for work in period.works:
        breaks[work.session].add(work)
    unit, totals = Unit.of(cells), spend.total(cells)

    def share(part: Totals) -> float:
        return unit.amount(part) / (unit.amount(totals) or 1)

    ranked, takers = list(unit.ranked(cells, attrgetter("session"))), []
    for session in sessions.describe(history, [cell for cell in cells if cell.session in ranked[:LISTED]]):
        own = breaks[session.id].habits
        takers.append(Taker(session, share(session.totals), own.cache_rebuilds, own.cache_rebuild_usd))
    rebuilt = HabitsTally(period.works).habits
    return Why(
        limits=limits,
        runs_out={kind: moment for kind, moment in paces.items() if moment},
        since=period.selection.since,
        totals=totals,
        sessions=sorted(takers, key=lambda taker: -taker.share),
        session_count=len(ranked),
        models={name: share(part) for name, part in unit.ranked(cells, attrgetter("model")).items()},
        subagent_share=share(spend.total(cell for cell in cells if cell.subagent)),
        cache_rebuilds=rebuilt.cache_rebuilds,
        cache_rebuild_usd=rebuilt.cache_rebuild_usd,
        remedy=_remedy(history, config, rebuilt.cache_rebuild_usd / (totals.usd or 1)) if cells else None,
    )


def _latest(known: list[LimitWindow], now: float) -> list[LimitWindow]:
    """The five-hour window, and the fullest of the longer ones."""
    recent = {window.kind: window for window in known if now < window.resets + ASKED_WITHIN_SECONDS}
    short = [recent.pop(FIVE_HOUR)] if FIVE_HOUR in recent else []
    return short + sorted(recent.values(), key=lambda window: (now < window.resets, window.used_percent))[-1:]


def _remedy(history: History, config: Config, rebuilt_share: float) -> Remedy | None:
    """Tune's recommendation, unless the period's cache rebuilds took more than that would save."""
    tuned = tune.report(Tuner(history, config, Path.cwd()))
    best = tuned.recommendation
    found = [
        Remedy(change.plainly or change.change, best.saved_share, best.command)
        for change in tuned.changes
        if change.name == best.name
    ]
    found += [Remedy(BEFORE_A_BREAK, rebuilt_share)] if rebuilt_share >= NEGLIGIBLE_SHARE else []
    return max(found, key=attrgetter("saved_share"), default=None)
