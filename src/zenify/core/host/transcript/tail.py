"""A conversation read from its end, within a time: all of the latest part, and before that what the user said."""

from __future__ import annotations

import codecs
import os
import re
import time
from collections import deque

from zenify.core import files
from zenify.core.host import transcript
from zenify.core.host.transcript import plain, rules
from zenify.core.host.transcript.events import MAIN, About, Prompt

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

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


def everything(path: str, about: About, wanted: bytes = b"") -> Iterator[Event]:
    """Every event of a file in order, or only those of the lines that hold `wanted`."""
    return rules.events(_entries(path, wanted), about, plain.size_attachment)


def _entries(path: str, wanted: bytes) -> Iterator[Entry | None]:
    with files.open_regular(path) as file:
        while line := file.readline(transcript.SCAN_BYTES):
            if wanted in line and not _NO_CONTENT.search(line, 0, HEAD_BYTES):
                yield from plain.decode(line)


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
    """The entry of the first request."""
    for line in () if after else transcript.lines_forward(path):
        if not _NO_CONTENT.search(line, 0, HEAD_BYTES) and _is_request(entries := plain.decode(line)):
            return entries
    return []
