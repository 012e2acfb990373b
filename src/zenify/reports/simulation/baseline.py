"""What Claude Code would have done with no zenify. Every saving is measured from this."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

from msgspec import structs

from zenify.auto import periods
from zenify.auto.budget import OVERRUN_SHARE
from zenify.auto.periods import AutoPeriod
from zenify.core import prices
from zenify.core.config import Config
from zenify.history import parts
from zenify.history.model import COMPACTION, NOTES, WARM, Request, Restart, Thread
from zenify.history.selection import CountedWork
from zenify.host import compaction
from zenify.host.limits import COMPACT_MARGIN_TOKENS
from zenify.reports.simulation import caching, folding, read_back

LEAST_LIMIT_TOKENS = 150_000  # left alone, no host compacts sooner
LIMIT_SHARE = 0.9  # a compaction under this share of a model's largest context was not at the window's end

_context = attrgetter("context")


class Ceilings:
    """Where the host compacts by itself. Transcripts do not record the window, only how large contexts got."""

    def __init__(self, threads: Iterable[Thread]) -> None:
        self.peaks, self.compacted = Counter[str](), Counter[str]()
        for thread in threads:
            largest = max(thread.requests, key=_context)
            model = prices.canonical(largest.model)
            self.peaks[model] = max(self.peaks[model], largest.context)
            for restart in thread.restarts:
                if restart.kind == COMPACTION and restart.place and not restart.manual:
                    model = prices.canonical(thread.requests[restart.place - 1].model)
                    self.compacted[model] = max(self.compacted[model], restart.before or 0)

    def of(self, thread: Thread, model: str = "") -> int:
        """For a thread as it ran, or for one like it on `model` under that model's default window."""
        largest = max(thread.requests, key=_context)
        ran, runs = prices.canonical(largest.model), prices.canonical(model or largest.model)
        window = compaction.default_window(runs, self.peaks[runs])
        if not model and largest.context > window:
            window = compaction.MAX_WINDOW_TOKENS
        is_real = runs == ran and largest.context <= window  # the host goes by an estimate, and may be a little late
        return max(window - COMPACT_MARGIN_TOKENS, largest.context if is_real else 0)

    def as_seen(self, thread: Thread) -> int:
        """A compaction near a model's largest context marks the end of the user's window, which may be smaller."""
        ran = prices.canonical(thread.requests[-1].model)
        is_seen = self.compacted[ran] >= max(LEAST_LIMIT_TOKENS, self.peaks[ran] * LIMIT_SHARE)
        return min(self.of(thread), self.compacted[ran]) if is_seen else self.of(thread)


def is_zenifys(restart: Restart, thread: Thread, auto: Sequence[AutoPeriod], config: Config) -> bool:
    """A compaction is if auto was on, and the context had just reached its budget."""
    if restart.kind != COMPACTION:
        return True
    earlier = thread.requests[: restart.place or 1]
    sizes = (_sizes(period, earlier, config) for period in auto if period.since <= restart.time < period.until)
    return not restart.manual and any((restart.before or 0) in reached for reached in sizes)


def _sizes(period: AutoPeriod, requests: list[Request], config: Config) -> range:
    """The contexts at which a period's choice makes an agent compact after these requests.

    No transcript records the mod's budget, so it is worked out again. Well below it, the host's own window acted.
    """
    if period.window:
        return range(period.window + COMPACT_MARGIN_TOKENS + 1)
    point = folding.point_of(requests, config.number("fold.budget") or period.budget, config)
    return range(point.break_from, int(point.mid_turn * OVERRUN_SHARE) + COMPACT_MARGIN_TOKENS + 1)


def unrestarted_tokens(thread: Thread, place: int, before: int = 0) -> int:
    """The context that the request at `place` would have had without the restarts just before it.

    In mid-turn the host's own figure is too low, since it counts the last round at four characters a token. The user's
    prompt would have been sent either way. A hand-off's size is in another thread, and is given as `before`.
    """
    restarts = [restart for restart in thread.restarts if restart.place == place]
    sizes = [before, *(restart.before or 0 for restart in restarts)]
    entered = parts.entering(thread, place) if thread.requests[place].after_prompt else Counter()
    if place and not restarts[0].manual:
        sizes.append(parts.with_last_round(thread, place) + entered[parts.HOST_OTHER])
    return max(sizes) + entered[parts.PROMPTS] + entered[parts.PASTED]


def renewed_places(thread: Thread) -> dict[int, str]:
    """The requests whose cache would have expired but for one of zenify's, each with the first one's purpose."""
    requests, life = thread.requests, caching.life_seconds(thread) if thread.fold_links else 0
    links = [link for link in thread.fold_links if link.purpose in (NOTES, WARM) and 0 < link.place < len(requests)]
    late = [link for link in links if requests[link.place].time - requests[link.place - 1].time > life]
    return {link.place: link.purpose for link in reversed(late)}


def without_zenify(works: Iterable[CountedWork], config: Config) -> list[CountedWork]:
    """The conversations with what auto did to them taken back. A hand-off stays, since the user chose to clear."""
    auto = periods.load()
    return [_unfolded(work, auto, config) for work in works if not work.thread.serves]


def _unfolded(work: CountedWork, auto: Sequence[AutoPeriod], config: Config) -> CountedWork:
    """What a restart dropped is carried on, nothing is read back, and a cache that was renewed expires."""
    thread, renewed = work.thread, renewed_places(work.thread)
    inside = [restart for restart in thread.restarts if 0 < restart.place < len(thread.requests)]
    ours = {restart.place for restart in inside if is_zenifys(restart, thread, auto, config)}
    if not (ours or renewed):
        return work
    rates, read_again = list(work.rates), Counter[int]()
    for start, end in pairwise(sorted({len(rates), *(restart.place for restart in inside)})):
        if start in ours:
            read = read_back.measure(thread, start, end, read_back.known_files(thread, start))
            read_again += read.tokens
            rates[start:end] = [None if place in read.requests else rates[place] for place in range(start, end)]
    requests, dropped, life = thread.requests[:1], 0, caching.life_seconds(thread)
    for place, (before, real) in enumerate(pairwise(thread.requests), 1):
        request, dropped = real, dropped - read_again[place]
        if place in ours:
            dropped += unrestarted_tokens(thread, place) - real.context
            request = structs.replace(real, after_compaction=False, skill_chars=0)
        dropped = 0 if request.after_compaction else max(dropped, 0)
        if dropped or place in ours or place in renewed:
            request = caching.lengthened(request, dropped, life)
            if real.time - before.time > life and (place in renewed or real.cache_read < before.context / 2):
                request = caching.from_cold(request, requests[0].context, life)
            else:
                request = caching.from_warm(request, requests[-1])
        requests.append(request)
    return work.with_requests(requests)._replace(rates=rates)
