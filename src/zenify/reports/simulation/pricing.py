"""A history at other prices: those of another model, or those of the one-hour cache."""

from collections.abc import Iterable
from functools import cache

from msgspec import structs

from zenify.core import prices
from zenify.core.prices import LONG_PROMPT_TOKENS, Prices, Rates
from zenify.history.model import Request, Thread
from zenify.history.selection import CountedWork, History
from zenify.host import limits
from zenify.reports.simulation.replica import from_warm_cache


def latest_conversation(history: History) -> Thread | None:
    """The main thread that ran last, whatever the report covers. A script's run counts only if there is no other."""
    threads = [thread for transcript in history.everything for thread in transcript.threads]
    main = [thread for thread in threads or [work.thread for work in history.works] if not thread.subagent]
    return max(main, key=lambda thread: (not thread.unattended, thread.requests[-1].time), default=None)


def as_model(works: list[CountedWork], model: str, table: Prices, kept: Iterable[int] = ()) -> list[CountedWork]:
    """The same tokens at the rates of `model`, except in the works whose numbers are in `kept`.

    It returns `works` itself if that changes no price.
    """

    @cache
    def rates(long_prompt: bool, fast: bool, us_only: bool) -> Rates | None:
        return table.rates(model, LONG_PROMPT_TOKENS + long_prompt, fast, us_only)

    def repriced(work: CountedWork) -> CountedWork:
        pairs = zip(work.thread.requests, work.rates, strict=True)
        own = [paid and rates(sent.context > LONG_PROMPT_TOKENS, sent.fast, sent.us_only) for sent, paid in pairs]
        return work._replace(rates=own)

    left = set(kept)
    changed = [work if number in left else repriced(work) for number, work in enumerate(works)]
    return works if all(new.rates == old.rates for new, old in zip(changed, works, strict=True)) else changed


def helpers_on_other_models(works: list[CountedWork]) -> list[int]:
    """The numbers of the subagents that ran on a model that their session did not. They would not follow its model."""
    main = {
        (work.session, model)
        for work in works
        if not work.thread.subagent
        for model in map(prices.canonical, {request.model for request in work.thread.requests})
    }
    sessions = {session for session, _ in main}
    return [
        number
        for number, work in enumerate(works)
        if work.session in sessions and (work.session, prices.canonical(work.thread.requests[0].model)) not in main
    ]


def with_hour_cache(work: CountedWork) -> CountedWork:
    """A thread as it would have gone with `promptCacheTtl` at an hour, which holds for the main agent alone."""
    thread = work.thread
    if thread.subagent or not any(request.write_5m for request in thread.requests):
        return work
    requests = [thread.requests[0], *map(_within_the_hour, thread.requests, thread.requests[1:])]
    requests = [structs.replace(sent, write_5m=0, write_1h=sent.write_1h + sent.write_5m) for sent in requests]
    return work._replace(thread=structs.replace(thread, requests=requests))


def _within_the_hour(before: Request, request: Request) -> Request:
    had_expired = request.write_5m and limits.CACHE_SECONDS < request.time - before.time <= limits.LONG_CACHE_SECONDS
    return from_warm_cache(request, before) if had_expired else request
