"""The real restarts of a period, each with what came before it, how far it reaches, and the requests that it made."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zenify.core.config import Config
from zenify.core.prices import Rates
from zenify.history import parts
from zenify.history.catalogue import Catalogue
from zenify.history.model import FOLD, HANDOFF, NOTES, UNDO, FoldLink, Request, Restart, Thread, Transcript
from zenify.history.selection import CountedWork, History
from zenify.reports.gain.installation import Installation
from zenify.reports.simulation import baseline

PricedRequest = tuple[Request, Rates]


class Unclaimed:
    """A period's requests for folds. Each fold takes its own, so that none is charged twice."""

    def __init__(self, works: list[CountedWork]) -> None:
        for_folds = (work for work in works if work.thread.serves and not work.thread.renews)
        self.left = {pair[0].id: pair for work in for_folds for pair in work.counted()}

    def take(self, thread: Thread, start: int, place: int) -> list[PricedRequest]:
        """The requests of the fold before `thread.requests[place]`: the latest of each purpose since `start`."""
        latest: dict[str, FoldLink] = {}
        for link in thread.fold_links:
            if link.id in self.left and (start if link.purpose == NOTES else place) <= link.place <= place:
                latest[link.purpose] = link
        return [self.left.pop(link.id) for link in latest.values()]


class RealRestart(NamedTuple):
    work: CountedWork
    restart: Restart
    end: int  # the place of the next restart, or of the thread's end
    before: int | None  # None for a hand-off whose earlier session is gone
    earlier: Thread | None  # the conversation that it replaced
    last: Request | None  # the last request of that conversation
    credited: bool  # it would not have happened without zenify
    limit: float  # the context at which the host would have compacted by itself
    undone: bool  # `/znf undo` ended it
    own_requests: Sequence[PricedRequest] = ()  # a fold's requests for notes, and for the host's restoring


def find(history: History, installation: Installation, unclaimed: Unclaimed, config: Config) -> list[RealRestart]:
    """The restarts in a history, the oldest first.

    A fork copies its parent's restarts. Each is listed once, for the longest thread that holds it.
    """
    limits, unique = baseline.Ceilings(history.all_threads), {}
    for work in sorted(history.works, key=lambda work: len(work.rates)):
        for real in _of_work(work, history, installation, limits, config):
            unique[real.restart.time, real.restart.place, real.last.id if real.last else work.session] = real
    found = sorted(unique.values(), key=lambda real: real.restart.time)
    return [_with_requests(real, unclaimed) if real.restart.kind == FOLD else real for real in found]


def _with_requests(fold: RealRestart, unclaimed: Unclaimed) -> RealRestart:
    thread, place = fold.work.thread, fold.restart.place
    start = max([restart.place for restart in thread.restarts if restart.place < place], default=0)
    for_undo = unclaimed.take(thread, fold.end + 1, fold.end) if fold.undone else []  # it needs no notes
    return fold._replace(own_requests=[*unclaimed.take(thread, start, place), *for_undo])


def _of_work(
    work: CountedWork, history: History, installation: Installation, limits: baseline.Ceilings, config: Config
) -> Iterator[RealRestart]:
    thread = work.thread
    for restart, following in zip(thread.restarts, [*thread.restarts[1:], None], strict=False):
        place = min(restart.place, len(thread.requests) - 1)
        if restart.kind == UNDO or not work.rates[place]:
            continue
        if restart.kind == HANDOFF:
            earlier = _handed_over(work, restart, history.catalogue)
            last = _last_before(earlier, restart.time) if earlier else None
            before = last.context + last.output if last else None
        else:
            earlier, last = thread, thread.requests[restart.place - 1] if restart.place else None
            before = restart.before
        credited = baseline.is_zenifys(restart, thread, installation.auto, config)
        limit = limits.as_seen(earlier or thread) if credited else math.inf
        end, undone = (following.place, following.kind == UNDO) if following else (len(thread.requests), False)
        yield RealRestart(work, restart, end, before, earlier, last, credited, limit, undone)


def _handed_over(work: CountedWork, restart: Restart, catalogue: Catalogue) -> Thread | None:
    """The thread that a hand-off came from.

    The first release's records name no session, so for those it is the project's latest thread in which the meter had
    asked.
    """

    def fits(transcript: Transcript, thread: Thread) -> bool:
        if restart.previous:
            return transcript.session.startswith(restart.previous)
        return work.project in (transcript.project, transcript.home) and was_asked(thread)

    lasts = [
        (last.time, thread)
        for transcript, threads in zip(catalogue.transcripts, catalogue.hold(), strict=True)
        for thread in threads
        if not thread.subagent and fits(transcript, thread) and (last := _last_before(thread, restart.time))
    ]
    return max(lasts, key=lambda pair: pair[0])[1] if lasts else None


def was_asked(thread: Thread) -> bool:
    """Whether zenify spoke in it other than at a restart. The index does not keep what it said."""
    restarts = {restart.place for restart in thread.restarts}
    return any(part.name == parts.OWN and not restarts.issuperset(part.places) for part in thread.parts)


def _last_before(thread: Thread, time: float) -> Request | None:
    """A thread's last request up to `time`. It may have later ones, if it was resumed after the hand-off."""
    return next((request for request in reversed(thread.requests) if request.time <= time), None)
