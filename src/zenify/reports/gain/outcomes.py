"""One restart, against the same requests with the old conversation still in them."""

from datetime import datetime
from itertools import starmap

from msgspec import Struct

from zenify.core.prices import Rates
from zenify.history.model import COMPACTION, HANDOFF, Request
from zenify.history.selection import PER_MILLION, UNPRICED, prompt_usd, request_usd
from zenify.reports.gain.restarts import RealRestart, was_asked
from zenify.reports.simulation import baseline, caching, read_back
from zenify.reports.simulation.read_back import ReadBack
from zenify.reports.simulation.replica import SHORT_REPLY_TOKENS
from zenify.reports.simulation.restarts import LEDGER_TOKENS

MARKS = {
    "measured": ("before", "after", "seconds", "requests", "own_requests", "own_requests_usd"),
    "estimated": ("read_back_tokens", "own_tokens"),  # real text, in tokens by its length
    "assumed": ("saved_tokens", "saved_usd"),  # they assume that the work took the same steps
}


class RestartOutcome(Struct):
    kind: str
    time: str
    session: str
    subagent: bool
    manual: bool
    credited: bool
    before: int | None
    after: int | None  # None until a request follows
    seconds: float | None
    requests: int  # the requests between this restart and the next
    read_back_tokens: int
    own_tokens: int
    saved_tokens: int | None  # carried tokens, negative for a loss; None if `before` is unknown
    saved_usd: float | None  # None also for a model with no price
    own_requests: int  # a fold's, for notes and for the host's restoring
    own_requests_usd: float
    undone: bool


def local(time: float) -> str:
    return datetime.fromtimestamp(time).astimezone().isoformat(timespec="seconds")


def measure(found: RealRestart) -> RestartOutcome:
    work, restart, earlier = found.work, found.restart, found.earlier
    lost = read_back.known_files(earlier, earlier.requests.index(found.last) + 1) if earlier and found.last else {}
    read = read_back.measure(work.thread, restart.place, found.end, lost)
    account, known = _Account(found), found.before is not None
    if found.before is not None:
        account.pay_for_restart(found.before)
        account.follow(read)
        account.pay_for_undo()
    return RestartOutcome(
        kind=restart.kind,
        time=local(restart.time),
        session=work.session,
        subagent=work.thread.subagent,
        manual=restart.manual,
        credited=found.credited,
        before=found.before,
        after=restart.after if restart.place < found.end else None,
        seconds=restart.seconds,
        requests=sum(map(bool, work.rates[restart.place : found.end])),
        read_back_tokens=read.tokens.total(),
        own_tokens=restart.own_tokens,
        saved_tokens=account.tokens if known else None,
        saved_usd=account.usd if known and account.rates is not UNPRICED else None,
        own_requests=len(found.own_requests),
        own_requests_usd=sum(starmap(request_usd, found.own_requests)),
        undone=found.undone,
    )


class _Account:
    """Adds up what one restart saved.

    The record and the summary are in the real contexts, so they need no charge of their own.
    """

    def __init__(self, found: RealRestart) -> None:
        self.found, self.tokens, self.usd = found, 0, 0.0
        self.requests = found.work.thread.requests
        self.rates = found.work.rates[min(found.restart.place, len(self.requests) - 1)] or UNPRICED
        self.caches = any(map(caching.is_used, self.requests))
        self.life_seconds = caching.life_seconds(found.work.thread)

    def pay_for_restart(self, before: int) -> None:
        """Charge for the requests that made the restart: a fold's, a summary's, or the two of the meter's question.

        A fold's are recorded. The others are estimated, since transcripts hold no request for a summary, and do not
        tell a question's requests from the work.
        """
        restart, rates = self.found.restart, self.rates
        self.tokens -= sum([request.context for request, _ in self.found.own_requests])
        self.usd -= sum(starmap(request_usd, self.found.own_requests))
        if restart.kind == COMPACTION:
            cached = before if self._is_warm(self.found.last, restart.time - (restart.seconds or 0)) else 0
            self._add(-before, -self._prompt(rates, before, cached) - restart.summary_tokens * rates.output)
        elif restart.kind == HANDOFF and self.found.earlier and was_asked(self.found.earlier):
            for output in (LEDGER_TOKENS, SHORT_REPLY_TOKENS):
                self._add(-before, -self._prompt(rates, before, before) - output * rates.output)

    def follow(self, read: ReadBack) -> None:
        found, start = self.found, self.found.restart.place
        if start >= found.end:
            return
        # Where several restarts have no request between them, the last is credited with all that they dropped.
        before = baseline.unrestarted_tokens(found.work.thread, start, found.before or 0)
        dropped = before - self.requests[start].context
        for place in range(start, found.end):
            request, rates = self.requests[place], found.work.rates[place]
            dropped -= read.tokens[place]
            if request.context + dropped > found.limit and place > start:
                return  # the host would have compacted here, and the two courses are even from then on
            if not rates:
                continue
            if place == start:
                self._first(request, rates, before)
            else:
                previous = self.requests[place - 1]
                is_cached = self._is_warm(previous, request.time) or request.cache_read >= previous.context
                self._add(dropped, self._prompt(rates, dropped, dropped + read.tokens[place] if is_cached else 0))
            if place in read.requests:  # without the restart, this request would not have been made
                whole = request.context + dropped
                self._add(-whole, -self._prompt(rates, whole, whole) - request.output * rates.output)

    def pay_for_undo(self) -> None:
        """Charge for writing the old conversation to the cache again. Without the fold, it would have been read."""
        place = self.found.end
        if self.found.undone and place < len(self.requests) and (rates := self.found.work.rates[place]):
            request = self.requests[place]
            if self._is_warm(self.requests[place - 1], request.time):
                read = self._prompt(rates, request.context, request.context)
                self._add(0, min(read - prompt_usd(request, rates) / PER_MILLION, 0))

    def _first(self, request: Request, rates: Rates, before: int) -> None:
        """The new context had to be written to the cache. The old one was there already, unless it had gone cold."""
        last, restart = self.found.last, self.found.restart
        warm = last and self._is_warm(last, request.time - (restart.seconds or 0))
        written = sum([own.write_5m + own.write_1h for own, _ in self.found.own_requests])  # and so read by this one
        cached = min(max(last.context if last and warm else 0, request.cache_read - written), before)
        real = prompt_usd(request, rates) / PER_MILLION
        self._add(before - request.context, self._prompt(rates, before, cached) - real)

    def _is_warm(self, last: Request | None, time: float) -> bool:
        return not last or time - last.time <= self.life_seconds

    def _prompt(self, rates: Rates, tokens: int, cached: int) -> float:
        if not self.caches:
            return tokens * rates.input
        return cached * rates.cache_read + (tokens - cached) * caching.write_rate(rates, self.life_seconds)

    def _add(self, tokens: int, microdollars: float) -> None:
        self.tokens += tokens
        self.usd += microdollars * PER_MILLION
