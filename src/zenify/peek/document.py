"""A text file together with its definitions."""

import re
from bisect import bisect_right
from itertools import accumulate

from zenify.core import text
from zenify.peek import structure
from zenify.peek.code_syntax import CODE
from zenify.peek.data_syntax import HEADINGS, KEYS, SECTIONS
from zenify.peek.source import Row, Source
from zenify.peek.structure import Definition
from zenify.peek.syntax import Syntax

OUTLINED_BYTES = 20_000_000  # definitions are found in memory; a larger file is data, and is streamed
PLACE_CHARS = 60

_BY_SUFFIX = {
    **dict.fromkeys((".json", ".jsonc", ".json5", ".geojson", ".har", ".ipynb", ".yaml", ".yml"), KEYS),
    **dict.fromkeys((".toml", ".ini", ".cfg"), SECTIONS),
    **dict.fromkeys((".md", ".mdx", ".markdown", ".rst", ".txt"), HEADINGS),
}
# Logs and tables define nothing. A rotated log has a number or a date after its suffix.
_RECORDS = re.compile(r"\.(?:log|out|csv|tsv|jsonl|ndjson)(?:[.-][\d.-]+)?$")


class Document:
    def __init__(self, name: str, source: Source) -> None:
        self.source = source
        self.definitions: list[Definition] = []
        if source.size <= OUTLINED_BYTES and not _RECORDS.search(name.lower()):
            data = source.read(0, source.size)
            content = data.decode("utf-8-sig", errors="replace")
            self.definitions = structure.definitions(content, _syntax(name, content))
            self._starts = [0, *accumulate(len(line) + 1 for line in data.split(b"\n"))]

    def row(self, line: int) -> Row:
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
        name = ".".join([step.name for step in found.path if step.name][-2:]) or found.header
        return f"{text.shorten(name, PLACE_CHARS)} {found.first}-{found.last}"


def _syntax(name: str, content: str) -> Syntax:
    if name.endswith(".lock"):
        return SECTIONS if "\n[[" in content else KEYS
    return _BY_SUFFIX.get("." + name.lower().rpartition(".")[2], CODE)
