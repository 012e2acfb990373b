"""A text file of any size, read a row at a time. Only LF ends a line, as in the host's Read."""

import re
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from zenify.core.errors import ZenifyError
from zenify.core.text import printable

BLOCK_BYTES = 1_000_000  # what a pass over the file holds at once
STEP_BYTES = 16_000  # what a search for a line's end reads at once; most end in the first
HEAD_BYTES = 8_000  # enough to tell what kind of text a file holds
WHOLE_LINE_BYTES = 2_000  # a longer line is data or minified code, and is shown in windows
LEAST_WINDOW_CHARS = 12
_NO_START = bytes([0, *range(0x80, 0xC0)])  # a window opens with neither a NUL nor the middle of a character
_NULS = re.compile("\0{8,}")


class SourceRow(NamedTuple):
    """A whole line, or a window on a long one."""

    start: int
    end: int
    line: int
    text: str
    whole: bool


class Source:
    def __init__(self, file: BinaryIO, budget: int) -> None:
        self.file = file
        self.size = file.seek(0, 2)  # a log that grows meanwhile is seen as it was now
        self.whole_line_bytes = min(WHOLE_LINE_BYTES, budget // 2)
        self.window_chars = LEAST_WINDOW_CHARS  # a view sets it, once it knows how many windows share its budget
        start = self.past_nuls(0) if self.size else 0  # a log that was truncated under its writer starts with NULs
        self.head = self.read(start, start + HEAD_BYTES)

    def read(self, start: int, end: int) -> bytes:
        self.file.seek(start)
        wanted = max(min(end, self.size) - start, 0)
        if len(data := self.file.read(wanted)) < wanted:
            raise ZenifyError("the file was cut short while it was being read; try again")
        return data

    def blocks(self) -> Iterator[tuple[int, int, bytes]]:
        """Each block with its offset and line number. Blocks end where lines do, except in very long lines."""
        start, line = 0, 1
        while block := self.read(start, start + BLOCK_BYTES):
            block = block[: block.rfind(b"\n") + 1 or None]
            yield start, line, block
            start, line = start + len(block), line + block.count(b"\n")

    def row(self, line: int, offset: int) -> SourceRow:
        """The line that holds the byte at `offset`, or a window around that byte. `line` is its number."""
        base = max(offset - self.whole_line_bytes, 0)
        near = self.read(base, offset + self.whole_line_bytes + 1)
        start = base + near.rfind(b"\n", 0, offset - base) + 1
        end = base + (near.find(b"\n", offset - base) + 1 or len(near))
        data = near[start - base : end - base]
        if not (whole := len(data) <= self.whole_line_bytes):
            offset, chars = self.past_nuls(offset), max(self.window_chars, LEAST_WINDOW_CHARS)
            before = self.read(max(start, offset - chars // 3), offset).lstrip(_NO_START)
            after, line_end, _ = self.read(offset, offset + 4 * chars).partition(b"\n")
            start, data = offset - len(before), before + _start_of(after + line_end, chars - len(before))
        words = data.decode("utf-8" if start else "utf-8-sig", errors="replace").removesuffix("\n").removesuffix("\r")
        shown = printable(_NULS.sub(lambda run: f"[{len(run[0])} NULs]", words), "\t")
        return SourceRow(start, start + len(data), line, shown, whole)

    def past_nuls(self, offset: int) -> int:
        """The first byte from `offset` on that is not a NUL, or else the last."""
        while (block := self.read(offset, offset + STEP_BYTES)) and block == bytes(len(block)):
            offset += len(block)
        return min(offset + len(block) - len(block.lstrip(b"\0")), self.size - 1)

    def lines_after(self, row: SourceRow) -> Iterator[SourceRow]:
        """The start of each later line."""
        while (start := self._line_end(row.end - 1)) < self.size:
            yield (row := self.row(row.line + 1, start))

    def lines_before(self, row: SourceRow) -> Iterator[SourceRow]:
        """The start of each earlier line, nearest first."""
        while row.line > 1:
            yield (row := self.row(row.line - 1, self.line_start(self.line_start(row.start) - 1)))

    def line_start(self, offset: int) -> int:
        for end in range(offset, 0, -STEP_BYTES):
            start = max(end - STEP_BYTES, 0)
            if length := self.read(start, end).rfind(b"\n") + 1:
                return start + length
        return 0

    def _line_end(self, offset: int) -> int:
        for start in range(offset, self.size, STEP_BYTES):
            if length := self.read(start, start + STEP_BYTES).find(b"\n") + 1:
                return start + length
        return self.size


def may_hold(block: bytes, word: bytes) -> bool:
    """Whether each of a word's bytes occurs. One byte is sought twenty times as fast as a word is."""
    return all(byte in block for byte in word)


def last_line(line: int, block: bytes) -> int:
    """The number of the last line in a block that starts in `line`."""
    return line + block.count(b"\n", 0, -1)


def _start_of(data: bytes, chars: int) -> bytes:
    """The bytes that print as at most so many characters. An escape takes up to six."""
    kept = data.decode(errors="surrogateescape")[:chars]
    return kept[: max(chars + len(kept) - len(printable(kept, "\t")), chars // 6)].encode(errors="surrogateescape")
