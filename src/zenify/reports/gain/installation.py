"""Since when zenify has been at work."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zenify.auto import periods
from zenify.auto.periods import AutoPeriod
from zenify.history import parts
from zenify.history.model import Thread
from zenify.history.selection import History
from zenify.install import plugin, undo_log

RECORD, TRANSCRIPTS = "record", "transcripts"


class Installation(NamedTuple):
    time: float | None
    source: str
    auto: Sequence[AutoPeriod]

    def since(self, history: History) -> History:
        """The part of `history` after the install, or all of it if there is no sign of an install."""
        return history.within(history.selection._replace(since=max(self.time or -math.inf, history.selection.since)))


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
