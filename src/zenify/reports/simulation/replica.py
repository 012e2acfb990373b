"""The arithmetic of a replay: a thread's real requests with their context shifted, and the requests a policy adds."""

from msgspec import Struct, structs

from zenify.auto.budget import CACHED_PREFIX_SHARE, NOTES_TOKENS, RESTORING_TOKENS
from zenify.core import policy
from zenify.core.prices import Rates
from zenify.history.model import Request
from zenify.history.selection import PER_MILLION, prompt_usd
from zenify.host import limits
from zenify.reports.simulation.course import Course

HOOK_LINE_TOKENS = 200  # the meter's question, or a denial
SHORT_REPLY_TOKENS = 100  # a question, or one tool call


class TotalsChange(Struct, gc=False):
    """What a policy adds to the real totals. A saving is negative."""

    carried_tokens: int = 0
    usd: float = 0
    extra_requests: int = 0
    questions: int = 0
    restarts: int = 0  # clears, compactions or folds
    cuts: int = 0  # denials, or results over a cap
    summaries: int = 0  # restarts that took a request for the host's summary
    cold_folds: int = 0  # folds on the user's return to a cold cache
    notes: int = 0  # requests for notes, whether or not a fold used them
    budget_tokens: int = 0  # the sum, over the folds, of the budget that was in force


def from_warm_cache(request: Request, before: Request) -> Request:
    """A request as it would have been, had the prompt of the one before it still been in the cache."""
    if request.after_compaction or request.model != before.model:
        return request
    spared = max(min(before.context - request.cache_read, request.write_5m + request.write_1h), 0)
    of_5m = min(spared, request.write_5m)
    writes = {"write_5m": request.write_5m - of_5m, "write_1h": request.write_1h - (spared - of_5m)}
    return structs.replace(request, cache_read=request.cache_read + spared, **writes)


