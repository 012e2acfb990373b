"""For how many requests each result stayed in the context."""

from collections import deque

from zenify.reports.model import Result, Thread

# A context may fall this far short of what was put in it before anything is taken to have left.
SHORTFALL_TOKENS = 200
SHORTFALL_SHARE = 0.05


def follow(thread: Thread) -> None:
    """Set each result's `left`."""
    arriving = [0] * (len(thread.requests) + 1)
    media = arriving.copy()  # never calibrated, so a context that grows by less has not lost anything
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
        elif shortfall > SHORTFALL_TOKENS and shortfall > expected * SHORTFALL_SHARE:
            resident -= _evict(kept, place, shortfall * (1 - SHORTFALL_SHARE))  # an estimate need not cover it all
        if resident > request.context:
            resident -= _evict(kept, place, resident - request.context)


def _evict(kept: deque[Result], place: int, tokens: float) -> int:
    """Drop the oldest results until `tokens` are freed, and return how many were."""
    freed = 0
    while freed < tokens and kept and kept[0].entered <= place:
        oldest = kept.popleft()
        oldest.left = place
        freed += oldest.tokens
    return freed
