"""Where the bytes of the load set are: the rules that could wait for their paths, and the sections of the rest."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify.host.instructions import InstructionDocument, front_matter, markdown
from zenify.host.instructions.load_set import Loaded
from zenify.host.settings.setup import MANAGED


class InstructionPart(NamedTuple):
    path: Path
    heading: str  # empty for a whole file, and for the text before its first heading
    line: int  # in the file, from 1
    bytes: int
    chars: int


def origins(files: list[Loaded]) -> list[tuple[Loaded, Loaded]]:
    """Each file, with the one that the host found by itself and whose imports led to it."""
    first: dict[Path | None, Loaded] = {}
    for file in files:  # an importer comes before its imports
        first[file.path] = first.get(file.importer, file)
    return [(file, first[file.path]) for file in files]


def scopable_rules(files: list[Loaded]) -> list[InstructionPart]:
    """The rules that `paths:` could keep from always loading, largest first.

    What a rule imports would still load, so it does not count. Managed rules are left out, since a user cannot edit
    them.
    """
    rules = (file for file in files if file.reason == "rule" and file.scope != MANAGED)
    return _largest_first(_part(file.path, "", 1, file.document.text) for file in rules)


def heaviest_sections(files: list[Loaded]) -> list[InstructionPart]:
    """The sections of each CLAUDE.md or AGENTS.md and of what it imports, largest first."""
    own = (file for file, origin in origins(files) if origin.reason == "instructions" and origin.scope != MANAGED)
    return _largest_first(part for file in own for part in sections(file.path, file.document))


def sections(path: Path, document: InstructionDocument) -> list[InstructionPart]:
    """A file's sections, largest first.

    The file is split at its highest level of heading that repeats, since a lone heading is a title.
    """
    lines, found = _lines(document.text), markdown.headings(document.text)
    counts = Counter(level for _, level, _ in found)
    deepest = min((level for level in counts if counts[level] > 1), default=max(counts, default=0))
    starts = [(0, "", 1)]
    for (at, level, title), line in zip(found, _lines_in_file(document), strict=True):
        if level <= deepest:
            starts.append((at, title, line))
    pieces = zip(starts, [*(at for at, _, _ in starts[1:]), len(lines)], strict=True)
    parts = (_part(path, title, line, "".join(lines[at:end])) for (at, title, line), end in pieces)
    return _largest_first(part for part in parts if part.bytes)


def _lines_in_file(document: InstructionDocument) -> list[int]:
    """Where each heading of the text is in the file, which may also hold front matter and comments."""
    found, start = markdown.headings(document.text), document.source.rfind(document.text)
    if start < 0:  # comments were dropped from the text, so find the same headings in the source
        body = front_matter.split(document.source)[1].removeprefix("\ufeff")
        twins, start = markdown.headings(body), len(document.source) - len(body)
        found = twins if len(twins) == len(found) else found
    above = document.source.count("\n", 0, start)
    return [above + at + 1 for at, _, _ in found]


def _lines(text: str) -> list[str]:
    """Split a text into lines that keep their ends. For Markdown, only LF, CRLF and CR end a line."""
    return [line.decode() for line in text.encode().splitlines(keepends=True)]


def _part(path: Path, heading: str, line: int, text: str) -> InstructionPart:
    return InstructionPart(path, heading, line, len(text.encode()), len(text))


def _largest_first(parts: Iterator[InstructionPart]) -> list[InstructionPart]:
    return sorted(parts, key=lambda part: -part.bytes)
