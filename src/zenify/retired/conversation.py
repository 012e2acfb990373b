"""`zenify.core.host.conversation`: prompts and changed files as lists of strings."""

import math
from collections.abc import Iterator

from zenify.core import fastjson
from zenify.core.fields import Fields
from zenify.core.host import tools, transcript
from zenify.core.host.transcript import authorship, plain, tail
from zenify.core.host.transcript.events import Call, Result

HOST_TEXT = tuple(authorship.OPENINGS)


def prompt_text(record: Fields) -> str:
    prompts = tail.Reading(plain.decode(fastjson.dumps(record.raw))).prompts
    return next((prompt.text for prompt in prompts if prompt.kind == "typed"), "")


def requests(path: str) -> Iterator[str]:
    return iter(_requests(tail.read(path, math.inf, whole_bytes=0)))


def latest_requests(path: str, seconds: float, after: int = 0, without_id: str = "") -> Iterator[str]:
    lines = transcript.lines_backward(path, after) if without_id else ()
    marked = (Fields.parse(line) for line in lines if without_id.encode() in line)
    left_out = {entry.text("uuid") or prompt_text(entry) for entry in marked if entry.text("promptId") == without_id}
    return reversed(_requests(tail.read(path, seconds, whole_bytes=0, after=after), left_out))


def _requests(reading: tail.Reading, left_out: set[str] | None = None) -> list[str]:
    typed = (prompt for prompt in reading.prompts if prompt.kind in ("typed", "queued"))
    return [prompt.text for prompt in typed if (prompt.id or prompt.text) not in (left_out or ())]


def changed_files(path: str, seconds: float) -> Iterator[str]:
    happened = tail.read(path, seconds).events
    failed = {event.call_id for event in happened if type(event) is Result and event.failed}
    calls = (event for event in reversed(happened) if type(event) is Call and event.call_id not in failed)
    return filter(None, (tools.changed_path(call.tool, call.input) for call in calls))
