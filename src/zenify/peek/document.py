"""A text file together with its definitions."""

import os
import re
from bisect import bisect_left, bisect_right
from itertools import accumulate, pairwise
from typing import Literal

from zenify.core import text
from zenify.peek import diffs, logs, structure
from zenify.peek.code_syntax import CODE
from zenify.peek.data_syntax import HEADINGS, KEYS, SECTIONS
from zenify.peek.source import Source, SourceRow
from zenify.peek.structure import Definition, Syntax

OUTLINED_BYTES = 20_000_000  # definitions are found in memory; a larger file is data, and is streamed
OUTLINED_SHARE = 1 / 3  # if definitions hold less of the file's lines than this, its text is sampled too
PLACE_CHARS = 60

_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonc", ".json5", ".geojson", ".har", ".ipynb", ".yaml", ".yml"), KEYS),
    **dict.fromkeys((".toml", ".ini", ".cfg"), SECTIONS),
    **dict.fromkeys((".md", ".mdx", ".markdown", ".rst", ".txt"), HEADINGS),
}
_LOGS = (".log", ".out", ".err")
_TABLES = (".csv", ".tsv", ".jsonl", ".ndjson")
_DIFFS = (".diff", ".patch")
_UNSAID = ("", ".txt")  # with these suffixes, the content decides the kind
_ROTATED = re.compile(r"[.-]\d[\d.-]*$")


class Document:
    def __init__(self, name: str, source: Source, readable: bool = True) -> None:
        """`readable` is False if Read cannot open the file, because it came through a pipe or was packed."""
        self.source, self.readable = source, readable
        head = source.head.decode("utf-8-sig", errors="replace")
        self.suffix = os.path.splitext(_ROTATED.sub("", name.lower()))[1]
        self.stamped = logs.is_stamped(head)
        self.kind = _kind(self.suffix, head, self.stamped)
        self.definitions: list[Definition] = []
        if source.size <= OUTLINED_BYTES and self.kind in ("diff", "text"):  # logs and tables define nothing
            data = source.read(0, source.size)
            content = data.decode("utf-8-sig", errors="replace")
            syntax = diffs.DIFF if self.kind == "diff" else _syntax(self.suffix, content)
            self.definitions = structure.definitions(content, syntax)
            self._starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]

    @property
    def is_outlined(self) -> bool:
        """Whether its main definitions hold a fair share of it, and none leaves half of it unexplained."""
        if not self.definitions or self.kind == "diff":
            return bool(self.definitions)
        lines = bisect_left(self._starts, self.source.size)
        held = reached = 0
        for found in self.definitions:
            if not found.minor and found.first > reached:
                held, reached = held + found.length, found.last
        firsts = [1, *(found.first for found in self.definitions), lines]
        return held >= lines * OUTLINED_SHARE and all(below - above <= lines / 2 for above, below in pairwise(firsts))

    @property
    def reads_as_log(self) -> bool:
        """Whether to show the file as a log. A command's output counts as one, though it has no times and no name."""
        return self.kind == "log" or (self.kind == "text" and self.suffix in _UNSAID and not self.is_outlined)

    def row(self, line: int) -> SourceRow:
        """The first row of a line in or above a definition."""
        return self.source.row(line, self._starts[line - 1])

    def around(self, line: int) -> Definition | None:
        """The innermost definition that holds a line."""
        index = bisect_right(self.definitions, line, key=lambda found: found.lead)
        found = self.definitions[index - 1] if index else None
        while found and found.last < line:
            found = found.parent
        return found

    def place(self, line: int) -> str:
        """The name and range of what holds a line, unless that line is all of it."""
        found = self.around(line)
        if found and found.length == 1:
            found = found.parent
        if not found:
            return ""
        if self.kind == "diff":
            file = found if found.name else found.parent or found
            return f"{text.printable(file.name[-PLACE_CHARS:])} {file.first}-{file.last}"
        name = ".".join([step.name for step in found.path if step.name][-2:]) or found.header
        return f"{text.shorten(name, PLACE_CHARS)} {found.first}-{found.last}"


def _kind(suffix: str, head: str, stamped: bool) -> Literal["diff", "log", "table", "text"]:
    if suffix in _DIFFS or (suffix in _UNSAID and diffs.START.search(head)) or diffs.START.match(head):
        return "diff"
    if suffix in _LOGS or (suffix in _UNSAID and stamped and not head.lstrip().startswith(("{", "[{"))):
        return "log"
    return "table" if suffix in _TABLES else "text"


def _syntax(suffix: str, content: str) -> Syntax:
    if suffix == ".lock":
        return SECTIONS if "\n[[" in content else KEYS
    return KEYS if not suffix and re.match(r'(?:\[\s*)?\{\s*"', content) else _BY_SUFFIX.get(suffix, CODE)
