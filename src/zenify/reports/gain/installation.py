"""Since when zenify has been at work."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zenify.core import auto_state
from zenify.core.config import Config
from zenify.core.host import limits
from zenify.core.prices import Prices
from zenify.history import parts, selection
from zenify.history.model import Restart, Transcript
from zenify.history.selection import History
from zenify.wiring import auto, plugin, record

RECORD, TRANSCRIPTS = "record", "transcripts"


class Installation(NamedTuple):
    time: float | None = None
    source: str = ""
    auto_since: float = math.inf  # when auto was set to its present budget
    auto_budget: int = 0

    def brought_forward(self, compaction: Restart) -> bool:
        """Whether `zenify auto` made the host compact. One far above the budget was not reached by the setting."""
        within = (compaction.before or 0) <= self.auto_budget + limits.COMPACT_MARGIN_TOKENS
        return within and not compaction.manual and compaction.time >= self.auto_since


def find(transcripts: Iterable[Transcript]) -> Installation:
    """When zenify was installed.

    An uninstall removes the record of that, ours or the host's, so the first of zenify's text in the transcripts counts
    too.
    """
    recorded = min(filter(None, (record.first_time(), plugin.first_time())), default=None)
    spoke, began = min(_spoken_in(transcripts), default=(math.inf, None))
    time, source = (recorded, RECORD) if recorded and recorded <= spoke else (began, TRANSCRIPTS if began else "")
    if choice := auto.chosen():
        return Installation(time, source, auto.since(), auto_state.window_budget(auto_state.stored()) or choice.budget)
    return Installation(time, source)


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
