"""One piece of work across its restarts: a session's conversation, after those of the sessions that it continues."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import dropwhile
from typing import NamedTuple

from zenify.host import session_finder
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import tail
from zenify.host.transcript.events import MAIN, Compaction, Event, HostText, Prompt

RESUME_SKILL, HANDOFF_SKILL = "/znf-resume", "/znf-handoff"
MAX_SESSIONS = 200
# How much is read whole of this session and of the one before. The work has moved on from any earlier ones.
WHOLE_BYTES = (tail.WHOLE_BYTES, 1_000_000)
FOLD_OPENING = "znf fold:"

# Every record names its session, so the transcript that was given it says by itself what it continues.
_NAMED = re.compile(r"^(?:.{0,80}context: )?znf (?:session|fold|digest): [^\n]{0,200}?\(session ([\w.-]+)\)", re.M)
_OWN_SKILL = re.compile(r"/(?:zenify:)?(znf-[a-z]+)(?!\S)")
_CARRIERS = ("hook_additional_context", "mod", "skill")
NAMED_WITHIN_CHARS = 1_000


class Chain(NamedTuple):
    sessions: list[FoundSession]  # the newest first
    readings: list[tail.Reading]  # one for each session
    events: list[Event]  # in order, each once
    before_hole: frozenset[Event]  # requests that unread ones follow, which may have taken them back

    @property
    def complete(self) -> bool:
        return all(reading.complete for reading in self.readings)

    @property
    def has_all_calls(self) -> bool:
        return all(reading.has_all_calls for reading in self.readings)


def read(found: FoundSession, seconds: float, whole_bytes: tuple[int, ...] = ()) -> Chain:
    """Read a session and those that it continues, within `seconds` of processor time.

    Once that time is spent, each remaining session gives only its first and its latest request.
    """
    deadline = time.process_time() + seconds
    readings: list[tail.Reading] = []

    def events_of(session: FoundSession) -> list[Event]:
        whole = sum((whole_bytes or WHOLE_BYTES)[len(readings) : len(readings) + 1])
        readings.append(reading := tail.read(session.transcript, deadline - time.process_time(), whole))
        return reading.events

    walked, happened = _walk(found, events_of), list[Event]()
    for (_, until), reading in zip(walked, readings, strict=True):
        copied = {event.id for event in happened if event.id}  # a fork copies its parent's events
        happened[:0] = [event for event in reading.events if event.id not in copied and not 0 < until < event.time]
    broken = list(dropwhile(lambda reading: reading.complete, readings))
    before_hole = [prompt for older in broken[1:] for prompt in older.prompts]
    before_hole += [prompt for reading in broken[:1] for prompt in reading.prompts[:-1][:1] if prompt.kind != "brief"]
    return Chain([session for session, _ in walked], readings, happened, frozenset(before_hole))


def sessions(found: FoundSession) -> list[FoundSession]:
    """`found`, then the sessions that it continues. This is quicker than `read`, since it skips the conversation."""
    return [session for session, _ in _walk(found, lambda session: tail.notices(session.transcript))]


def _walk(found: FoundSession, read: Callable[[FoundSession], Iterable[Event]]) -> list[tuple[FoundSession, float]]:
    """Each session of the chain, the newest first, with the time at which it was left."""
    walked = [(found, 0.0)]
    while True:
        earlier, left = _continued(walked[-1][0], read(walked[-1][0]))
        if not earlier or len(walked) == MAX_SESSIONS or earlier.id in [session.id for session, _ in walked]:
            return walked
        walked.append((earlier, left))


def _continued(found: FoundSession, happened: Iterable[Event]) -> tuple[FoundSession | None, float]:
    """The session that `found` continues, and the time at which that session was left.

    Its later events do not belong to this work: a fork's parent, or a session resumed later, may have gone another way.
    """
    resumed = False
    for event in happened:
        if event.speaker != MAIN:  # a subagent continues nothing
            return None, 0
        if (named := named_in(event)) and named != found.id:
            return _beside(found, named), event.time
        resumed = resumed or (type(event) is Prompt and skill_of(event) == RESUME_SKILL)
    session = found.store.session()
    earlier = session.handed_from or (session.previous if resumed else "")
    return (_beside(found, earlier) if earlier else None), 0


def named_in(event: Event) -> str:
    """The session that it is a record of, if it is one of ours."""
    if not (isinstance(event, HostText) and event.kind in _CARRIERS):
        return ""
    named = _NAMED.search(event.text, 0, NAMED_WITHIN_CHARS)
    return named[1] if named else ""


def _beside(found: FoundSession, session_id: str) -> FoundSession:
    path = os.path.join(os.path.dirname(found.transcript), f"{session_id}.jsonl")
    return FoundSession(session_id, path, found.workspace) if os.path.isfile(path) else session_finder.of_id(session_id)


def requests(happened: list[Event]) -> Iterator[Prompt]:
    """The user's prompts, without those that only call one of zenify's own skills."""
    for event in happened:
        if type(event) is Prompt and not (skill_of(event) and " " not in event.text):
            yield event


def skill_of(prompt: Prompt) -> str:
    """The zenify skill that a prompt calls, if any, without the `zenify:` that the plugin puts in front."""
    called = _OWN_SKILL.match(prompt.text)
    return f"/{called[1]}" if called else ""


def is_fork(reading: tail.Reading) -> bool:
    """Whether the conversation starts at a compaction. A fork is given only what its parent still had in context."""
    return type(next((event for event in reading.events if not isinstance(event, HostText)), None)) is Compaction


def start_of_own(read: Chain, happened: list[Event]) -> int:
    """The place in `happened` of the first event since the last `/clear`.

    A fork's own events include its parent's, which the host may not have copied.
    """
    forks = next((index for index, reading in enumerate(read.readings) if not is_fork(reading)), len(read.readings))
    cleared = {id(event) for reading in read.readings[forks + 1 :] for event in reading.events}
    return max([place + 1 for place, event in enumerate(happened) if id(event) in cleared], default=0)


def is_fold(event: Event) -> bool:
    return type(event) is HostText and event.kind == "mod" and event.text.startswith(FOLD_OPENING)
