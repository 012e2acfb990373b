"""How many bytes a Read's `offset` and `limit` select, in bounded time and memory. Only LF ends a line."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from io import BufferedReader  # Python 3.14 no longer starts with it loaded

BLOCK_BYTES = 65_536
COUNTED_BYTES = 128_000_000  # counting this much takes a tenth of a second; past it, the length of lines is estimated


class LineSlice:
    def __init__(self, first_line: int, start: int, size: int, exact: bool) -> None:
        self.first_line, self.start, self.size, self.exact = first_line, start, size, exact


def select(path: str, offset: int, limit: int) -> LineSlice:
    """An `offset` of 0 is line 1, and a `limit` of 0 is to the end."""
    first_line = max(offset, 1)
    with open(path, "rb") as file:
        total = os.fstat(file.fileno()).st_size
        start, start_exact = _skip(file, 0, first_line - 1, total)
        end, end_exact = _skip(file, start, limit, total) if limit else (total, True)
    return LineSlice(first_line, start, end - start, start_exact and end_exact)


def _skip(file: BufferedReader, start: int, lines: int, total: int) -> tuple[int, bool]:
    """The offset `lines` lines after `start`, and whether it was counted rather than estimated."""
    file.seek(start)
    position, passed = start, 0
    while passed < lines and (block := file.read(BLOCK_BYTES)):
        ends = block.count(b"\n")
        if passed + ends >= lines:
            return position + len(block) - len(block.split(b"\n", lines - passed)[-1]), True
        position, passed = position + len(block), passed + ends
        if position - start >= COUNTED_BYTES:
            return min(start + (position - start) * lines // passed, total) if passed else total, False
    return position, True


def lines_within(path: str, selection: LineSlice, budget_bytes: int) -> int:
    """How many of the selected lines fit the budget once the host has numbered them."""
    with open(path, "rb") as file:
        file.seek(selection.start)
        whole_lines = file.read(budget_bytes).split(b"\n")[:-1]
    for count, line in enumerate(whole_lines):
        budget_bytes -= len(f"{selection.first_line + count}\t") + len(line) + 1
        if budget_bytes < 0:
            return count
    return len(whole_lines)
