"""Reads a conversation from its end, within a time limit.

The latest part is read whole. Before that, tool output and most replies are skipped, and what the user said is kept,
with the message that closed each turn.
"""

from __future__ import annotations

import codecs
import os
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BufferedReader
from itertools import chain, islice
from typing import TYPE_CHECKING

from zenify.core import files
from zenify.core.fields import Fields
from zenify.host import transcript
from zenify.host.transcript import plain, prefix, rules
from zenify.host.transcript.events import MAIN, About, Event, Prompt

if TYPE_CHECKING:
    from zenify.host.transcript.entries import TranscriptEntry

    Entry = TranscriptEntry | None  # None stands for a damaged line
    Wanted = Callable[[bytes, int], bool]  # takes a line, and the number of bytes that follow it

WHOLE_BYTES = 6_000_000  # several windows' worth of conversation; older calls and results no longer matter
WHOLE_SHARE = 0.5  # the time for the part that is read whole; the rest is for what the user said earlier
LINE_BYTES = 200_000  # the most that one line counts for, so that a few images do not crowd out the work
KEPT_BYTES = 24_000_000  # the total size of the decoded lines, which bounds the memory
HEAD_BYTES = 1_000  # a line's type appears within this many bytes
SHAPE_LINES = 2_000  # the host records its tools when they change, so they are looked for this far from each end
OPEN_RESULTS = 32  # a result is written within this many results of its call

# Inside a JSON string a quote is escaped, so these match only structure.
_KIND = re.compile(
    rb'"(?:(?:type|subtype|role)": ?"(?:(api-request|file-history|(?:progress|prompt_snapshot|hook_success|last-prompt'
    rb'|mode|permission-mode|ai-title|queue-operation|stop_hook_summary|turn_duration)")|(tool_result")|(assistant"))'
    rb'|(tool_use_id":))'
)
OTHER, NO_CONTENT, RESULT, REPLY = range(4)
_SAVED = re.compile(rb"<persisted-output>|has been saved to")
_CALL_ID = re.compile(rb'"tool_use_id": ?("[^"]*")')
_TURN = re.compile(rb'"type": ?"(?:user|system)"')  # these lines can show that a prompt was rewound
_LASTING_CALL = re.compile(
    rb'"name": ?"(?:AskUserQuestion|ExitPlanMode|Task(?:Create|Update|Stop)|TodoWrite|ToolSearch|Skill)"'
)
_BESIDE_RESULT = (b'"holdsPersonsWords"', b"the user said:", b'},{"type":"text"')  # where the user's words can be


class Reading:
    """One file's own conversation: the main agent's, or in a subagent's file, the subagent's."""

    def __init__(self, entries: Iterable[Entry], complete: bool = True, has_all_calls: bool = True) -> None:
        self.about, self.complete, self.has_all_calls = About(), complete, has_all_calls
        happened = rules.Speakers(self.about, plain.size_attachment).events(entries)
        speakers = [event.speaker for event in happened]
        self.speaker = MAIN if MAIN in speakers or not speakers else speakers[0]
        self.events = rules.without_rewound(event for event in happened if event.speaker == self.speaker)

    @property
    def prompts(self) -> list[Prompt]:
        return [event for event in self.events if type(event) is Prompt]


def read(path: str, seconds: float, whole_bytes: int = WHOLE_BYTES, after: int = 0) -> Reading:
    """Read a transcript from its end.

    After `seconds` of processor time it skips to the file's first request, but not until it has found the latest one.
    """
    deadline = time.process_time() + seconds  # processor time, so that a busy machine gives the same answer
    found: list[list[Entry]] = []
    kept_bytes, requested, has_all_calls = 0, False, True
    newest_first = filter(None, transcript.lines_backward(path, after))
    whole = _whole(newest_first, whole_bytes, time.process_time() + seconds * WHOLE_SHARE)
    for line in chain(whole, _lasting(newest_first)):
        late = kept_bytes > KEPT_BYTES or time.process_time() > deadline
        if late and requested:
            return Reading([*_opening(path, after), *_in_order(found)], complete=False, has_all_calls=False)
        has_all_calls = has_all_calls and bool(line)
        if line and not (late and _kind(line)):
            found.append(plain.decode(line))
            kept_bytes += len(line)
            requested = requested or _is_request(found[-1])
    return Reading(_in_order(found), has_all_calls=has_all_calls)


def matching(path: str, about: About, wanted: Wanted) -> Iterator[Event]:
    """A whole file's events, without the replies and results on lines that are not `wanted`.

    A wanted result brings its call, which says what it is the result of. A result whose text the host moved to another
    file is always wanted.
    """
    speakers = rules.Speakers(about, plain.size_attachment)
    return (event for entry in _entries(path, wanted) for event in speakers.events([entry]))


