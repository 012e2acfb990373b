"""The arithmetic of a replay: a thread's real requests with their context shifted, and the requests a policy adds."""

from collections.abc import Iterator

from msgspec import Struct

from zenify.auto.budget import CACHED_PREFIX_SHARE, NOTES_TOKENS, RESTORING_TOKENS, Pace
from zenify.core import policy
from zenify.core.prices import Rates
from zenify.history.model import Request
from zenify.history.selection import PER_MILLION, prompt_usd
from zenify.host import limits
from zenify.reports.simulation import caching
from zenify.reports.simulation.course import Course, Step

HOOK_LINE_TOKENS = 200  # the meter's question, or a denial
SHORT_REPLY_TOKENS = 100  # a question, or one tool call
CATCH_UP_REQUESTS = 30  # within which the mod takes a file that is read again for catching up

Steps = Iterator[tuple[Step, int]]  # each step, with the bytes that were cut from its results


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
    renewals: int = 0  # of the cache
    at_ceiling: int = 0  # compactions that the host made by itself, which are in no count above


class Replica:
    """One thread as it would have gone. Only what happens at a request that the report counts is charged."""

    def __init__(self, course: Course, change: TotalsChange, most_tokens: int) -> None:
        self.request = course.thread.requests[0]
        self.rates: Rates | None = None
        self.change = change
        self.most_tokens = most_tokens  # the largest that its context can get without a restart
        self.prefix_tokens = self.request.context
        self.ceiling = course.work.ceiling
        self.cache_seconds, self.keeps_prefix = course.cache_seconds, course.keeps_prefix
        self.shift = 0  # the replayed context minus the real one
        self.growth = 0  # how much the real context grew at this request
        self.last_tokens = 0  # the replayed context of the request before
        self.just_restarted = self.has_restarted = False
        self.requests = -1  # answered since the last restart
        self.grown = self.caught_up = self.caught_up_before = 0  # as the mod measures them
        self.file_tokens: dict[str, int] = {}  # the largest read of each file
        self.forgotten: set[str] = set()
        self.warm_up_left = 0

    @property
    def context(self) -> int:
        return self.request.context + self.shift

    def pace(self, rates: Rates, restored_tokens: int) -> Pace:
        for_an_hour, growth = self.cache_seconds == limits.LONG_CACHE_SECONDS, round(self.grown / (self.requests or 1))
        catch_up = max(self.caught_up, self.caught_up_before)
        return Pace(rates, self.prefix_tokens, for_an_hour, restored_tokens, growth, catch_up, self.keeps_prefix)

    def begin(self, step: Step) -> None:
        """Move on to the next real request.

        If the real context shrank, what it lost is taken to be what the policy had already removed.
        """
        request, real_tokens = step.request, self.request.context
        self.last_tokens, self.growth = real_tokens + self.shift, request.context - real_tokens
        self.request, self.rates, self.just_restarted = request, step.rates, False
        self.requests += 1
        self.grown += step.round_tokens if self.requests else 0
        if request.after_compaction or (self.growth < 0 and self.shift < 0):
            self.shift = min(self.shift - min(self.growth, 0), 0)
        if request.after_compaction:
            self.requests = self.grown = 0

    def end(self) -> None:
        """The last request has been answered."""
        self.last_tokens, self.requests = self.context, self.requests + 1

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
            premium = caching.write_rate(self.rates, self.cache_seconds) - self.rates.cache_read
            self.change.usd += tokens * premium * PER_MILLION

    def add_request(self, output: int = SHORT_REPLY_TOKENS) -> None:
        """One more request at the present context, whose reply stays in it."""
        self._charge(self.context, 0, output)
        self.grow(output)

    def _charge(self, read: int, written: int, output: int) -> None:
        if rates := self.rates:
            self.change.extra_requests += 1
            self.change.carried_tokens += read + written
            prompt = read * rates.cache_read + written * caching.write_rate(rates, self.cache_seconds)
            self.change.usd += (prompt + output * rates.output) * PER_MILLION

    def summarise(self, step: Step, record_tokens: int = 0, at_ceiling: bool = False) -> None:
        """The host's compaction. Its request has the real one's prompt, and so may find the cache cold."""
        if self.rates:
            self.change.at_ceiling += at_ceiling
            self.change.summaries += not at_ceiling
            self.change.restarts += not at_ceiling
            self.change.extra_requests += 1
            self.change.carried_tokens += self.context
            prompt = prompt_usd(self.request, self.rates) + self._shift_usd(self.rates)
            self.change.usd += prompt + limits.SUMMARY_TOKENS * self.rates.output * PER_MILLION
        kept = step.round_tokens + step.skill_tokens + record_tokens
        self._restart(limits.SUMMARY_TOKENS + kept, self._shared_tokens())

    def ask_for_notes(self, is_cold: bool) -> None:
        """The last request again. The reply enters the context only as part of a record."""
        self.change.notes += 1
        read = min(self.request.cache_read, self.last_tokens) if is_cold else self.last_tokens
        self._charge(read, self.last_tokens - read, NOTES_TOKENS)

    def renew(self) -> None:
        self.change.renewals += 1
        self._charge(self.last_tokens, 0, 0)

    def find_cache_warm(self, before: Request) -> None:
        """The real request wrote its context to the cache again, where this one reads it."""
        if self.rates:
            cold, self.request = self.request, caching.from_warm(self.request, before)
            self.change.usd += prompt_usd(self.request, self.rates) - prompt_usd(cold, self.rates)

    def fold(self, handed_over_tokens: int, budget_tokens: int) -> None:
        """A restart, after the small request with which the host restores its own text."""
        self.change.restarts += 1
        self.change.budget_tokens += budget_tokens
        cached = min(self._shared_tokens(), self.request.cache_read)
        self._charge(cached, round(self.prefix_tokens * CACHED_PREFIX_SHARE) - cached + RESTORING_TOKENS, 0)
        self._restart(handed_over_tokens, self._shared_tokens())

    def clear(self, handed_over_tokens: int) -> None:
        self.change.restarts += 1
        self._restart(handed_over_tokens, min(self._shared_tokens(), self.request.cache_read))

    def _shared_tokens(self) -> int:
        """The part of the prefix that one context can read from the cache of another."""
        return round(self.prefix_tokens * CACHED_PREFIX_SHARE) * self.keeps_prefix

    def _restart(self, handed_over_tokens: int, cached_tokens: int) -> None:
        """Start again from the prefix and what was handed over, and spend one request on reading back in."""
        self.shift, self.just_restarted, self.has_restarted = cached_tokens - self.request.context, True, True
        self.grow(self.prefix_tokens - cached_tokens + handed_over_tokens)
        self.add_request()
        self.grow(policy.WARM_UP_TOKENS)
        self.forgotten, self.warm_up_left = set(self.file_tokens), policy.WARM_UP_TOKENS
        self.caught_up_before, self.caught_up, self.grown, self.requests = self.caught_up, 0, 0, 0

    def read(self, path: str, tokens: int) -> None:
        if path in self.forgotten:
            self.grown -= self._catch_up(path, tokens)
        if tokens > self.file_tokens.get(path, 0):
            self.file_tokens[path] = tokens

    def _catch_up(self, path: str, tokens: int) -> int:
        self.forgotten.remove(path)
        counted = tokens if self.requests <= CATCH_UP_REQUESTS else 0
        self.caught_up += counted
        return counted

    def edit(self, path: str) -> None:
        """Charge for reading a file again, if it was last read before a restart.

        The warm-up covers that while it lasts.
        """
        if path in self.forgotten:
            self._catch_up(path, self.file_tokens[path])
            beyond = self.file_tokens[path] - self.warm_up_left
            self.warm_up_left = max(-beyond, 0)
            if beyond > 0:
                self.add_request()
                self.grow(beyond)
