"""What the reports know of a transcript: counts, paths and command names, never content.

The index stores these as arrays, so a field keeps its place for ever, and a new one goes last with a default.
"""

from msgspec import Struct


class Request(Struct, array_like=True, gc=False):
    id: str
    time: float  # seconds since the epoch
    model: str
    fast: bool
    input: int
    write_5m: int
    write_1h: int
    cache_read: int
    output: int
    context: int  # the size of its prompt
    after_prompt: bool = False  # the first request of a turn that the user opened
    after_compaction: bool = False
    only_task_list: bool = False


class Result(Struct, array_like=True, gc=False):
    """A tool result. It is in the prompts of its thread's `requests[entered:left]`."""

    tool: str
    target: str  # a file's path or a command's name
    entered: int
    left: int
    chars: int
    text_bytes: int
    media_tokens: int = 0
    image_file_bytes: int = 0
    whole_pdf: bool = False
    tokens: int = 0  # text and media together


class Thread(Struct, array_like=True, gc=False):
    """One agent's conversation."""

    subagent: bool
    relayed: bool  # known only from progress entries in its parent's file
    requests: list[Request]
    results: list[Result]  # in order of entry
    unattended: bool = False
    compactions: int = 0
    summary_tokens: int | None = None  # of a compaction that no request has followed
    chars_per_token: float = 0
    calibration_gaps: int = 0
    error: float | None = None


class Transcript(Struct, array_like=True, gc=False):
    session: str
    project: str  # the folder that it started in
    opened: float  # its first timestamp: a fork's is later than that of the session it copies
    threads: list[Thread]
    damaged_lines: int
