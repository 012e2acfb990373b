"""A conversation read from its end, within a time: all of the latest part, and before that what the user said."""

from __future__ import annotations

import codecs
import os
import re
import time
from collections import deque
from functools import partial

from zenify.core import files
from zenify.core.host import transcript
from zenify.core.host.transcript import plain, rules
from zenify.core.host.transcript.events import MAIN, About, Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from zenify.core.host.transcript.events import Event
    from zenify.core.host.transcript.stream import Entry

WHOLE_BYTES = 8_000_000  # several windows' worth of conversation; older calls and results no longer matter
KEPT_BYTES = 24_000_000  # of all the lines that are decoded, which bounds the memory
HEAD_BYTES = 1_000  # a line says by here what it is
OPEN_RESULTS = 16  # a result is written within so many of its call

# Inside a JSON string a quote is escaped, so these match only structure.
_NO_CONTENT = re.compile(rb'"type": ?"(?:api-request|file-history|progress"|prompt_snapshot"|hook_success")')
_RESULT = re.compile(rb'"tool_use_id":|"type": ?"tool_result"')
_REPLY = re.compile(rb'"(?:role|type)": ?"assistant"')
_SAVED = re.compile(rb"<persisted-output>|has been saved to")
_TURN = re.compile(rb'"type": ?"(?:user|system)"')  # which can show that a prompt was rewound
_LASTING_CALL = re.compile(rb'"name": ?"(?:AskUserQuestion|Task(?:Create|Update|Stop)|TodoWrite|ToolSearch|Skill)"')


class Reading:
    """One file's own conversation: the main agent's, or in a subagent's file, the subagent's."""

    def __init__(self, entries: Iterable[Entry | None], complete: bool = True) -> None:
        self.about, self.complete = About(), complete
        happened = list(rules.events(entries, self.about, plain.size_attachment))
        speakers = [event.speaker for event in happened]
        self.speaker = MAIN if MAIN in speakers or not speakers else speakers[0]
        self.events = rules.standing(event for event in happened if event.speaker == self.speaker)

    @property
    def prompts(self) -> list[Prompt]:
        return [event for event in self.events if type(event) is Prompt]


def read(path: str, seconds: float, whole_bytes: int = WHOLE_BYTES, after: int = 0) -> Reading:
    """Past `seconds` of processor time it skips to the start of the file, but never before the latest request."""
    deadline = time.process_time() + seconds  # processor time, so that a busy machine gives the same answer
    found: list[list[Entry | None]] = []
    kept_bytes, requested = 0, False
    for line in _worth_decoding(transcript.lines_backward(path, after), whole_bytes):
        late = kept_bytes > KEPT_BYTES or time.process_time() > deadline
        if late and requested:
            return Reading([*_opening(path, after), *_in_order(found)], complete=False)
        if line and not (late and (_RESULT.search(line, 0, HEAD_BYTES) or _REPLY.search(line, 0, HEAD_BYTES))):
            found.append(plain.decode(line))
            kept_bytes += len(line)
            requested = requested or _is_request(found[-1])
    return Reading(_in_order(found))


def matching(path: str, about: About, wanted: Callable[[bytes], bool]) -> Iterator[Event]:
    """A whole file's events, without the replies and results on lines that are not `wanted`.

    The calls before a result come with it, to say what it is of. A result whose text is in another file is wanted.
    """
    return rules.events(_entries(path, wanted), about, plain.size_attachment)


def _entries(path: str, wanted: Callable[[bytes], bool]) -> Iterator[Entry | None]:
    calls: deque[bytes] = deque(maxlen=OPEN_RESULTS)
    with files.open_regular(path) as file:
        while line := file.readline(transcript.SCAN_BYTES):
            if _NO_CONTENT.search(line, 0, HEAD_BYTES):
                continue
            is_result = _RESULT.search(line, 0, HEAD_BYTES)
            if wanted(line) or (is_result and _SAVED.search(line, 0, HEAD_BYTES)):
                while is_result and calls:
                    yield from plain.decode(calls.popleft())
                yield from plain.decode(line)
            elif _REPLY.search(line, 0, HEAD_BYTES):
                calls += [line] if b'"tool_use"' in line else []
            elif not is_result and _TURN.search(line):
                yield from plain.decode(line)


def notices(path: str) -> Iterator[Event]:
    """The events of the few lines in which zenify's own text can be."""
    with files.open_regular(path) as file:
        for line in iter(partial(file.readline, transcript.SCAN_BYTES), b""):
            if not (_NO_CONTENT.search(line, 0, HEAD_BYTES) or _RESULT.search(line, 0, HEAD_BYTES)) and b"znf" in line:
                yield from Reading(plain.decode(line)).events


def check_readable(path: str) -> None:
    """For commands, which say why. A hook takes a file that it cannot read for an empty one."""
    with files.open_regular(path) as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise OSError(0, "It is UTF-16; save it as UTF-8", os.fspath(path))


def _worth_decoding(newest_first: Iterable[bytes], whole_bytes: int) -> Iterator[bytes]:
    """An empty line stands for each one that is not, so that the caller can watch its time."""
    results: deque[bytes] = deque(maxlen=OPEN_RESULTS)
    for line in newest_first:
        if _NO_CONTENT.search(line, 0, HEAD_BYTES):
            yield b""
        elif whole_bytes > 0:
            whole_bytes -= min(len(line), whole_bytes // 8 + 1)  # a few images must not crowd out the work
            yield line
        elif _RESULT.search(line, 0, HEAD_BYTES):
            results.append(line if len(line) < transcript.FIRST_BLOCK_BYTES else b"")
        elif not _REPLY.search(line, 0, HEAD_BYTES):
            yield line
        elif _LASTING_CALL.search(line, 0, HEAD_BYTES):
            yield from [*results, line]
            results.clear()
        else:
            yield b""


def _in_order(newest_first: list[list[Entry | None]]) -> Iterator[Entry | None]:
    return (entry for entries in reversed(newest_first) for entry in entries)


def _is_request(entries: list[Entry | None]) -> bool:
    return any(entry and entry.type in ("user", "attachment") for entry in entries) and bool(Reading(entries).prompts)


def _opening(path: str, after: int) -> list[Entry | None]:
    """Up to the first request."""
    found: list[Entry | None] = []
    for line in () if after else transcript.lines_forward(path):
        if not any(kind.search(line, 0, HEAD_BYTES) for kind in (_NO_CONTENT, _RESULT, _REPLY)):
            found += (entries := plain.decode(line))
            if _is_request(entries):
                break
    return found
