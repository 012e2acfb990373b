"""What is particular to logs: an entry can run over many lines, and the lines that matter are the rare ones."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, takewhile

from zenify.peek.excerpt import alternate, from_both_ends
from zenify.peek.source import Source, SourceRow, may_hold

STAMP = re.compile(r"(?!\s).{0,40}?(?:\d\d:\d\d:\d\d|\d{4}-\d\d-\d\d)|\[ *\d+\.\d+\]")  # the time that starts an entry
ENTRY_LINES = 200  # the most on either side of a line; a longer run without a time is a dump, not a traceback
LEVEL_BYTES = 300  # a line gives its level before this
FORM_WORDS = 5  # lines that agree in this many words after their level, numbers aside, are one message
MAX_FORMS = 20_000  # for each level; past this, messages do not repeat, and none is rare
EXAMINED_LINES = 500_000  # for each level, which takes about two seconds; after that, blocks are only sampled
SAMPLED_LINES = 50
THOROUGH_BYTES = 100_000_000  # this takes about a second; past it, only the levels' own names are looked for
# The worst first. A level counts in capitals, in brackets, or as the value of a field, and not as a word in a message.
LEVELS = {"FATAL": (b"fatal", b"crit", b"panic", b"emerg"), "ERROR": (b"error", b"severe")}
# Loggers that use no such word: what their lines hold, in lower case, and the form that it must have.
CODES = {
    "FATAL": {b'"level":60': rb'"level":60\b', b"ftl]": rb"[ \[]FTL\]", b"\nf": rb"^F\d{4} \d\d:\S+"},
    "ERROR": {b'"level":50': rb'"level":50\b', b"err]": rb"[ \[]ERR\]", b"\ne": rb"^E\d{4} \d\d:\S+"},
}  # pino and bunyan; Serilog; glog and Kubernetes
_WORD = re.compile(rb"(?<![\w./=:@-])[A-Za-z][A-Za-z_]*+(?![\w./@-]\w)")


def _level_pattern(level: str) -> re.Pattern[bytes]:
    word = b"(?:" + b"|".join(LEVELS[level]) + b")(?:ical|ency)?"
    field = rb"""(?:level|lvl|severity|levelname)["']?\s?[=:]\s?["']?|\[(?:\w+:)?"""
    worded = rb"\b%b\b|(?i:(?:%b)%b\b|^%b:)" % (word.upper(), field, word, word)
    return re.compile(b"|".join([worded, *CODES[level].values()]))


_PATTERNS = {level: _level_pattern(level) for level in LEVELS}


@dataclass(slots=True)
class Form:
    """One message, however often it was logged."""

    line: int  # where it first was
    offset: int
    count: int = 0


class Alerts:
    """The FATAL and ERROR lines of the blocks that it is given."""

    def __init__(self) -> None:
        self.forms: dict[str, dict[bytes, Form]] = {level: {} for level in LEVELS}
        self.counts: Counter[str] = Counter()
        self.examined: Counter[str] = Counter()

    def add(self, start: int, first_line: int, block: bytes) -> None:
        thorough = start < THOROUGH_BYTES
        folded = block.lower() if thorough else block
        for level in LEVELS:
            words = (*LEVELS[level], *CODES[level]) if thorough else (level.encode(), level.lower().encode())
            most = SAMPLED_LINES if self.examined[level] > EXAMINED_LINES else None
            offsets = sorted({offset for word in words for offset in islice(_lines_holding(folded, word), most)})
            self.examined[level] += len(offsets)
            forms, line, counted = self.forms[level], first_line, 0
            for offset in offsets:
                content = block[offset : offset + LEVEL_BYTES].partition(b"\n")[0]
                if not (found := _PATTERNS[level].search(content)):
                    continue
                self.counts[level] += 1
                key = b" ".join(_WORD.findall(content, found.end())[:FORM_WORDS])
                if key not in forms and len(forms) < MAX_FORMS:
                    line, counted = line + block.count(b"\n", counted, offset), offset
                    forms[key] = Form(line, start + offset)
                if key in forms:
                    forms[key].count += 1

    def rows(self, source: Source) -> Iterator[SourceRow]:
        """Each message's first line: the rarest first, and among equals the earliest and the latest in turn."""
        in_turn = (from_both_ends(list(forms.values())) for forms in self.forms.values())
        by_level = [sorted(forms, key=lambda form: form.count) for forms in in_turn]
        return (source.row(form.line, form.offset) for form in alternate(*by_level))

    def caption(self) -> list[str]:
        counts = [
            f"{'over ' if self.examined[level] > EXAMINED_LINES else ''}{self.counts[level]:,} {level}"
            for level in LEVELS
            if self.counts[level]
        ]
        return [f"Lines by level: {', '.join(counts)}. The rarest messages are shown, each once."] if counts else []


def _lines_holding(block: bytes, word: bytes) -> Iterator[int]:
    """The offset of each line that holds a word. A word that opens with a newline asks for a line's start."""
    if word.startswith(b"\n") and block.startswith(word[1:]):
        yield 0
    last = block.rfind(word) if may_hold(block, word) else -1  # most words are absent, and `rfind` says so sooner
    offset = 0
    while 0 <= offset <= last:
        found = block.find(word, offset)
        yield block.rfind(b"\n", 0, found + 1) + 1
        offset = block.find(b"\n", found + 1)


def is_stamped(head: str) -> bool:
    """Whether a good part of these lines start with a time. The rest may be tracebacks."""
    lines = head.split("\n")
    return sum(bool(STAMP.match(line)) for line in lines) > len(lines) / 4


def entry(source: Source, row: SourceRow, stamped: bool) -> Iterator[SourceRow]:
    """The entry that `row` is in, outwards from it. Without times, an entry is a line and the indented ones below."""

    def continues(other: SourceRow) -> bool:
        return not STAMP.match(other.text) if stamped else other.text.startswith((" ", "\t", "Traceback", "Caused by"))

    below = takewhile(continues, islice(source.lines_after(row), ENTRY_LINES))
    above: list[SourceRow] = []
    for earlier in islice(source.lines_before(row), ENTRY_LINES):
        if not continues(above[-1] if above else row) and (above or stamped or not continues(earlier)):
            break
        above.append(earlier)
    return chain([row], alternate(below, above))
