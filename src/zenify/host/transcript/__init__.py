"""A session's transcript. No field of it is read outside this package.

`rules` turns `entries` into `events`. Hooks feed it through `tail`, and reports through `stream`. This module holds
only what a hook can afford on every call, which is to read a few lines from either end.
"""

from __future__ import annotations

import os

from zenify.core import files
from zenify.core.fields import Fields

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

SCAN_BYTES = 16_000_000  # the newest usage is usually 4 KB from the end, but was 13 MB back after ten images
FIRST_BLOCK_BYTES = 16_384
LAST_BLOCK_BYTES = 1_048_576
SYNTHETIC_MODEL = "<synthetic>"  # the host's own error messages
UNREPORTED = -1  # some gateways report no input tokens
INPUT_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def size(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def lines_forward(path: str) -> Iterator[bytes]:
    """The lines in the first SCAN_BYTES. A missing transcript has none."""
    if not os.access(path, os.R_OK) or not size(path):
        return
    with files.open_regular(path) as file:
        while line := file.readline(SCAN_BYTES - file.tell()):
            yield line


def lines_backward(path: str, after: int = 0) -> Iterator[bytes]:
    """The lines that end after the offset `after`, newest first. A line over SCAN_BYTES is cut to its start."""
    if not os.access(path, os.R_OK) or (start := size(path)) <= after:
        return
    with files.open_regular(path) as file:
        end, block, unfinished = start, FIRST_BLOCK_BYTES, b""
        while start and end > after:
            if len(unfinished) > SCAN_BYTES:
                end, unfinished = start, b""
                continue
            length = min(max(block, len(unfinished)), start)
            start, block = start - length, min(block * 4, LAST_BLOCK_BYTES)
            file.seek(start)
            lines = (file.read(length) + unfinished).split(b"\n")
            unfinished = lines.pop(0) if start else b""
            for line in reversed(lines):
                if end <= after:
                    return
                yield line
                end -= len(line) + 1


def context_tokens(usage: Fields) -> int:
    """The size of a request's prompt. Where the server made several passes, the last pass gives the size."""
    passes = [step for step in usage.children("iterations") if step.text("type") == "message"]
    return sum(map((passes[-1] if passes else usage).count, INPUT_COUNTS))


def _reply(line: bytes, of_subagent: bool = False, counted: bool = True) -> Fields | None:
    """The reply in `line`, if it is one that the API gave. A `counted` one also reports its input."""
    if b'"usage"' not in line or b'"assistant"' not in line:
        return None
    record = Fields.parse(line)
    message = record.child("message")
    real = record.text("type") == "assistant" and (of_subagent or not record.flag("isSidechain"))
    real = real and message.text("model") != SYNTHETIC_MODEL
    return message if real and (not counted or context_tokens(message.child("usage"))) else None


def workspace(path: str) -> str:
    return next(filter(None, (Fields.parse(line).text("cwd") for line in lines_forward(path))), "")


def fixed_tokens(path: str) -> int:
    """The size of a file's first request, which is about what a fresh context starts at."""
    first = next(filter(None, (_reply(line, of_subagent=True) for line in lines_forward(path))), Fields(None))
    return context_tokens(first.child("usage"))


def latest_context(path: str, after: int = 0, counted: bool = False) -> int | None:
    """The size of the newest request past the offset `after`. With `counted`, those without counts are skipped.

    It is 0 if a compaction came later, UNREPORTED if the request has no counts, and None if there is no request.
    """
    if (reply := latest_reply(path, after, counted)) is None:
        return None
    return (context_tokens(reply.child("usage")) or UNREPORTED) if reply.raw else 0


def latest_billing(path: str) -> tuple[str, bool]:
    """The newest request's model, and whether it wrote to the cache for an hour."""
    reply = latest_reply(path) or Fields(None)
    return reply.text("model"), bool(reply.child("usage").child("cache_creation").count("ephemeral_1h_input_tokens"))


def has_ended_turn(path: str) -> bool:
    return (latest_reply(path) or Fields(None)).text("stop_reason") == "end_turn"


def latest_reply(path: str, after: int = 0, counted: bool = True) -> Fields | None:
    """The newest reply past the offset `after`. It is empty if a compaction came later, and None if there is none."""
    for line in lines_backward(path, max(after, size(path) - SCAN_BYTES)):
        if message := _reply(line, counted=counted):
            return message
        if b'"compact_boundary"' in line and Fields.parse(line).text("subtype") == "compact_boundary":
            return Fields(None)
    return None
