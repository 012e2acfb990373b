"""What zenify's own requests have cost: those of each fold, the notes that no fold used, and renewals."""

from collections.abc import Iterable, Iterator
from itertools import starmap

from zenify.core.prices import Rates
from zenify.history.model import NOTES, FoldLink, Request, Thread
from zenify.history.selection import CountedWork, prompt_usd, request_usd
from zenify.reports.simulation import baseline, caching

PricedRequest = tuple[Request, Rates]


class Unclaimed:
    """A period's requests for folds. Each fold takes its own, so that none is charged twice."""

    def __init__(self, works: list[CountedWork]) -> None:
        self.left = {pair[0].id: pair for work in works if _is_for_folds(work) for pair in work.counted()}

    def take(self, thread: Thread, start: int, place: int) -> list[PricedRequest]:
        """The requests of the fold before `thread.requests[place]`: the latest of each purpose since `start`."""
        latest: dict[str, FoldLink] = {}
        for link in thread.fold_links:
            if link.id in self.left and (start if link.purpose == NOTES else place) <= link.place <= place:
                latest[link.purpose] = link
        return [self.left.pop(link.id) for link in latest.values()]


def _is_for_folds(work: CountedWork) -> bool:
    return bool(work.thread.serves) and not work.thread.renews


def usd(requests: Iterable[PricedRequest]) -> float:
    return sum(starmap(request_usd, requests))


def spared_rewrites(work: CountedWork, purpose: str) -> Iterator[float]:
    """The dollars spared at each return to a cache that would have expired, had such a request not renewed it."""
    thread = work.thread
    for place, renewed_by in baseline.renewed_places(thread).items():
        request, rates = thread.requests[place], work.rates[place]
        if rates and renewed_by == purpose and not request.after_compaction:
            # Another session may have kept the prefix warm.
            cold = caching.from_cold(request, thread.requests[0].context, caching.life_seconds(thread))
            yield prompt_usd(cold, rates) - prompt_usd(request, rates)
