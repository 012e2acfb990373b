"""Where the bytes of the load set are: the rules that could wait for their paths, and the sections of the rest."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from zenify.host.instructions import BLANKS, InstructionDocument, front_matter, markdown
from zenify.host.instructions.load_set import Loaded
from zenify.host.settings.setup import MANAGED

LONGEST_SHARE = 0.45  # of a file's lines; a longer section is too coarse to move as one


class InstructionPart(NamedTuple):
    path: Path
    heading: str  # empty for a whole file, and for the text before its first heading
    line: int  # in the file, from 1
    text: str
    last_line: int

    @property
    def bytes(self) -> int:
        return len(self.text.encode())


def scopable_rules(files: list[Loaded]) -> list[InstructionPart]:
    """The rules that `paths:` could keep from always loading, largest first.

    What a rule imports would still load, so it does not count. Managed rules are left out, since a user cannot edit
    them.
    """
    rules = (file for file in files if file.reason == "rule" and file.scope != MANAGED)
    return largest_first(InstructionPart(file.path, "", 1, file.document.text, file.document.lines) for file in rules)


def heaviest_sections(files: list[Loaded]) -> list[InstructionPart]:
    """The sections of each CLAUDE.md or AGENTS.md and of what it imports, largest first."""
    own = (file for file in files if file.origin == "instructions" and file.scope != MANAGED)
    return largest_first(part for file in own for part in sections(file.path, file.document))


def sections(path: Path, document: InstructionDocument) -> Iterator[InstructionPart]:
    """A file is split at its highest level of heading that leaves no section too long, or else at every heading."""
    body = front_matter.split(document.source)[1].removeprefix("\ufeff")
    above = document.source.count("\n") - body.count("\n")
    lines = body.rstrip(BLANKS).encode().splitlines(keepends=True)  # as in Markdown, only LF, CRLF and CR end a line
    found = markdown.headings(body)
    for deepest in sorted({0, *(level for _, level, _ in found)}):
        starts = [(0, ""), *((at, title) for at, level, title in found if level <= deepest), (len(lines), "")]
        if all(end - at <= len(lines) * LONGEST_SHARE for (at, _), (end, _) in pairwise(starts)):
            break
    for (at, title), (end, _) in pairwise(starts):
        written = b"".join(lines[at:end]).decode()
        if loaded := markdown.as_loaded(written)[0] if "<!--" in written else written:
            yield InstructionPart(path, title, above + at + 1, loaded, above + end)


def largest_first(parts: Iterable[InstructionPart]) -> list[InstructionPart]:
    return sorted(parts, key=lambda part: -part.bytes)
