"""A text as sentences, each with a worth: the opening and the end before the middle, and people's words before logs."""

import re
from collections.abc import Callable, Iterator

from zenify.record import quoting
from zenify.record.digest.allocator import Piece

LEAST_PIECE_CHARS = 24
MOST_PIECE_CHARS = 320
LAST_PIECE_PLACE = 0.25  # the end of a text ranks as if it stood this far into `reach`
MIDDLE_STEP = 1e-4  # so that no two pieces are worth the same
LOG_WORTH = 1e-4  # below any sentence of anyone's
LOG_EDGE_LINES = 2  # the first and last lines of a trace say what went wrong
DATA_SHARE = 0.35  # of a sentence's worth, for code, figures and the ends of a trace

_SENTENCE_END = re.compile(
    r"(?<=[^\d\s][.!?])(?<!\b[ei]\.[ge]\.)(?<!\bvs\.)(?<!\b[A-Z]\.)[*)\"'”]*\s+|(?<=[。！？；])\s*"
)
_LOG_LINE = re.compile(
    r"""\s*(?: at\ \S.*(?::\d+|\(.*\))\s*$ | \S+\ @\ \S+:\d+ | \.\.\.\ \d+\ more      # JavaScript's and Java's frames
             | File\ ".*",\ line\ \d | Traceback\ \( | from\ \S+:\d+:in              # Python's and Ruby's
             | goroutine\ \d | [\w./*()-]+\((?:0x|\.\.\.|\{0x).*\)\s*$ | \#?\d+:?\s+0x\w+  # Go's, and native ones
             | [\w./@<>$-]+\.\w{1,5}:\d+(?::\d+|\ \+0x|:\ ?\S)                       # a compiler's message
             | \W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d[T\ ,]+)?\d\d?:\d\d:\d\d               # a log's time, level or tag
             | (?:\[\w+\]\s*)?\[?(?:TRACE|DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL)\b | \[[a-z][\w:.-]+\]\ \S
             | npm\ (?:ERR|WARN) | \{"[\w@]+":.*\}\s*$ )""",
    re.VERBOSE,
)
_NOT_WORDS = re.compile(r"[\d_=(){}\[\]<>|/\\;$#@~^+─│┌┐└┘├┤┬┴┼]")

Weigh = Callable[[str | None], float]  # the worth of a sentence, or of data, before its place counts


def pieces(words: str, weigh: Weigh, reach: int, budget: int) -> list[Piece]:
    """Once `reach` characters are shown, the next are worth half. Joined, the pieces are `words`, made inert."""
    if len(words) > 2 * budget:  # no more can be shown; the empty piece marks the cut
        head, tail = words[:budget], words[-budget:]
        return _ranked([*_weighed(head, weigh, budget), Piece("", 0), *_weighed(tail, weigh, budget)], reach)
    return _ranked(list(_weighed(words, weigh, budget)), reach)


def _ranked(weighed: list[Piece], reach: int) -> list[Piece]:
    """Weightier sentences come first, and among equals the first, then the last, then the rest in order."""
    last = len(weighed) - 1
    order = sorted(range(last + 1), key=lambda index: (-weighed[index].worth, index > 0, index < last, index))
    ranked, before = list(weighed), 0.0
    for index in order:
        text, worth = weighed[index]
        place = min(before, reach * LAST_PIECE_PLACE) if index == last else before
        ranked[index] = Piece(text, worth / (1 + (place / reach) ** 2 + place / reach * MIDDLE_STEP))
        before += len(text)
    return ranked


def _weighed(words: str, weigh: Weigh, budget: int) -> Iterator[Piece]:
    lines = quoting.inert(words).splitlines(keepends=True)
    logs = _log_lines(lines)
    data = logs | _fenced_lines(lines)
    most = max(min(MOST_PIECE_CHARS, budget // 8), LEAST_PIECE_CHARS)
    held = ""
    for number, line in enumerate(lines):
        is_inside_log = all(near in logs for near in range(number - LOG_EDGE_LINES, number + LOG_EDGE_LINES + 1))
        ends_run = number + 1 == len(lines) or (number + 1 in data) != (number in data)
        sentences = list(_sentences(line, most))
        for place, sentence in enumerate(sentences, 1):
            held += sentence
            if _stands_alone(held, most) or (ends_run and place == len(sentences)):
                is_data = number in data or len(_NOT_WORDS.findall(held)) > len(held) / 7
                yield Piece(held, LOG_WORTH if is_inside_log else weigh(None if is_data else held))
                held = ""


def _stands_alone(words: str, most: int) -> bool:
    """A heading, a "Done." and a sentence that ends in a colon stay with what follows them."""
    last_line = words.rstrip().rpartition("\n")[2]
    is_lead_in = last_line.rstrip("*").endswith(":") or last_line.startswith(("##", "```")) or "|--" in last_line
    return len(words) >= most or (len(words.strip().encode(errors="replace")) >= LEAST_PIECE_CHARS and not is_lead_in)


def _log_lines(lines: list[str]) -> set[int]:
    """The numbers of the lines of stack traces and logs. An indented line after one of those belongs to it."""
    found: set[int] = set()
    for number, line in enumerate(lines):
        if _LOG_LINE.match(line, 0, MOST_PIECE_CHARS) or (number - 1 in found and line.startswith(("  ", "\t"))):
            found.add(number)
    return found


def _fenced_lines(lines: list[str]) -> set[int]:
    fences = [number for number, line in enumerate(lines) if line.lstrip().startswith("```")]
    return {number for start, end in zip(fences[::2], fences[1::2], strict=False) for number in range(start, end + 1)}


def _sentences(line: str, most: int) -> Iterator[str]:
    """One that is longer than `most` is split at a space, if it has one."""
    start = 0
    for end in [*(found.end() for found in _SENTENCE_END.finditer(line)), len(line)]:
        while end - start > most:
            stop = line.rfind(" ", start + most // 2, start + most) + 1 or start + most
            yield line[start:stop]
            start = stop
        if end > start:
            yield line[start:end]
        start = end
