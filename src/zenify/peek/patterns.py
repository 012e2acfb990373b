"""Where a regular expression matches in a file of any size. It sees a line at a time, as grep does."""

import re
import signal
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress, count

from zenify.core.errors import ZenifyError
from zenify.peek.excerpt import from_both_ends
from zenify.peek.matches import Match, SearchHits
from zenify.peek.source import Source, last_line

STEP_SECONDS = 5  # the limit for a megabyte or a page; a sound pattern needs a hundredth of it


@contextmanager
def time_limit(pattern: re.Pattern[str]) -> Iterator[None]:
    """Stop a search that takes too long, as `(a+)+b` can on one line. Windows has no alarm, and so no limit."""
    if sys.platform == "win32":
        yield
        return

    def give_up(*_: object) -> None:
        raise ZenifyError(f"--regex {pattern.pattern} is too slow here; avoid nested repeats and a leading .*")

    before = signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, STEP_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)


def search(source: Source, pattern: re.Pattern[str], keep: int) -> SearchHits:
    """`keep` is how many matches are kept from each end of the file."""
    earliest: list[Match] = []
    latest: deque[Match] = deque(maxlen=keep)
    total = 0
    for start, first_line, block in source.blocks():
        with time_limit(pattern):
            for offset, index in _in_block(block, pattern, opens_file=not start):
                (earliest if len(earliest) < keep else latest).append(Match(start + offset, first_line + index))
                total += 1
    ranked = list(from_both_ends([*earliest, *latest]))
    return SearchHits(ranked, {pattern.pattern: total}, last_line(first_line, block))


def _in_block(block: bytes, pattern: re.Pattern[str], opens_file: bool) -> Iterator[tuple[int, int]]:
    """Each match's offset and the index of its line. Empty matches count once a line, and only if it has no other."""
    decoded = block.decode(errors="surrogateescape")
    content = decoded.removeprefix("\ufeff") if opens_file else decoded
    lines = content.removesuffix("\n").split("\n")
    bare = [line.removesuffix("\r") for line in lines] if "\r" in content else lines
    offset, passed = _bytes(decoded[: len(decoded) - len(content)]), 0
    for index in compress(count(), map(pattern.search, bare)):
        offset, passed = offset + _bytes("".join(lines[passed:index])) + index - passed, index
        within = previous = 0
        for column in [found.start() for found in pattern.finditer(bare[index]) if found[0]] or [0]:
            within, previous = within + _bytes(bare[index][previous:column]), column
            yield offset + within, index


def _bytes(decoded: str) -> int:
    return len(decoded.encode(errors="surrogateescape"))
