"""The work that a report covers: each request once, within the chosen days and project, with its prices."""

import math
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import compress, starmap
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from zenify.core.prices import LONG_PROMPT_TOKENS, WEB_SEARCH_USD, Prices, Rates
from zenify.history import projects
from zenify.history.catalogue import Catalogue
from zenify.history.model import Request, Thread
from zenify.host.settings.setup import CLOUD_IDS

UNPRICED = Rates(0, 0, 0, 0, 0)
PER_MILLION = 1e-6


class Selection(NamedTuple):
    since: float = -math.inf  # seconds since the epoch
    until: float = math.inf
    project: str = ""
    sessions: Collection[str] = ()  # whole ids; none for all


EVERYTHING = Selection()


class CountedWork(NamedTuple):
    """A thread, of which a report counts the requests that have rates. The others are copies, or out of range."""

    session: str
    project: str  # for a worktree, this is its repository
    thread: Thread
    rates: list[Rates | None]  # one for each of `thread.requests`
    unrecorded_agents: int  # subagents that its counted requests started, whose usage is in no transcript
    ceiling: int = sys.maxsize  # in a replay, the context at which the host compacts it by itself

    def counted(self) -> list[tuple[Request, Rates]]:
        return [(request, rates) for request, rates in zip(self.thread.requests, self.rates, strict=True) if rates]

    def counts(self, place: int) -> bool:
        return place < len(self.rates) and bool(self.rates[place])

    def carried_tokens(self) -> int:
        return sum([request.context for request in compress(self.thread.requests, self.rates)])

    def usd(self) -> float:
        return sum(starmap(request_usd, self.counted()))

    def with_requests(self, requests: list[Request]) -> "CountedWork":
        return self._replace(thread=structs.replace(self.thread, requests=requests))


@dataclass
class History:
    catalogue: Catalogue  # of everything, whatever the selection
    prices: Prices
    folders: Sequence[Path] = ()  # where the transcripts are
    files: Sequence[Path] = ()  # those that the user named
    selection: Selection = EVERYTHING

    def within(self, selection: Selection) -> "History":
        return self if selection == self.selection else replace(self, selection=selection)

    @cached_property
    def works(self) -> list[CountedWork]:
        """The selected threads, the main agents' first. Unlike `each_work`, this holds the whole history in memory."""
        self.catalogue.hold()
        return sorted(self.each_work(), key=lambda work: work.thread.subagent)

    @property
    def all_threads(self) -> list[Thread]:
        """Those of every date and project."""
        return [thread for threads in self.catalogue.hold() for thread in threads]

    def numbers(self) -> list[int]:
        """Those of the transcripts that may hold selected requests, the oldest first."""
        transcripts, (since, until, _, sessions) = self.catalogue.transcripts, self.selection
        dated = (number for number, found in enumerate(transcripts) if since <= found.last and found.first < until)
        chosen = (number for number in dated if not sessions or transcripts[number].session in sessions)
        return sorted(chosen, key=lambda number: (transcripts[number].opened, transcripts[number].last))

    def each_work(self, numbers: Sequence[int] = ()) -> Iterator[CountedWork]:
        """The selected threads of these transcripts, or of all. A report that keeps none needs little memory."""
        catalogue, (since, until, project, _) = self.catalogue, self.selection
        is_wanted = projects.matcher(project)
        for number in numbers or self.numbers():
            transcript = catalogue.transcripts[number]
            for thread, copies in catalogue.threads(number):
                session = catalogue.sessions[transcript.session]
                # A subagent belongs to its session's project, wherever it ran.
                folder = (session.folder or transcript.project) if thread.subagent else transcript.project
                if not (is_wanted(home := catalogue.home(folder)) or is_wanted(folder)):
                    continue
                priced: list[Rates | None] = [*rates_of(thread.requests, self.prices)]
                if copies or transcript.first < since or transcript.last >= until:
                    for place, request in enumerate(thread.requests):
                        if request.id in copies or not since <= request.time < until:
                            priced[place] = None
                if any(priced):
                    unrecorded = sum([bool(priced[place]) for place in catalogue.unrecorded(session, thread)])
                    yield CountedWork(transcript.session, home, thread, priced, unrecorded)


def rates_of(requests: Sequence[Request], prices: Prices, model: str = "") -> list[Rates]:
    """The rates of each request, on `model` or else on the one that ran."""
    provider = next(filter(requests[0].id.startswith, CLOUD_IDS), "")
    return [
        _rates(prices, model, sent.model, provider, sent.context > LONG_PROMPT_TOKENS, sent.fast, sent.us_only)
        for sent in requests
    ]


@cache
def _rates(prices: Prices, model: str, ran: str, provider: str, long_prompt: bool, fast: bool, us_only: bool) -> Rates:
    regional = prices.is_regional(ran, provider)
    return prices.rates(model or ran, LONG_PROMPT_TOKENS + long_prompt, fast, us_only, regional) or UNPRICED


def request_usd(request: Request, rates: Rates) -> float:
    fees = request.web_searches * WEB_SEARCH_USD
    return prompt_usd(request, rates) + request.output * rates.output * PER_MILLION + fees


def prompt_usd(request: Request, rates: Rates) -> float:
    plain, write_5m, write_1h, read, _ = rates
    written = write_5m * request.write_5m + write_1h * request.write_1h
    return (plain * request.input + written + read * request.cache_read) * PER_MILLION


def prefix_token_usd(request: Request, rates: Rates) -> float:
    """What one token at the start of this request's prompt cost."""
    return rates.cache_read * PER_MILLION if request.cache_read else prompt_usd(request, rates) / (request.context or 1)
