"""What only all the transcripts together can tell: who made each request, and what belongs to each session."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from zenify.history import projects
from zenify.history.loader import Packed
from zenify.history.model import Request, Thread, Transcript

HOUR_SECONDS = 3600
COUNTS = ("input", "write_5m", "write_1h", "cache_read", "output", "context", "web_searches")


class Listing(NamedTuple):
    """A transcript that holds requests."""

    number: int
    session: str
    folder: str
    opened: float
    first: float  # the times of its first and last requests
    last: float
    requests: int


class SessionFacts(Struct):
    folder: str = ""
    title: str = ""
    branch: str = ""
    last: float = 0  # a session that moved has a row for each place, and the latest describes it
    agents: set[str] = set()  # the subagents whose requests are recorded
    delegated: set[str] = set()  # the subagents that a call names


class _Claim(NamedTuple):
    """Forks, resumed sessions and relays copy requests. The thread that sorts first is taken to have made them."""

    subagent: bool
    relayed: bool
    opened: float
    last: float
    number: int
    place: int  # among its transcript's threads


def spans(times: list[float], seconds: int) -> Iterator[tuple[float, slice]]:
    """Cut sorted times at every multiple of `seconds`: each span's start, and its share of `times`."""
    place = 0
    while place < len(times):
        start = times[place] // seconds * seconds
        end = bisect_left(times, start + seconds, place)
        yield start, slice(place, end)
        place = end


_Identity = tuple[str, int]


def _identity(request: Request) -> _Identity:
    """What a request shares with its copies.

    The id is not enough, since some gateways give every reply the same one, even across sessions. The prompt's size is
    added.
    """
    return request.id, request.input + request.write_5m + request.write_1h + request.cache_read


class Catalogue:
    """The sessions and requests of all the transcripts. It keeps no transcript, so each may be unpacked anew."""

    def __init__(self, transcripts: Sequence[Transcript]) -> None:
        self.transcripts = transcripts
        self.listings: list[Listing] = []
        self.sessions: dict[str, SessionFacts] = defaultdict(SessionFacts)
        self.hours: set[float] = set()  # the start of each hour in which there was a request
        self.damaged_lines = self.uncounted_replies = 0
        self._agents: set[str] = set()  # the subagents of all sessions, since one in the background outlives /clear
        self._homes: dict[str, str] = {}
        self._copied: dict[_Identity, tuple[_Claim, Request]] = {}  # the maker, and the copy with the highest output
        self._sharing: set[int] = set()  # the transcripts that hold such requests
        self._settle(self._survey())
        self.listings.sort(key=lambda listing: (listing.opened, listing.last))

    def threads(self, listing: Listing) -> Iterator[tuple[Thread, Container[str]]]:
        """A transcript's threads, each with the ids of the requests that it only copies.

        A request that the thread made itself is given the counts of its fullest copy.
        """
        for place, thread in enumerate(self.transcripts[listing.number].threads):
            copies, requests = set(), list(thread.requests if listing.number in self._sharing else ())
            for request in requests:
                if found := self._copied.get(_identity(request)):
                    maker, fullest = found
                    if (maker.number, maker.place) != (listing.number, place):
                        copies.add(request.id)
                    elif fullest.output > request.output:
                        thread.requests = requests  # a packed list would forget the change
                        for count in COUNTS:
                            setattr(request, count, getattr(fullest, count))
            yield thread, copies

    def home(self, folder: str) -> str:
        return self._homes.get(folder) or projects.home(folder) or folder

    def unrecorded(self, listing: Listing, thread: Thread) -> list[int]:
        """The places of the requests that started a subagent of which no request is recorded.

        Old versions do not name it. Then it counts as recorded if the session has any subagent that no call names.
        """
        session = self.sessions[listing.session]
        unnamed = {""} if session.agents - session.delegated else set()
        return [place for place, agent in thread.delegations if agent not in self._agents and agent not in unnamed]

    def _survey(self) -> set[str]:
        """Return the ids of the requests that are in several threads."""
        held: list[tuple[int, list[str]]] = []
        seen: set[str] = set()
        repeated: set[str] = set()
        known = self.transcripts
        for number, transcript in enumerate(known.outlines() if isinstance(known, Packed) else known):
            self.damaged_lines += transcript.damaged_lines
            self.uncounted_replies += transcript.uncounted_replies
            if transcript.threads:
                self._list(number, transcript)
            for thread in transcript.threads:
                ids = [request.id for request in thread.requests]
                repeated |= seen.intersection(ids)
                seen.update(ids)
                held.append((number, ids))
        self._sharing = {number for number, ids in held if repeated and not repeated.isdisjoint(ids)}
        return repeated

    def _list(self, number: int, transcript: Transcript) -> None:
        session = self.sessions[transcript.session]
        first, last = math.inf, -math.inf
        for thread in transcript.threads:
            times = sorted([request.time for request in thread.requests])
            first, last = min(first, times[0]), max(last, times[-1])
            self.hours.update(start for start, _ in spans(times, HOUR_SECONDS))
            session.delegated.update([agent for _, agent in thread.delegations])
            if thread.agent:
                session.agents.add(thread.agent)
                self._agents.add(thread.agent)
            if not thread.subagent and times[-1] >= session.last:
                session.last = times[-1]
                session.folder = transcript.project or session.folder
                session.title, session.branch = transcript.title or session.title, transcript.branch or session.branch
        if transcript.home:
            self._homes[transcript.project] = transcript.home
        count = sum([len(thread.requests) for thread in transcript.threads])
        self.listings.append(
            Listing(number, transcript.session, transcript.project, transcript.opened, first, last, count)
        )

    def _settle(self, repeated: set[str]) -> None:
        for number in sorted(self._sharing):
            transcript = self.transcripts[number]
            for place, thread in enumerate(transcript.threads):
                ended = thread.requests[-1].time
                claim = _Claim(thread.subagent, thread.relayed, transcript.opened, ended, number, place)
                for request in thread.requests:
                    if request.id in repeated:
                        maker, fullest = self._copied.get(key := _identity(request)) or (claim, request)
                        self._copied[key] = min(maker, claim), max(fullest, request, key=attrgetter("output"))
