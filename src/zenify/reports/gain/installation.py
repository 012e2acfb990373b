"""Since when zenify has been at work."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zenify.auto import periods
from zenify.auto.budget import OVERRUN_SHARE, Pace, restart_point
from zenify.auto.periods import AutoPeriod
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import parts, selection
from zenify.history.model import Restart, Thread, Transcript
from zenify.history.selection import History
from zenify.host import limits
from zenify.install import plugin, undo_log

RECORD, TRANSCRIPTS = "record", "transcripts"


class Installation(NamedTuple):
    time: float | None = None
    source: str = ""
    auto: Sequence[AutoPeriod] = ()
    config: Config | None = None  # for the budgets that the mod worked out

    def brought_forward(self, compaction: Restart, thread: Thread) -> bool:
        """Whether `zenify auto` made the host compact: it was on, and the context had just reached its budget."""
        periods = [period for period in self.auto if period.since <= compaction.time < period.until]
        sizes = (self._sizes(period, compaction, thread) for period in periods)
        return not compaction.manual and any((compaction.before or 0) in reached for reached in sizes)

    def _sizes(self, period: AutoPeriod, compaction: Restart, thread: Thread) -> range:
        """The contexts at which a period's choice makes a thread compact.

        No transcript records the mod's budget, so it is worked out again. Well below it, the host's own window acted.
        """
        if period.window or not self.config:
            return range(period.window + limits.COMPACT_MARGIN_TOKENS + 1)
        earlier = thread.requests[: compaction.place or 1]
        rates, for_an_hour = Prices(self.config).ratios(earlier[-1].model), any(request.write_1h for request in earlier)
        chosen = self.config.number("fold.budget") or period.budget
        budget = restart_point(self.config, Pace(rates, earlier[0].context, for_an_hour), chosen).budget
        most = int(budget * OVERRUN_SHARE) + limits.COMPACT_MARGIN_TOKENS
        return range(int(budget / OVERRUN_SHARE), most + 1)


def find(transcripts: Iterable[Transcript], config: Config | None = None) -> Installation:
    """When zenify was installed.

    An uninstall removes the record of that, ours or the host's, so the first of zenify's text in the transcripts counts
    too.
    """
    chosen = periods.load()
    times = (undo_log.first_time(), plugin.first_time(), *(period.since for period in chosen))
    recorded = min(filter(None, times), default=None)
    spoke, began = min(_spoken_in(transcripts), default=(math.inf, None))
    time, source = (recorded, RECORD) if recorded and recorded <= spoke else (began, TRANSCRIPTS if began else "")
    return Installation(time, source, chosen, config)


def since(installation: Installation, history: History, config: Config) -> History:
    """The part of `history` after the install, or all of it if there is no sign of an install."""
    if not installation.time or installation.time <= history.selection.since:
        return history
    later = selection.select(
        list(history.everything), history.selection._replace(since=installation.time), Prices(config)
    )
    return later._replace(folders=history.folders)


def _spoken_in(transcripts: Iterable[Transcript]) -> Iterator[tuple[float, float]]:
    """For each thread that holds text of zenify's: when that first came, and when the thread began."""
    for thread in (thread for transcript in transcripts for thread in transcript.threads):
        times = [thread.requests[part.places[0]].time for part in thread.parts if part.name == parts.OWN]
        times += [restart.time for restart in thread.restarts if restart.own_tokens]
        if times:
            yield min(times), min(thread.requests[0].time, *times)
