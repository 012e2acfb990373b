"""What zenify's policy, or one of the host's own settings, would have done at each request of a history."""

import copy
from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from zenify.auto import light_start
from zenify.auto.budget import WORK_TOKENS
from zenify.auto.survey import SAVINGS
from zenify.core import policy
from zenify.core.config import Config
from zenify.history import parallel
from zenify.history.selection import CountedWork
from zenify.host import compaction, limits
from zenify.reports.simulation import cuts, folding, restarts, sizes
from zenify.reports.simulation.course import Course
from zenify.reports.simulation.replica import HOOK_LINE_TOKENS, SHORT_REPLY_TOKENS, Replica, Steps, TotalsChange

BUDGET_KEY = "meter.context_tokens"
WORKER_REQUESTS = 25_000  # fewer are replayed in the time that a worker takes to start and answer

BUDGET = "budget"  # zenify's question
FOLD, FOLD_BY_COST = FOLDS = "fold", "fold_by_cost"  # `zenify auto`, at a chosen budget and at each thread's own
AUTO_COMPACT, BASH_CAP, READ_CAP, HOUR_CACHE = "auto_compact", "bash_cap", "read_cap", "hour_cache"  # the host's
USD, TOKENS = "usd", "tokens"  # what a saving is measured in
LIGHT_START, KEEP_WARM = SAVINGS  # what auto does beside restarting

CAPS = {BASH_CAP: cuts.bash_cap, READ_CAP: cuts.read_cap}

Policy = tuple[str, int]  # a kind and a size
Change = Callable[[CountedWork], CountedWork]  # it returns the same work if it changes nothing


class Scenario(NamedTuple):
    config: Config
    guarded: bool = False
    policy: Policy | None = None  # a way of restarting, or a cap
    changes: tuple[Change, ...] = ()  # these are made to the requests themselves, before the rest is replayed
    savings: tuple[str, ...] = ()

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
    """One history, as `baseline` gives it. No scenario is played on it twice."""

    def __init__(self, works: list[CountedWork], config: Config, keeps_prefix: bool = True) -> None:
        self.works, self.keeps_prefix = works, keeps_prefix
        self.baseline = Scenario(config)  # the host still compacts by itself
        self.carried_tokens = sum([work.carried_tokens() for work in works])
        self.usd = sum([work.usd() for work in works])
        latest = sizes.main_sessions(works)[-light_start.SESSIONS :]
        self.deferred = light_start.rarely_used({result.tool for result in work.thread.results} for work in latest)
        self._played: dict[Scenario, TotalsChange] = {}

    def figures(self, before: Scenario, after: Scenario) -> tuple[BeforeAfter, BeforeAfter]:
        changes = self.play([before, after])
        tokens = BeforeAfter(*(self.carried_tokens + change.carried_tokens for change in changes))
        return tokens, BeforeAfter(*(self.usd + change.usd for change in changes))

    def play(self, scenarios: Sequence[Scenario]) -> list[TotalsChange]:
        """What each scenario adds to the totals of `works`."""
        if new := [scenario for scenario in dict.fromkeys(scenarios) if scenario not in self._played]:
            guard, lighten = cache(cuts.guard), partial(sizes.lightened, deferred=self.deferred)
            players = [_Player(scenario, guard(scenario.config), lighten) for scenario in new]
            loads = {number: len(work.rates) * len(new) for number, work in enumerate(self.works)}
            played = dict(parallel.each(partial(self._play, players), loads, WORKER_REQUESTS, in_memory=True))
            for place, scenario in enumerate(new):
                of_threads = [astuple(played[number][place]) for number in loads]
                self._played[scenario] = TotalsChange(*map(sum, zip(*of_threads, strict=True)))
        return [self._played[scenario] for scenario in scenarios]

    def _play(self, players: "list[_Player]", number: int) -> list[TotalsChange]:
        """Play all of them on one thread, so that it is laid out, and searched for the guard's denials, only once."""
        real, totals = self.works[number], []
        find_cuts = cache(lambda course, cut: cuts.find(course.thread, cut) if cut else {})

        @cache
        def laid_out(changes: tuple[Change, ...]) -> tuple[Course, int, float]:
            earlier = laid_out(changes[:-1]) if changes else (Course(real, self.keeps_prefix), 0, 0.0)
            if not changes or (work := changes[-1](earlier[0].work)) is earlier[0].work:
                return earlier
            added = work.carried_tokens() - real.carried_tokens(), work.usd() - real.usd()
            return Course(work, self.keeps_prefix), *added

        for player in players:
            course, tokens, usd = laid_out(player.changes)
            totals.append(player.play(course, find_cuts(course, player.cut), TotalsChange(tokens, usd)))
        laid_out.cache_clear()  # it refers to itself, and would keep the thread
        return totals


class _Player:
    def __init__(self, scenario: Scenario, guard: cuts.Cut, lighten: Change) -> None:
        (kind, size), config = scenario.policy or ("", 0), scenario.config
        self.changes = (*scenario.changes, lighten) if LIGHT_START in scenario.savings else scenario.changes
        self.cut = CAPS[kind](size) if kind in CAPS else guard if scenario.guarded else None
        self.window_tokens = size if kind == AUTO_COMPACT else 0
        self.acts: restarts.Restarts | None = None
        if kind == BUDGET:
            self.acts = restarts.asking(varied(config, BUDGET_KEY, size))
        elif kind in FOLDS or KEEP_WARM in scenario.savings:
            self.acts = folding.Mod(size if kind in FOLDS else None, KEEP_WARM in scenario.savings, config)

    def play(self, course: Course, found: cuts.Cuts, total: TotalsChange) -> TotalsChange:
        added = sum(map(len, found.values())) * (HOOK_LINE_TOKENS + SHORT_REPLY_TOKENS)
        replica = Replica(course, total, course.peak_tokens + added)
        if replica.ceiling > compaction.SMALL_WINDOW_TOKENS:  # the model has room for any window that is set
            replica.ceiling = max(replica.ceiling, self.window_tokens)
        compacts_at = min(self.window_tokens or replica.ceiling, replica.ceiling)
        steps = self._walk(course, found, replica, compacts_at)
        if self.acts:
            self.acts(course, replica, steps)
        if found or replica.most_tokens > compacts_at:  # the policy may have had no reason to look at this thread
            deque(steps, maxlen=0)
        return total

    def _walk(self, course: Course, found: cuts.Cuts, replica: Replica, compacts_at: int) -> Steps:
        """Each step and the bytes cut from it, when its results are in and its request is not yet sent.

        A window is one size for every thread. One that it leaves no room is compacted as soon as it has done the least
        work, so that a smaller window never looks better for sparing it.
        """
        least_tokens = replica.prefix_tokens + limits.SUMMARY_TOKENS + policy.WARM_UP_TOKENS + WORK_TOKENS
        for place, step in enumerate(course.steps):
            replica.begin(step)
            cut_bytes = cuts.make(found[place], replica) if place in found and step.rates else 0
            for result in step.file_results:
                if result.tool == "Read":
                    replica.read(result.target, result.tokens)
                elif replica.forgotten:
                    replica.edit(result.target)
            yield step, cut_bytes
            context = step.request.context + replica.shift
            is_full = context > (compacts_at if step.rates else replica.ceiling)
            if is_full and context > least_tokens + step.skill_tokens and not replica.just_restarted:
                replica.summarise(step, at_ceiling=compacts_at != self.window_tokens)
            if replica.shift or replica.just_restarted:
                replica.send()
