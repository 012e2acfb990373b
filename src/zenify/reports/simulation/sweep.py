"""Every policy at every size, replayed on one history."""

import copy
from collections.abc import Iterable

from msgspec import Struct

from zenify.core import policy
from zenify.core.config import Config
from zenify.history import parallel
from zenify.history.selection import CountedWork
from zenify.reports import spend
from zenify.reports.simulation import restarts, scenarios
from zenify.reports.simulation.course import Course
from zenify.reports.simulation.replica import TotalsChange

BUDGET_KEY = "meter.context_tokens"
SWEPT_TOKENS = (100_000, policy.AUTO_BUDGET_TOKENS, 150_000, 200_000, 250_000, 300_000, 400_000)
BASH_CAP_CHARS = 10_000  # a third of the host's default
READ_CAP_TOKENS = 10_000
NEGLIGIBLE_SHARE = 0.01  # a difference under this share of the total is within the assumptions
WORKER_REQUESTS = 2_000  # fewer are replayed in the time that a worker takes to start and answer

BUDGET, FOLD = "budget", "fold"  # zenify's question, and `zenify auto`
AUTO_COMPACT, BASH_CAP, READ_CAP = "auto_compact", "bash_cap", "read_cap"  # the host's own settings
USD, TOKENS = "usd", "tokens"  # what a saving is measured in


class BeforeAfter(Struct):
    before: float
    after: float

    @property
    def saved_share(self) -> float:
        return 1 - self.after / self.before if self.before else 0


class Option(Struct):
    kind: str
    size: int  # in tokens, or for BASH_CAP in characters; a budget of 0 is off
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    restarts: int  # clears, compactions or folds
    cuts: int  # denials, or results over the cap
    summaries: int = 0  # how many of the restarts were the host's summary
    cold_folds: int = 0  # how many of them came while the session was idle
    questions: int = 0
    extra_requests: int = 0


class Load(Struct):
    """A history's totals."""

    carried_tokens: float
    usd: float

    def changed(self, change: TotalsChange) -> "Load":
        return Load(self.carried_tokens + change.carried_tokens, self.usd + change.usd)

    def to(self, after: "Load") -> tuple[BeforeAfter, BeforeAfter]:
        return BeforeAfter(self.carried_tokens, after.carried_tokens), BeforeAfter(self.usd, after.usd)


def load_of(works: list[CountedWork], cells: list[spend.Cell] | None = None) -> Load:
    carried = sum([request.context for work in works for request, _ in work.counted()])
    return Load(carried, spend.total(cells or spend.cells(works)).usd)


def varied(config: Config, key: str, value: int) -> Config:
    changed = copy.deepcopy(config)
    changed.set(key, value, "replay")
    return changed


def restarts_of(kind: str, size: int, config: Config) -> restarts.Restarts:
    if kind == BUDGET:
        return restarts.asking(varied(config, BUDGET_KEY, size))
    return restarts.folding(size, config) if kind == FOLD else restarts.compacting(size)


def run(courses: list[Course], real: Load, config: Config, more_sizes: Iterable[int] = ()) -> list[Option]:
    denials = scenarios.find_cuts(courses, scenarios.guard(config))
    sizes = sorted({*SWEPT_TOKENS, config.number(BUDGET_KEY), *more_sizes} - {0})
    rows = [*((kind, size) for size in sizes for kind in (BUDGET, AUTO_COMPACT, FOLD)), (BUDGET, 0)]
    cuts = {BUDGET: denials, FOLD: denials, AUTO_COMPACT: None}  # the host's setting comes without our guard

    def play(row: tuple[str, int]) -> TotalsChange:
        return scenarios.play(courses, cuts[row[0]], restarts_of(*row, config))

    count = parallel.forks(min(sum([len(course.steps) for course in courses]) // WORKER_REQUESTS, len(rows)))
    played = dict(parallel.each(play, [rows[start::count] for start in range(count)]))
    changes = {row: played[row] for row in rows}
    changes[BASH_CAP, BASH_CAP_CHARS] = scenarios.with_cap(courses, scenarios.bash_cap(BASH_CAP_CHARS))
    changes[READ_CAP, READ_CAP_TOKENS] = scenarios.with_cap(courses, scenarios.read_cap(READ_CAP_TOKENS))
    return [_option(*key, real, change) for key, change in changes.items()]


def _option(kind: str, size: int, real: Load, change: TotalsChange) -> Option:
    counts = change.summaries, change.cold_folds, change.questions, change.extra_requests
    return Option(kind, size, *real.to(real.changed(change)), change.restarts, change.cuts, *counts)


def saving(option: Option, measure: str = USD) -> float:
    """The share that an option saves. It is of the dollars if `measure` asks for them and anything has a price."""
    return (option.usd if measure == USD and option.usd.before else option.carried_tokens).saved_share
