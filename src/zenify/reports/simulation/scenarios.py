"""What zenify's policy, or one of the host's own settings, would have done at each request of a history."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from zenify.core.config import Config
from zenify.history import parallel
from zenify.history.selection import CountedWork
from zenify.reports.simulation import cuts, folding, restarts
from zenify.reports.simulation.course import Course
from zenify.reports.simulation.replica import HOOK_LINE_TOKENS, SHORT_REPLY_TOKENS, Replica, TotalsChange

BUDGET_KEY = "meter.context_tokens"
WORKER_REQUESTS = 25_000  # fewer are replayed in the time that a worker takes to start and answer

BUDGET = "budget"  # zenify's question
FOLD, FOLD_BY_COST = FOLDS = "fold", "fold_by_cost"  # `zenify auto`, at a chosen budget and at each thread's own
AUTO_COMPACT, BASH_CAP, READ_CAP, HOUR_CACHE = "auto_compact", "bash_cap", "read_cap", "hour_cache"  # the host's
USD, TOKENS = "usd", "tokens"  # what a saving is measured in

RESTARTS: dict[str, Callable[[int, Config], restarts.Restarts]] = {
    BUDGET: lambda size, config: restarts.asking(varied(config, BUDGET_KEY, size)),
    AUTO_COMPACT: restarts.compacting,
    **dict.fromkeys(FOLDS, folding.folding),
}
CAPS = {BASH_CAP: cuts.bash_cap, READ_CAP: cuts.read_cap}

Policy = tuple[str, int]  # a kind and a size
Change = Callable[[CountedWork], CountedWork]  # it returns the same work if it changes nothing


class Scenario(NamedTuple):
    config: Config
    guarded: bool = False
    policy: Policy | None = None  # a way of restarting, or a cap
    changes: tuple[Change, ...] = ()  # these are made to the requests themselves, before the rest is replayed

    def changed_by(self, change: Change) -> "Scenario":
        return self._replace(changes=(*self.changes, change))


class BeforeAfter(Struct):
    before: float
    after: float

    @property
    def saved_share(self) -> float:
        return 1 - self.after / self.before if self.before else 0


class Figures(Struct):
    carried_tokens: BeforeAfter
    usd: BeforeAfter

    def saving(self, measure: str = USD) -> float:
        """The share that is saved. It is of the dollars if `measure` asks for them and anything has a price."""
        return (self.usd if measure == USD and self.usd.before else self.carried_tokens).saved_share


def varied(config: Config, key: str, value: int) -> Config:
    changed = copy.deepcopy(config)
    changed.set(key, value, "replay")
    return changed


class Simulation:
    """One history with its real totals. No scenario is played on it twice."""

    def __init__(self, works: list[CountedWork]) -> None:
        self.works = works
        self.carried_tokens = sum([work.carried_tokens() for work in works])
        self.usd = sum([work.usd() for work in works])
        self._played: dict[Scenario, TotalsChange] = {}

    def figures(self, before: TotalsChange, after: TotalsChange) -> tuple[BeforeAfter, BeforeAfter]:
        tokens = BeforeAfter(self.carried_tokens + before.carried_tokens, self.carried_tokens + after.carried_tokens)
        return tokens, BeforeAfter(self.usd + before.usd, self.usd + after.usd)

    def play(self, scenarios: Sequence[Scenario]) -> list[TotalsChange]:
        """What each scenario adds to the totals. The requests that real folds made stay as they are."""
        if new := [scenario for scenario in dict.fromkeys(scenarios) if scenario not in self._played]:
            guard = cache(cuts.guard)
            players = [_Player(scenario, guard(scenario.config)) for scenario in new]
            sizes = {n: len(work.rates) * len(new) for n, work in enumerate(self.works) if not work.thread.serves}
            played = dict(parallel.each(lambda n: _play(self.works[n], players), sizes, WORKER_REQUESTS, True))
            for place, scenario in enumerate(new):
                of_threads = [astuple(played[number][place]) for number in sizes]
                self._played[scenario] = TotalsChange(*map(sum, zip(*of_threads, strict=True)))
        return [self._played[scenario] for scenario in scenarios]


class _Player:
    def __init__(self, scenario: Scenario, guard: cuts.Cut) -> None:
        kind, size = scenario.policy or ("", 0)
        self.changes = scenario.changes
        self.cut = CAPS[kind](size) if kind in CAPS else guard if scenario.guarded else None
        self.restarts = RESTARTS[kind](size, scenario.config) if kind in RESTARTS else None


def _play(work: CountedWork, players: list[_Player]) -> list[TotalsChange]:
    """Play all of them on one thread, so that it is laid out, and searched for the guard's denials, only once."""
    real, totals = Course(work), []
    find_cuts = cache(lambda course, cut: cuts.find(course.thread, cut) if cut else {})
    for player in players:
        course, total = real, TotalsChange()
        for change in player.changes:
            if (changed := change(course.work)) is not course.work:
                course = Course(changed)
        if course is not real:
            total = TotalsChange(course.work.carried_tokens() - work.carried_tokens(), course.work.usd() - work.usd())
        found = find_cuts(course, player.cut)
        added = sum(map(len, found.values())) * (HOOK_LINE_TOKENS + SHORT_REPLY_TOKENS)
        replica = Replica(course, total, course.peak_tokens + added)
        steps = _walk(course, found, replica)
        if player.restarts:
            player.restarts(course, replica, steps)
        if found:  # the policy may have had no reason to look at this thread
            deque(steps, maxlen=0)
        totals.append(total)
    return totals


def _walk(course: Course, found: cuts.Cuts, replica: Replica) -> restarts.Steps:
    """Each step and the bytes cut from it, at the moment when its results are in and its request is not yet sent."""
    for place, step in enumerate(course.steps):
        replica.begin(step.request, step.rates)
        cut_bytes = cuts.make(found[place], replica) if place in found and step.rates else 0
        if step.file_results:
            for result in step.file_results:
                if result.tool == "Read":
                    replica.read(result.target, result.tokens)
                elif replica.forgotten:
                    replica.edit(result.target)
        yield step, cut_bytes
        if replica.shift or replica.just_restarted:
            replica.send()
