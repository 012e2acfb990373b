"""Requests as they would have been with the cache in another state, or with the one-hour cache."""

from msgspec import structs

from zenify.core.prices import Rates
from zenify.history.model import Request, Thread
from zenify.history.selection import CountedWork
from zenify.host.limits import CACHE_SECONDS, LONG_CACHE_SECONDS


def life_seconds(thread: Thread) -> int:
    return LONG_CACHE_SECONDS if thread.caches_for_an_hour() else CACHE_SECONDS


def write_rate(rates: Rates, life: int) -> float:
    return rates.write_1h if life == LONG_CACHE_SECONDS else rates.write_5m


def is_used(request: Request) -> bool:
    return bool(request.cache_read or request.write_5m or request.write_1h)


def from_warm(request: Request, before: Request) -> Request:
    """Had the prompt of the request before it still been in the cache."""
    if request.after_compaction or request.model != before.model:
        return request
    spared = max(min(before.context - request.cache_read, request.write_5m + request.write_1h), 0)
    of_5m = min(spared, request.write_5m)
    writes = {"write_5m": request.write_5m - of_5m, "write_1h": request.write_1h - (spared - of_5m)}
    return structs.replace(request, cache_read=request.cache_read + spared, **writes)


def from_cold(request: Request, kept_tokens: int, life: int) -> Request:
    """Had the cache kept only so much, which other sessions share."""
    lost = max(request.cache_read - kept_tokens, 0)
    return _writing(structs.replace(request, cache_read=request.cache_read - lost), lost, life)


def lengthened(request: Request, by_tokens: int, life: int) -> Request:
    """Had it held more, which was not in the cache."""
    longer = structs.replace(request, context=request.context + by_tokens)
    if is_used(request):
        return _writing(longer, by_tokens, life)
    return longer if request.estimated else structs.replace(longer, input=request.input + by_tokens)


def _writing(request: Request, tokens: int, life: int) -> Request:
    kind = "write_1h" if life == LONG_CACHE_SECONDS else "write_5m"
    return structs.replace(request, **{kind: getattr(request, kind) + tokens})


def for_an_hour(work: CountedWork) -> CountedWork:
    """A thread as it would have gone with `promptCacheTtl` at an hour, which holds for the main agent alone."""
    thread = work.thread
    if thread.subagent or not any(request.write_5m for request in thread.requests):
        return work
    requests = [thread.requests[0], *map(_within_the_hour, thread.requests, thread.requests[1:])]
    requests = [structs.replace(sent, write_5m=0, write_1h=sent.write_1h + sent.write_5m) for sent in requests]
    return work.with_requests(requests)


def _within_the_hour(before: Request, request: Request) -> Request:
    had_expired = request.write_5m and CACHE_SECONDS < request.time - before.time <= LONG_CACHE_SECONDS
    return from_warm(request, before) if had_expired else request
