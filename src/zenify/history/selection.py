"""The work that a report covers: each request once, within the chosen days and project, with its prices."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import compress, starmap
from typing import NamedTuple

from msgspec import structs

from zenify.core.prices import LONG_PROMPT_TOKENS, WEB_SEARCH_USD, Prices, Rates
from zenify.history import projects
from zenify.history.catalogue import Catalogue, Listing
from zenify.history.model import Request, Thread, Transcript

UNPRICED = Rates(0, 0, 0, 0, 0)
PER_MILLION = 1e-6


class Selection(NamedTuple):
    since: float = -math.inf  # seconds since the epoch
    until: float = math.inf
    project: str = ""
    session: str = ""  # a whole id


class CountedWork(NamedTuple):
    """A thread, of which a report counts the requests that have rates. The others are copies, or out of range."""

    session: str
    project: str  # for a worktree, this is its repository
    thread: Thread
    rates: list[Rates | None]  # one for each of `thread.requests`
    title: str = ""  # the session's
    branch: str = ""
    unrecorded_agents: int = 0  # subagents that its counted requests started, whose usage is in no transcript

    def counted(self) -> list[tuple[Request, Rates]]:
        return [(request, rates) for request, rates in zip(self.thread.requests, self.rates, strict=True) if rates]

    def carried_tokens(self) -> int:
        return sum([request.context for request in compress(self.thread.requests, self.rates)])

    def usd(self) -> float:
        return sum(starmap(request_usd, self.counted()))

    def with_requests(self, requests: list[Request]) -> "CountedWork":
        return self._replace(thread=structs.replace(self.thread, requests=requests))


class History(NamedTuple):
    works: list[CountedWork]
    transcripts: int  # before selection
    damaged_lines: int
    everything: Sequence[Transcript] = ()  # before selection
    selection: Selection = Selection()
    folders: Sequence[str] = ()  # where the transcripts are


def select(transcripts: list[Transcript], selection: Selection, prices: Prices) -> History:
    catalogue = Catalogue(transcripts)
    found = sorted(
        works(catalogue, listings(catalogue, selection), selection, prices), key=lambda work: work.thread.subagent
    )
    return History(found, len(transcripts), catalogue.damaged_lines, transcripts, selection)


def listings(catalogue: Catalogue, selection: Selection) -> list[Listing]:
    """The transcripts that may hold selected requests."""
    dated = [
        listing for listing in catalogue.listings if listing.last >= selection.since and listing.first < selection.until
    ]
    return [listing for listing in dated if selection.session in ("", listing.session)]


def works(catalogue: Catalogue, among: list[Listing], selection: Selection, prices: Prices) -> Iterator[CountedWork]:
    """Yield the selected threads one at a time, so that a report that keeps none needs little memory."""
    since, until = selection.since, selection.until
    is_wanted = projects.matcher(selection.project)
    for listing in among:
        session = catalogue.sessions[listing.session]
        for thread, copies in catalogue.threads(listing):
            # A subagent belongs to its session's project, wherever it ran.
            folder = (session.folder or listing.folder) if thread.subagent else listing.folder
            project = catalogue.home(folder)
            if not (is_wanted(project) or is_wanted(folder)):
                continue
            priced: list[Rates | None] = [*rates_of(thread.requests, prices)]
            if copies or listing.first < since or listing.last >= until:
                pairs = zip(thread.requests, priced, strict=True)
                priced = [
                    own if since <= request.time < until and request.id not in copies else None
                    for request, own in pairs
                ]
            if any(priced):
                unrecorded = sum([bool(priced[place]) for place in catalogue.unrecorded(listing, thread)])
                yield CountedWork(listing.session, project, thread, priced, session.title, session.branch, unrecorded)


def rates_of(requests: Sequence[Request], prices: Prices, model: str = "") -> list[Rates]:
    """The rates of each request, on `model` or else on the one that ran."""
    return [
        _rates(prices, model or request.model, request.context > LONG_PROMPT_TOKENS, request.fast, request.us_only)
        for request in requests
    ]


@cache
def _rates(prices: Prices, model: str, long_prompt: bool, fast: bool, us_only: bool) -> Rates:
    return prices.rates(model, LONG_PROMPT_TOKENS + long_prompt, fast, us_only) or UNPRICED


def request_usd(request: Request, rates: Rates) -> float:
    fees = request.web_searches * WEB_SEARCH_USD
    return prompt_usd(request, rates) + request.output * rates.output * PER_MILLION + fees


def prompt_usd(request: Request, rates: Rates) -> float:
    plain, write_5m, write_1h, read, _ = rates
    written = write_5m * request.write_5m + write_1h * request.write_1h
    return (plain * request.input + written + read * request.cache_read) * PER_MILLION
