"""Quotes other people's text inside zenify's own, so that it cannot pass for our headings or the host's tags."""

import re

from zenify.core import text

HEADING = "=== {} ==="
ASKED, SAID, DID = "» ", "« ", "· "  # how a request, a message of the agent's and a step begin

_OUR_LINES = re.compile(r"^(?==== |[»«·] |znf [a-z-]+:)", re.MULTILINE)
_HOST_TAGS = re.compile(
    r"<(?=/?(?:system-reminder|task-notification|teammate-message|local-command-|command-(?:name|message|args)"
    r"|function_(?:calls|results)|persisted-output|tool_use_error))",
    re.IGNORECASE,
)


def inert(words: str) -> str:
    return _OUR_LINES.sub("> ", _HOST_TAGS.sub("‹", text.printable(words.replace("\r\n", "\n"), "\n\t")))


def one_line(words: str, characters: int) -> str:
    return _HOST_TAGS.sub("‹", text.shorten(words, characters))


def size(lines: list[str]) -> int:
    return sum(map(len, lines)) + len(lines)


def fitting(lines: list[str], room: int) -> list[str]:
    """The first of `lines`, as many as fit in `room` characters."""
    kept = []
    for line in lines:
        if (room := room - len(line) - 1) < 0:
            break
        kept.append(line)
    return kept
