"""Quotes other people's text inside zenify's own, so that it cannot pass for our headings or the host's tags."""

import re
from bisect import bisect_right

from zenify.core import text
from zenify.record import references

HEADING = "=== {} ==="
ASKED, SAID, DID = "» ", "« ", "· "  # how a request, a message of the agent's and a step begin
HEAD_SHARE = 0.6  # the head's part of a cut text; the rest is its tail, where "and do NOT push" tends to be

_OUR_LINES = re.compile(r"^(?==== |[»«·] |znf [a-z-]+:)", re.MULTILINE)
_HOST_TAGS = re.compile(
    r"<(?=/?(?:system-reminder|task-notification|teammate-message|local-command-|command-(?:name|message|args)"
    r"|function_(?:calls|results)|persisted-output|tool_use_error))",
    re.IGNORECASE,
)


def inert(words: str) -> str:
    lines = words.replace("\r\n", "\n").split("\n")
    printable = "\n".join(["\t".join(map(text.printable, line.split("\t"))) for line in lines])
    return _OUR_LINES.sub("> ", _HOST_TAGS.sub("‹", printable))


def one_line(words: str, characters: int) -> str:
    return _HOST_TAGS.sub("‹", text.shorten(words, characters))


def excerpt(words: str, characters: int, reference: str) -> str:
    """Quote `words` in at most `characters`. If the whole does not fit, its head and its tail are kept."""
    whole = inert(words) if len(words) <= characters else ""
    if whole and len(whole) <= characters:
        return whole
    gap = f" […{len(words):,} characters in all{references.mark(reference)}…] "
    room = characters - len(gap)
    if room <= 0:
        return gap.strip()[: max(characters, 0)]
    head = int(room * HEAD_SHARE)
    return inert(words[:head])[:head] + gap + inert(words[head - room :])[head - room :].lstrip("\n")


def fair_cap(sizes: list[int], room: int, most: int) -> int:
    """The largest cap on a text's length, up to `most`, at which all the texts fit in `room`. Short ones stay whole."""
    return bisect_right(range(most + 1), room, key=lambda cap: sum([min(size, cap) for size in sizes])) - 1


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
