"""What only all the transcripts together can tell: who made each request, and what belongs to each session."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from zenify.history import projects
from zenify.history.model import Request, Thread, Transcript

COUNTS = ("input", "write_5m", "write_1h", "cache_read", "output", "context", "web_searches")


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
    number: int  # its transcript's
    place: int  # among that transcript's threads


def _identity(request: Request) -> tuple[str, int]:
    """What a request shares with its copies.

    The id is not enough, since some gateways give every reply the same one, even across sessions. The prompt's size is
    added.
    """
    return request.id, request.input + request.write_5m + request.write_1h + request.cache_read


class Catalogue:
    """It knows a transcript by its number in `transcripts`, and keeps no thread unless it is told to `hold` them."""

    def __init__(self, transcripts: list[Transcript]) -> None:
        self.transcripts = transcripts
        self.damaged_lines = sum([transcript.damaged_lines for transcript in transcripts])
        self.sessions: dict[str, SessionFacts] = defaultdict(SessionFacts)
        for transcript in transcripts:
            self._describe(transcript)
        self._agents = {agent for transcript in transcripts for agent in transcript.agents}  # one may outlive /clear
        self._homes = {found.project: found.home for found in transcripts if found.home and found.fingerprints}
        self._held: list[list[Thread]] = []
        counts = Counter(chain.from_iterable([transcript.fingerprints for transcript in transcripts]))
        repeated = {fingerprint for fingerprint, count in counts.items() if count > 1}
        self._sharing = {at for at, found in enumerate(transcripts) if not repeated.isdisjoint(found.fingerprints)}
        self._copied: dict[tuple[str, int], tuple[_Claim, Request]] = {}  # the maker, and the copy with the most output
        for number in sorted(self._sharing):
            self._claim(number, repeated)

    def hold(self) -> list[list[Thread]]:
        """Unpack every transcript once and for all, for a report that makes many passes."""
        for transcript in self.transcripts[len(self._held) :]:
            self._held.append(transcript.unpack())
            for thread in self._held[-1]:  # these strings repeat, and would take a fifth of the memory
                for request in thread.requests:
                    request.model = sys.intern(request.model)
                for result in thread.results:
                    result.tool, result.target = sys.intern(result.tool), sys.intern(result.target)
        return self._held

    def threads(self, number: int) -> Iterator[tuple[Thread, set[str]]]:
        """A transcript's threads, each with the ids of the requests that it only copies.

        A request that the thread made itself is given the counts of its fullest copy.
        """
        for place, thread in enumerate(self._held[number] if self._held else self.transcripts[number].unpack()):
            copies = set()
            for request in thread.requests if number in self._sharing else ():
                if found := self._copied.get(_identity(request)):
                    maker, fullest = found
                    if (maker.number, maker.place) != (number, place):
                        copies.add(request.id)
                    elif fullest.output > request.output:
                        for count in COUNTS:
                            setattr(request, count, getattr(fullest, count))
            yield thread, copies

    def home(self, folder: str) -> str:
        return self._homes.get(folder) or projects.home(folder) or folder

    def unrecorded(self, session: SessionFacts, thread: Thread) -> list[int]:
        """The places of the requests that started a subagent of which no request is recorded.

        Old versions do not name it. Then it counts as recorded if the session has any subagent that no call names.
        """
        unnamed = {""} if session.agents - session.delegated else set()
        return [place for place, agent in thread.delegations if agent not in self._agents and agent not in unnamed]

    def _describe(self, transcript: Transcript) -> None:
        if not transcript.fingerprints:
            return
        session = self.sessions[transcript.session]
        session.agents.update(transcript.agents)
        session.delegated.update(transcript.delegated)
        if transcript.main_ended is not None and transcript.main_ended >= session.last:
            session.last, session.folder = transcript.main_ended, transcript.project or session.folder
            session.title, session.branch = transcript.title or session.title, transcript.branch or session.branch

    def _claim(self, number: int, repeated: set[int]) -> None:
        transcript = self.transcripts[number]
        for place, thread in enumerate(transcript.unpack()):
            claim = _Claim(thread.subagent, thread.relayed, transcript.opened, thread.requests[-1].time, number, place)
            for request in thread.requests:
                if request.fingerprint in repeated:
                    maker, fullest = self._copied.get(key := _identity(request)) or (claim, request)
                    self._copied[key] = min(maker, claim), max(fullest, request, key=attrgetter("output"))
