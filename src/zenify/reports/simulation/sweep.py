"""Every policy at every size, replayed on one history."""

import copy
from collections.abc import Container, Iterable, Mapping
from itertools import compress
from operator import attrgetter

from msgspec import Struct

from zenify.auto.budget import (
    BY_COST,
)
from zenify.auto.restart import USUAL_BUDGET_TOKENS
from zenify.core.config import Config
from zenify.history import parallel
from zenify.history.selection import CountedWork, prompt_usd
from zenify.host import limits
from zenify.reports import spend
from zenify.reports.simulation import folding, pricing, restarts, scenarios
from zenify.reports.simulation.course import Course, Courses
from zenify.reports.simulation.replica import TotalsChange

BUDGET_KEY = "meter.context_tokens"
SWEPT_TOKENS = (100_000, USUAL_BUDGET_TOKENS, 150_000, 200_000, 250_000, 300_000, 400_000)
BASH_CAP_CHARS = 10_000  # a third of the host's default
READ_CAP_TOKENS = 10_000
NEGLIGIBLE_SHARE = 0.01  # a difference under this share of the total is within the assumptions
WORKER_REQUESTS = 2_000  # fewer are replayed in the time that a worker takes to start and answer

BUDGET = "budget"  # zenify's question
FOLD, FOLD_BY_COST = FOLDS = "fold", "fold_by_cost"  # `zenify auto`, at a chosen budget and at each thread's own
AUTO_COMPACT, BASH_CAP, READ_CAP, HOUR_CACHE = "auto_compact", "bash_cap", "read_cap", "hour_cache"  # the host's
KINDS = (BUDGET, *FOLDS, AUTO_COMPACT, BASH_CAP, READ_CAP, HOUR_CACHE)
CAPS = {BASH_CAP: scenarios.bash_cap, READ_CAP: scenarios.read_cap}
USD, TOKENS = "usd", "tokens"  # what a saving is measured in

SweepRow = tuple[str, int]  # a kind and a size


class BeforeAfter(Struct):
    before: float
    after: float

    @property
    def saved_share(self) -> float:
        return 1 - self.after / self.before if self.before else 0


class Option(Struct):
    kind: str
    size: int  # tokens, or characters for BASH_CAP and seconds for HOUR_CACHE; 0 for FOLD_BY_COST, or for a BUDGET off
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    restarts: int  # clears, compactions or folds
    cuts: int  # denials, or results over the cap
    summaries: int = 0  # how many of the restarts were the host's summary
    cold_folds: int = 0  # how many of them came on the user's return to a cold cache
    questions: int = 0
    extra_requests: int = 0
    notes: int = 0  # how many of those asked for a fold's notes
    mean_budget: int = 0  # the budget that was in force at a fold, on average


class Load(Struct):
    """A history's totals."""

    carried_tokens: float
    usd: float

    def changed(self, change: TotalsChange) -> "Load":
        return Load(self.carried_tokens + change.carried_tokens, self.usd + change.usd)

    def to(self, after: "Load") -> tuple[BeforeAfter, BeforeAfter]:
        return BeforeAfter(self.carried_tokens, after.carried_tokens), BeforeAfter(self.usd, after.usd)


def load_of(works: list[CountedWork], cells: list[spend.Cell] | None = None) -> Load:
    carried = sum(sum(map(attrgetter("context"), compress(work.thread.requests, work.rates))) for work in works)
    return Load(carried, spend.total(cells or spend.cells(works)).usd)


def varied(config: Config, key: str, value: int) -> Config:
    changed = copy.deepcopy(config)
    changed.set(key, value, "replay")
    return changed


def restarts_of(kind: str, size: int, config: Config) -> restarts.Restarts:
    if kind == BUDGET:
        return restarts.asking(varied(config, BUDGET_KEY, size))
    return folding.folding(size, config) if kind in FOLDS else restarts.compacting(size, config)


def run(
    courses: Courses,
    real: Load,
    config: Config,
    more_sizes: Iterable[int] = (),
    kinds: Container[str] = KINDS,
    known: Mapping[SweepRow, Option] | None = None,
) -> list[Option]:
    """The rows of these `kinds`. Those that are `known` already are not played again."""
    sizes = sorted({*SWEPT_TOKENS, config.number(BUDGET_KEY), *more_sizes} - {0})
    rows = [
        *((kind, size) for size in sizes for kind in (BUDGET, AUTO_COMPACT, FOLD)),
        (BUDGET, 0),
        (FOLD_BY_COST, BY_COST),
        (BASH_CAP, BASH_CAP_CHARS),
        (READ_CAP, READ_CAP_TOKENS),
        (HOUR_CACHE, limits.LONG_CACHE_SECONDS),
    ]
    rows, found = [row for row in rows if row[0] in kinds], dict(known or {})
    wanted = [row for row in rows if row not in found]
    count = parallel.forks(min(sum([len(work.rates) for work in courses.works]) // WORKER_REQUESTS, len(wanted)))
    shares = [wanted[start::count] for start in range(count) if wanted]
    for changes in parallel.forked_map(lambda share: _play(courses, share, config), shares):
        found |= {row: _option(*row, real, change) for row, change in changes.items()}
    return [found[row] for row in rows]


def _play(courses: Iterable[Course], rows: list[SweepRow], config: Config) -> dict[SweepRow, TotalsChange]:
    """What each row changes. All are played on one thread before the next, so that each is laid out only once."""
    changes, guard = {row: TotalsChange() for row in rows}, scenarios.guard(config)
    policies = {row: restarts_of(*row, config) for row in rows if row[0] in (BUDGET, AUTO_COMPACT, *FOLDS)}
    for course in courses:
        denials = scenarios.cuts_of(course, guard)
        for (kind, size), change in changes.items():
            if kind == HOUR_CACHE:
                change.usd += _hour_cache_usd(course.work)
            elif kind in CAPS:
                scenarios.play_one(course, scenarios.cuts_of(course, CAPS[kind](size)), None, change)
            else:
                cuts = {} if kind == AUTO_COMPACT else denials  # the host's setting comes without our guard
                scenarios.play_one(course, cuts, policies[kind, size], change)
    return changes


def by_row(options: list[Option]) -> dict[SweepRow, Option]:
    return {(option.kind, option.size): option for option in options}


def _hour_cache_usd(before: CountedWork) -> float:
    def usd(work: CountedWork) -> float:
        return sum([prompt_usd(request, rates) for request, rates in work.counted()])

    after = pricing.with_hour_cache(before)
    return 0 if after is before else usd(after) - usd(before)


def _option(kind: str, size: int, real: Load, change: TotalsChange) -> Option:
    counts = change.summaries, change.cold_folds, change.questions, change.extra_requests, change.notes
    mean_budget = round(change.budget_tokens / (change.restarts - change.summaries or 1))
    return Option(kind, size, *real.to(real.changed(change)), change.restarts, change.cuts, *counts, mean_budget)


def saving(option: Option, measure: str = USD) -> float:
    """The share that an option saves. It is of the dollars if `measure` asks for them and anything has a price."""
    return (option.usd if measure == USD and option.usd.before else option.carried_tokens).saved_share
