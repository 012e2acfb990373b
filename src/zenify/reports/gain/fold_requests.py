"""What the requests that folds make have cost: those of each fold, and the notes that no fold used."""

from collections.abc import Iterable, Iterator
from itertools import starmap

from zenify.core.prices import Rates
from zenify.history.model import NOTES, FoldLink, Request, Thread
from zenify.history.selection import PER_MILLION, CountedWork, request_usd
from zenify.host import limits

PricedRequest = tuple[Request, Rates]


class Unclaimed:
    """A period's requests for folds. Each fold takes its own, so that none is charged twice."""

    def __init__(self, works: list[CountedWork]) -> None:
        self.left = {pair[0].id: pair for work in works if work.thread.serves for pair in work.counted()}

    def take(self, thread: Thread, start: int, place: int) -> list[PricedRequest]:
        """The requests of the fold before `thread.requests[place]`: the latest of each purpose since `start`."""
        latest: dict[str, FoldLink] = {}
        for link in thread.fold_links:
            if link.id in self.left and (start if link.purpose == NOTES else place) <= link.place <= place:
                latest[link.purpose] = link
        return [self.left.pop(link.id) for link in latest.values()]


def usd(requests: Iterable[PricedRequest]) -> float:
    return sum(starmap(request_usd, requests))


def spared_rewrites(work: CountedWork) -> Iterator[float]:
    """The dollars spared at each return to a cache that would have expired, had a request for notes not renewed it."""
    requests = work.thread.requests
    places = {link.place for link in work.thread.fold_links if link.purpose == NOTES and 0 < link.place < len(requests)}
    for_an_hour = bool(places) and work.thread.caches_for_an_hour()
    for place in sorted(places):
        before, request, rates = requests[place - 1], requests[place], work.rates[place]
        expired = request.time - before.time > (limits.LONG_CACHE_SECONDS if for_an_hour else limits.CACHE_SECONDS)
        if rates and expired and not request.after_compaction:
            renewed = max(request.cache_read - requests[0].context, 0)  # another session may have kept the prefix warm
            yield renewed * ((rates.write_1h if for_an_hour else rates.write_5m) - rates.cache_read) * PER_MILLION
