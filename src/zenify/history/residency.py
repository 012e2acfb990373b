"""For how many requests each result stayed in the context."""

from collections import deque

from zenify.history.model import SizedResult, Thread

# A context may fall this far short of what was put in it before anything is taken to have left.
SHORTFALL_TOKENS = 200
SHORTFALL_SHARE = 0.05
MOST_CHARS_PER_TOKEN = 5  # plain prose and deeply indented text come near it


def follow(thread: Thread, rewinds: list[int | None]) -> None:
    """Set each result's `left`. `rewinds` has, for each request, the place that the user went back to before it."""
    _fit_to_growth(thread)
    arriving = [0] * (len(thread.requests) + 1)
    media = arriving.copy()  # media is only estimated, so growing by less than that is no loss
    for result in thread.results:
        result.left = len(thread.requests)
        arriving[result.entered] += result.tokens
        media[result.entered] += result.media_tokens
    kept = deque(thread.results)  # oldest first, with those that are still to come
    resident = previous = 0
    for place, request in enumerate(thread.requests):
        resident += arriving[place]
        expected, previous = previous + arriving[place] - media[place], request.context
        shortfall = expected - request.context
        if request.after_compaction or not place:  # whatever precedes the first request is part of the fixed base
            resident -= _evict(kept, place, resident + 1)
        elif (start := rewinds[place]) is not None:
            resident -= _take_back(kept, start, place)
        elif shortfall > SHORTFALL_TOKENS and shortfall > expected * SHORTFALL_SHARE:
            resident -= _evict(kept, place, shortfall * (1 - SHORTFALL_SHARE))  # an estimate need not cover it all
        if resident > request.context:
            resident -= _evict(kept, place, resident - request.context)


def _fit_to_growth(thread: Thread) -> None:
    """Scale down estimates of results that exceed the context's growth, where that growth could have held them.

    Otherwise the excess would be taken for something that left the context.
    """
    requests = thread.requests
    estimates, chars = [0] * (len(requests) + 1), [0] * (len(requests) + 1)  # of the text that enters at each
    for result in thread.results:
        estimates[result.entered] += result.tokens - result.media_tokens
        chars[result.entered] += result.chars
    for result in thread.results:
        place = result.entered
        if 0 < place < len(requests) and not requests[place].after_compaction:
            estimated, growth = estimates[place], requests[place].context - requests[place - 1].context
            if estimated > growth >= chars[place] / MOST_CHARS_PER_TOKEN:
                result.tokens = (result.tokens - result.media_tokens) * growth // estimated + result.media_tokens


def _take_back(kept: deque[SizedResult], start: int, place: int) -> int:
    """Drop the results of the rewound requests, from `start` up to `place`, and return their tokens."""
    rewound = [result for result in kept if start < result.entered <= place]
    for result in rewound:
        kept.remove(result)
        result.left = place
    return sum([result.tokens for result in rewound])


def _evict(kept: deque[SizedResult], place: int, tokens: float) -> int:
    """Drop the oldest results until `tokens` are freed, and return how many were."""
    freed = 0
    while freed < tokens and kept and kept[0].entered <= place:
        oldest = kept.popleft()
        oldest.left = place
        freed += oldest.tokens
    return freed