class Replica:
    """One thread as it would have gone. Only what happens at a request that the report counts is charged."""

    def __init__(self, course: Course, change: TotalsChange, most_tokens: int) -> None:
        self.request = course.thread.requests[0]
        self.rates: Rates | None = None
        self.change = change
        self.most_tokens = most_tokens  # the largest that its context can get without a restart
        self.prefix_tokens = self.request.context
        self.caches_for_an_hour = course.caches_for_an_hour
        self.cache_seconds = limits.LONG_CACHE_SECONDS if self.caches_for_an_hour else limits.CACHE_SECONDS
        self.shift = 0  # the replayed context minus the real one
        self.growth = 0  # how much the real context grew at this request
        self.just_restarted = False
        self.file_tokens: dict[str, int] = {}  # the largest read of each file
        self.forgotten: set[str] = set()
        self.warm_up_left = 0

    @property
    def context(self) -> int:
        return self.request.context + self.shift

    def begin(self, request: Request, rates: Rates | None) -> None:
        """Move on to the next real request.

        If the real context shrank, what it lost is taken to be what the policy had already removed.
        """
        self.growth = request.context - self.request.context
        self.request, self.rates, self.just_restarted = request, rates, False
        if request.after_compaction or (self.growth < 0 and self.shift < 0):
            self.shift = min(self.shift - min(self.growth, 0), 0)

    def send(self) -> None:
        """Charge the real request for its shifted context."""
        if self.rates:
            self.change.carried_tokens += self.shift
            self.change.usd += self._shift_usd(self.rates)

    def _shift_usd(self, rates: Rates) -> float:
        request, removed = self.request, -self.shift
        if self.just_restarted:  # `restart` has paid for writing all of it
            return self.context * rates.cache_read * PER_MILLION - prompt_usd(request, rates)
        if removed <= request.cache_read:  # the cheapest tokens go first
            return -removed * rates.cache_read * PER_MILLION
        read_usd = request.cache_read * rates.cache_read * PER_MILLION
        share = (removed - request.cache_read) / (request.input + request.write_5m + request.write_1h or 1)
        return -read_usd - share * (prompt_usd(request, rates) - read_usd)

    def grow(self, tokens: int) -> None:
        """Add tokens to the context.

        They are written to the cache once. `send` charges for reading them, so this charges only what a write costs
        beyond that.
        """
        self.shift += tokens
        if self.rates:
            write = self.rates.write_1h if self.caches_for_an_hour else self.rates.write_5m
            self.change.usd += tokens * (write - self.rates.cache_read) * PER_MILLION

    def shrink(self, tokens: int) -> None:
        self.shift -= min(tokens, self.context)

    def add_request(self, output: int = SHORT_REPLY_TOKENS) -> None:
        """One more request at the present context, whose reply stays in it."""
        if self.rates:
            self.change.extra_requests += 1
            self.change.carried_tokens += self.context
            self.change.usd += (self.context * self.rates.cache_read + output * self.rates.output) * PER_MILLION
        self.grow(output)

    def summarise(self, output: int) -> None:
        """One more request with the real one's prompt, which may have found the cache cold."""
        if self.rates:
            self.change.extra_requests += 1
            self.change.carried_tokens += self.context
            prompt = prompt_usd(self.request, self.rates) + self._shift_usd(self.rates)
            self.change.usd += prompt + output * self.rates.output * PER_MILLION

    def ask_for_notes(self, context_tokens: int) -> None:
        """One more request, which reads the cached context. Its reply enters the context only as part of a record."""
        self.change.notes += 1
        self._add_side_request(context_tokens, 0, NOTES_TOKENS)

    def find_cache_warm(self, before: Request) -> None:
        """The real request wrote its context to the cache again, where this one reads it."""
        if self.rates:
            cold, self.request = self.request, from_warm_cache(self.request, before)
            self.change.usd += prompt_usd(self.request, self.rates) - prompt_usd(cold, self.rates)

    def fold(self, handed_over_tokens: int, budget_tokens: int) -> None:
        """A restart, after the small request with which the host restores its own text."""
        self.change.budget_tokens += budget_tokens
        self._add_side_request(self._shared_prefix_tokens(), RESTORING_TOKENS, 0)
        self.restart(handed_over_tokens)

    def _add_side_request(self, cached: int, uncached: int, output: int) -> None:
        if rates := self.rates:
            self.change.extra_requests += 1
            self.change.carried_tokens += cached + uncached
            self.change.usd += (
                cached * rates.cache_read + uncached * rates.input + output * rates.output
            ) * PER_MILLION

    def _shared_prefix_tokens(self) -> int:
        return round(self.prefix_tokens * CACHED_PREFIX_SHARE)

    def restart(self, handed_over_tokens: int, after_summary: bool = False) -> None:
        """Start again from the prefix and what was handed over, and spend one request on reading back in.

        Most of the prefix stays in the cache, if the real request found it there or a summary's has put it back.
        """
        self.change.restarts += bool(self.rates)
        shared = self._shared_prefix_tokens()
        cached = shared if after_summary else min(shared, self.request.cache_read)
        self.shift, self.just_restarted = cached - self.request.context, True
        self.grow(self.prefix_tokens - cached + handed_over_tokens)
        self.add_request()
        self.grow(policy.WARM_UP_TOKENS)
        self.forgotten, self.warm_up_left = set(self.file_tokens), policy.WARM_UP_TOKENS

    def read(self, path: str, tokens: int) -> None:
        self.forgotten.discard(path)
        if tokens > self.file_tokens.get(path, 0):
            self.file_tokens[path] = tokens

    def edit(self, path: str) -> None:
        """Charge for reading a file again, if it was last read before a restart.

        The warm-up covers that while it lasts.
        """
        if path in self.forgotten:
            self.forgotten.remove(path)
            beyond = self.file_tokens[path] - self.warm_up_left
            self.warm_up_left = max(-beyond, 0)
            if beyond > 0:
                self.add_request()
                self.grow(beyond)
