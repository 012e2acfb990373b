"""How large contexts get, how fast they grow, and which requests were avoidable."""

import math
import operator
from collections.abc import Iterable
from itertools import compress

from msgspec import Struct
from msgspec.structs import astuple

from zenify.core.prices import Rates
from zenify.history.model import FOLD, UNDO, Request
from zenify.history.selection import PER_MILLION, CountedWork
from zenify.host import limits

# A rebuild rewrites over this share of the context. The system prompt can stay cached when the rest expires.
REBUILT_SHARE = 0.5


class Habits(Struct):
    """Sizes are in tokens."""

    carried_tokens: int = 0
    median: int = 0
    p90: int = 0
    p99: int = 0
    first_request: int = 0  # the median over main agents
    growth_median: int = 0
    growth_mean: int = 0
    compactions: int = 0
    cache_rebuilds: int = 0
    cache_rebuild_tokens: int = 0
    cache_rebuild_usd: float = 0  # what they cost above the price of reading those tokens
    task_list_requests: int = 0
    task_list_share: float = 0
    folds: int = 0  # how many of the compactions were folds
    estimated_requests: int = 0  # the requests for which a gateway reported no input
    fold_requests: int = 0  # the requests that folds made, which are in no figure here but the carried tokens
    renewals: int = 0  # the same, for the requests that kept a cache warm
    renewal_usd: float = 0


class HabitsTally:
    def __init__(self, works: Iterable[CountedWork] = ()) -> None:
        self.habits = Habits()
        self.contexts: list[int] = []
        self.firsts: list[int] = []
        self.steps: list[int] = []
        for work in works:
            self.add(work)

    def merge(self, other: "HabitsTally") -> None:
        self.habits = Habits(*map(operator.add, astuple(self.habits), astuple(other.habits)))
        self.contexts += other.contexts
        self.firsts += other.firsts
        self.steps += other.steps

    def add(self, work: CountedWork) -> None:
        habits, requests = self.habits, work.thread.requests
        counted = list(compress(requests, work.rates))
        contexts = [request.context for request in counted]
        habits.carried_tokens += sum(contexts)
        habits.estimated_requests += len([request for request in counted if request.estimated])
        if work.thread.renews:
            habits.renewals, habits.renewal_usd = habits.renewals + len(counted), habits.renewal_usd + work.usd()
            return
        if work.thread.serves:
            habits.fold_requests += len(counted)
            return
        self.contexts += contexts
        habits.task_list_requests += len([request for request in counted if request.only_task_list])
        habits.compactions += len([request for request in counted if request.after_compaction])
        if not (work.thread.subagent or requests[0].after_compaction):  # even if the thread began before the period
            self.firsts.append(requests[0].context)
        steps, idle = self.steps, float(limits.CACHE_SECONDS)
        for before, request, rates in zip(requests, requests[1:], work.rates[1:], strict=False):
            if rates and not request.after_compaction:
                steps.append(request.context - before.context)
                if request.time - before.time > idle:
                    _add_rebuild(habits, before, request, rates)
        habits.compactions += work.thread.summary_tokens is not None and work.rates[-1] is not None
        kinds = [restart.kind for restart in work.thread.restarts if work.rates[min(restart.place, len(requests) - 1)]]
        habits.folds += kinds.count(FOLD)
        habits.compactions -= kinds.count(UNDO)

    def finish(self) -> Habits:
        habits, contexts, steps = self.habits, self.contexts, self.steps
        habits.median, habits.p90, habits.p99 = _percentiles(contexts, 50, 90, 99)
        (habits.first_request,), (habits.growth_median,) = _percentiles(self.firsts, 50), _percentiles(steps, 50)
        habits.growth_mean = round(sum(steps) / (len(steps) or 1))
        habits.task_list_share = habits.task_list_requests / (len(contexts) or 1)
        return habits


def _add_rebuild(habits: Habits, before: Request, request: Request, rates: Rates) -> None:
    rewritten = min(request.write_5m + request.write_1h, before.context - request.cache_read)
    if rewritten > before.context * REBUILT_SHARE and request.model == before.model:
        habits.cache_rebuilds += 1
        habits.cache_rebuild_tokens += rewritten
        premium = (rates.write_1h if request.write_1h else rates.write_5m) - rates.cache_read
        habits.cache_rebuild_usd += rewritten * premium * PER_MILLION


def _percentiles(values: list[int], *percents: int) -> list[int]:
    """Percentiles by nearest rank, so that each is a size that occurred."""
    ordered = sorted(values) or [0]
    return [ordered[math.ceil(len(ordered) * percent / 100) - 1] for percent in percents]
