"""Whether a file is text, and where it stops being UTF-8. A search cannot see into such a part, so the view says so."""

import codecs
import re

from zenify.peek.source import Source

SNIFFED_BYTES = 8_000
DECODED_BYTES = 100_000  # at once; for a longer text, the allocator asks the system for fresh memory each time
BINARY_SHARE = 0.05  # more control bytes than this mean binary; packed data has twice it, and text almost none
_CONTROLS = bytes(code for code in range(1, 32) if code not in b"\a\b\t\n\v\f\r\x1b")
_UNMARKED_UTF16 = re.compile(rb"(?:[^\0]\0){4}")
_UTF16_RUN = re.compile(rb"\0(?:[^\0]\0){3}")
_UTF8_LINE = re.compile(rb"\n(?<=[ -~\r]{12}\n)")  # in UTF-16, a NUL stands beside each of these characters


def is_binary(source: Source) -> bool:
    """Whether a file is binary.

    NULs alone prove nothing: a log that was truncated under its writer starts with them, and a crash leaves more.
    """
    start = source.past_nuls(0)
    head = source.read(start, start + SNIFFED_BYTES)
    if b"\0" not in head:
        return False
    rest = head.replace(b"\0", b"")
    controls = len(rest) - len(rest.translate(None, _CONTROLS))
    return not rest or controls > len(rest) * BINARY_SHARE or (start < 2 and bool(_UNMARKED_UTF16.match(head)))


def first_foreign_line(source: Source) -> int:
    """The first line with bytes that are invalid, or are UTF-16; 0 if there is none."""
    offset = _first_foreign_byte(source)
    if offset is None:
        return 0
    lines = (
        line + block.count(b"\n", 0, offset - start)
        for start, line, block in source.blocks()
        if offset < start + len(block)
    )
    return next(lines)


def _first_foreign_byte(source: Source) -> int | None:
    """The offset of the first byte that is not UTF-8. Most files have none, so this pass does not count lines."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for start in range(0, source.size, DECODED_BYTES):
        block, offsets = source.read(start, start + DECODED_BYTES), []
        if b"\0" in block and block != bytes(len(block)) and (run := _UTF16_RUN.search(block)):
            offsets.append(run.start())
        pending = len(decoder.getstate()[0])  # the start of a character that the last block cut
        try:
            if pending or not block.isascii():
                decoder.decode(block, final=start + len(block) == source.size)
        except UnicodeDecodeError as error:
            offsets.append(error.start - pending)
        if offsets:
            return start + min(offsets)
    return None


def holds_single_byte_lines(source: Source) -> bool:
    """Whether a file that is marked as UTF-16 also holds UTF-8 lines, as when another program has appended to it."""
    return any(_UTF8_LINE.search(block) for _, _, block in source.blocks())
