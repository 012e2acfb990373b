"""A history at other prices: those of another model, or those of the one-hour cache."""

from collections import defaultdict

from msgspec import structs

from zenify.core import prices
from zenify.core.prices import Prices
from zenify.history.model import Request
from zenify.history.selection import CountedWork, rates_of
from zenify.host import limits
from zenify.reports.simulation.replica import from_warm_cache


def as_model(works: list[CountedWork], model: str, table: Prices, with_helpers: bool = True) -> list[CountedWork]:
    """The same tokens at the rates of `model`. It returns `works` itself if that changes no price.

    A helper is a subagent on a model that its session did not run, which would not follow the session's model.
    """
    main: dict[str, set[str]] = defaultdict(set)
    for work in works:
        if not (with_helpers or work.thread.subagent):
            main[work.session].update(map(prices.canonical, {request.model for request in work.thread.requests}))

    def repriced(work: CountedWork) -> CountedWork:
        if work.session in main and prices.canonical(work.thread.requests[0].model) not in main[work.session]:
            return work
        pairs = zip(work.rates, rates_of(work.thread.requests, table, model), strict=True)
        return work._replace(rates=[paid and rates for paid, rates in pairs])

    changed = list(map(repriced, works))
    return works if all(new.rates == old.rates for new, old in zip(changed, works, strict=True)) else changed


def with_hour_cache(work: CountedWork) -> CountedWork:
    """A thread as it would have gone with `promptCacheTtl` at an hour, which holds for the main agent alone."""
    thread = work.thread
    if thread.subagent or not any(request.write_5m for request in thread.requests):
        return work
    requests = [thread.requests[0], *map(_within_the_hour, thread.requests, thread.requests[1:])]
    requests = [structs.replace(sent, write_5m=0, write_1h=sent.write_1h + sent.write_5m) for sent in requests]
    return work.with_requests(requests)


def _within_the_hour(before: Request, request: Request) -> Request:
    had_expired = request.write_5m and limits.CACHE_SECONDS < request.time - before.time <= limits.LONG_CACHE_SECONDS
    return from_warm_cache(request, before) if had_expired else request