def _entries(path: str, wanted: Wanted) -> Iterator[Entry]:
    calls: deque[bytes] = deque(maxlen=OPEN_RESULTS)
    left_bytes = transcript.size(path)
    for line in _every_line(path):
        left_bytes -= len(line)
        if (kind := _kind(line)) == NO_CONTENT:
            continue
        if wanted(line, left_bytes) or (kind == RESULT and _SAVED.search(line, 0, HEAD_BYTES)):
            if call_id := kind == RESULT and _CALL_ID.search(line):
                yield from (entry for call in calls if call_id[1] in call for entry in plain.decode(call))
            yield from plain.decode(line)
        elif kind == REPLY:
            calls.append(line)
        elif kind == OTHER and _TURN.search(line):
            yield from plain.decode(line)


def notices(path: str) -> Iterator[Event]:
    """The events of the few lines in which zenify's own text can be."""
    for line in _every_line(path) if os.path.isfile(path) else ():
        if b"znf" in line and _kind(line) == OTHER:
            yield from (event for event in Reading(plain.decode(line)).events if event.speaker == MAIN)


def first_prompt(path: str) -> str:
    return "".join([prompt.text for prompt in Reading(_opening(path, 0)).prompts])


def tools_offered(path: str) -> dict[str, int]:
    """The characters of each tool that the file's agent last had in view. It is empty if the host records none."""
    ends = (transcript.lines_backward(path), transcript.lines_forward(path))
    for line in chain(*(islice(lines, SHAPE_LINES) for lines in ends)):
        is_shape = rules.SHAPE.encode() in line[:HEAD_BYTES]
        if is_shape and (offered := Fields.parse(line).child("shape").children("tools")):  # a title's request has none
            return prefix.sent_tools(offered)
    return {}


def _every_line(path: str) -> Iterator[bytes]:
    with BufferedReader(files.open_regular(path).detach(), transcript.LAST_BLOCK_BYTES) as file:
        yield from iter(partial(file.readline, transcript.SCAN_BYTES), b"")


def check_readable(path: str) -> None:
    """Raise an OSError that says why the file cannot be read. Commands call this; a hook takes such a file as empty."""
    with files.open_regular(path) as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise OSError(0, "It is UTF-16; save it as UTF-8", os.fspath(path))


def _kind(line: bytes) -> int:
    found = _KIND.search(line, 0, HEAD_BYTES)
    return (OTHER, NO_CONTENT, RESULT, REPLY, RESULT)[found.lastindex or 0] if found else OTHER


def _whole(newest_first: Iterator[bytes], left_bytes: int, deadline: float) -> Iterator[bytes]:
    while left_bytes > 0 and time.process_time() < deadline and (line := next(newest_first, None)) is not None:
        if _kind(line) != NO_CONTENT:
            left_bytes -= min(len(line), LINE_BYTES)
            yield line


def _lasting(newest_first: Iterator[bytes]) -> Iterator[bytes]:
    """The older lines that still matter: the user's words, the reply before each, the host's text, and lasting calls.

    It yields an empty line for any other reply, so that the caller knows of it and gets a chance to check its time.
    """
    results: deque[bytes] = deque(maxlen=OPEN_RESULTS)
    ends_turn, answered = False, b""
    for line in newest_first:
        if (kind := _kind(line)) == OTHER:
            ends_turn = ends_turn or bool(_TURN.search(line, 0, HEAD_BYTES))
            yield line
        elif kind == RESULT and any(map(line.__contains__, _BESIDE_RESULT)) and (call_id := _CALL_ID.search(line)):
            ends_turn, answered = False, call_id[1]
            yield line
        elif kind == RESULT:
            ends_turn = False
            results.append(line if len(line) < transcript.FIRST_BLOCK_BYTES else b"")
        elif kind == REPLY and _LASTING_CALL.search(line, 0, HEAD_BYTES):
            yield from [*results, line]
            results.clear()
        elif kind == REPLY:
            yield line if ends_turn or (answered and answered in line) else b""
            ends_turn = False


def _in_order(newest_first: list[list[Entry]]) -> Iterator[Entry]:
    return (entry for entries in reversed(newest_first) for entry in entries)


def _is_request(entries: list[Entry]) -> bool:
    return any(entry and entry.type in ("user", "attachment") for entry in entries) and bool(Reading(entries).prompts)


def _opening(path: str, after: int) -> list[Entry]:
    """The entries from the start of the file up to its first request, without replies and results."""
    found: list[Entry] = []
    for line in () if after else transcript.lines_forward(path):
        if _kind(line) == OTHER:
            found += (entries := plain.decode(line))
            if _is_request(entries):
                break
    return found
