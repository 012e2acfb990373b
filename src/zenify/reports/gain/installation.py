"""Since when zenify has been at work."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zenify.auto import periods
from zenify.auto.budget import OVERRUN_SHARE
from zenify.auto.periods import AutoPeriod
from zenify.core.config import Config
from zenify.history import parts
from zenify.history.model import Request, Restart, Thread
from zenify.history.selection import History
from zenify.host import limits
from zenify.install import plugin, undo_log
from zenify.reports.simulation import folding

RECORD, TRANSCRIPTS = "record", "transcripts"


class Installation(NamedTuple):
    time: float | None
    source: str
    auto: Sequence[AutoPeriod]

    def since(self, history: History) -> History:
        """The part of `history` after the install, or all of it if there is no sign of an install."""
        return history.within(history.selection._replace(since=max(self.time or -math.inf, history.selection.since)))

    def brought_forward(self, compaction: Restart, thread: Thread, config: Config) -> bool:
        """Whether `zenify auto` made the host compact: it was on, and the context had just reached its budget."""
        earlier = thread.requests[: compaction.place or 1]
        sizes = (
            _sizes(period, earlier, config) for period in self.auto if period.since <= compaction.time < period.until
        )
        return not compaction.manual and any((compaction.before or 0) in reached for reached in sizes)


def _sizes(period: AutoPeriod, requests: list[Request], config: Config) -> range:
    """The contexts at which a period's choice makes an agent compact after these requests.

    No transcript records the mod's budget, so it is worked out again. Well below it, the host's own window acted.
    """
    if period.window:
        return range(period.window + limits.COMPACT_MARGIN_TOKENS + 1)
    budget = folding.budget_of(requests, config.number("fold.budget") or period.budget, config)
    return range(int(budget / OVERRUN_SHARE), int(budget * OVERRUN_SHARE) + limits.COMPACT_MARGIN_TOKENS + 1)


def find(threads: Iterable[Thread]) -> Installation:
    """When zenify was installed.

    An uninstall removes the record of that, ours or the host's, so the first of zenify's text in the transcripts counts
    too.
    """
    chosen = periods.load()
    times = (undo_log.first_time(), plugin.first_time(), *(period.since for period in chosen))
    recorded = min(filter(None, times), default=None)
    spoke, began = min(_spoken_in(threads), default=(math.inf, None))
    time, source = (recorded, RECORD) if recorded and recorded <= spoke else (began, TRANSCRIPTS if began else "")
    return Installation(time, source, chosen)


def _spoken_in(threads: Iterable[Thread]) -> Iterator[tuple[float, float]]:
    """For each thread that holds text of zenify's: when that first came, and when the thread began."""
    for thread in threads:
        times = [thread.requests[part.places[0]].time for part in thread.parts if part.name == parts.OWN]
        times += [restart.time for restart in thread.restarts if restart.own_tokens]
        if times:
            yield min(times), min(thread.requests[0].time, *times)
