"""Which of the host's own tools go behind ToolSearch. There each costs a name, and one more request when it is used."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from zenify.host import transcript
from zenify.host.transcript import recent, tail

TOOLS = ("Workflow", "ScheduleWakeup", "ReportFindings", "ListAgents")  # a quarter of an interactive first request
SESSIONS = 20
REGULAR_SHARE, REGULAR_SESSIONS = 0.2, 2
_CALL = re.compile(rb'"tool_use", ?"id": ?"[^"]*", ?"name": ?"(%b)"' % "|".join(TOOLS).encode())
SCANNED_BYTES = 2_000_000  # of each transcript's end


def rarely_used(used: Iterable[Collection[str]]) -> list[str]:
    """`used` has the tools that each of some sessions called."""
    sessions = list(used)
    counts = Counter(tool for tools in sessions for tool in set(tools))
    return [tool for tool in TOOLS if counts[tool] < max(REGULAR_SESSIONS, len(sessions) * REGULAR_SHARE)]


def for_a_new_session() -> list[str]:
    return rarely_used(map(_called_in, recent.latest_transcripts(SESSIONS)))


def as_it_began(path: str) -> list[str]:
    """A change within a conversation would break its cache."""
    in_view = tail.tools_offered(path)
    return [tool for tool in TOOLS if in_view and tool not in in_view]


def _called_in(path: str) -> list[str]:
    lines = transcript.lines_backward(path, max(transcript.size(path) - SCANNED_BYTES, 0))
    return [name.decode() for line in lines if b'"assistant"' in line for name in _CALL.findall(line)]
