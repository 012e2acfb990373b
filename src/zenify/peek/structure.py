"""A file's definitions, by one method: a line opens one, and it lasts while the lines below lie deeper."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from zenify.peek.syntax import BODY, HEADER_CHARS, Kind, Syntax

MAX_DEPTH = 40  # deeper definitions count as their parent's text
LEAD_LINES = 20  # the most lines of comments and decorators above a definition; more is a licence or a banner
_LEAD = re.compile(r"\s*(?:@|#[ \[#]|#$|//|/\*|\*[ /]|\*$|-- |template\b)")


@dataclass(eq=False, slots=True)
class Definition:
    name: str
    kind: Kind
    header: str
    first: int
    last: int
    lead: int  # the first line of its comments and decorators
    parent: "Definition | None" = field(default=None, repr=False)
    members: list["Definition"] = field(default_factory=list, repr=False)

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    @property
    def minor(self) -> bool:
        return self.kind in ("value", "block")

    @property
    def path(self) -> list["Definition"]:
        """The definitions around this one, from the outermost down to this one itself."""
        return [*self.parent.path, self] if self.parent else [self]


def definitions(text: str, syntax: Syntax) -> list[Definition]:
    """The definitions in a text, in order. Lines count from 1."""
    lines = text.split("\n")
    found: list[Definition] = []
    around: list[Definition] = []
    for index, last in _blocks(lines, syntax.depths(text), syntax).items():
        while around and around[-1].last <= index:
            around.pop()
        parent = around[-1] if around else None
        opening = syntax.opening(lines, index, last) if len(around) < MAX_DEPTH else None
        if opening and _belongs(opening.kind, parent):
            header = opening.header or _header(lines, index, last)
            lead = _lead(lines, index) if syntax.has_comments else index
            found.append(Definition(opening.name, opening.kind, header, index + 1, last + 1, lead + 1, parent))
            around.append(found[-1])
            if parent:
                parent.members.append(found[-1])
    return found


def _blocks(lines: list[str], depths: Iterable[int | None], syntax: Syntax) -> dict[int, int]:
    """For each line that could open a block, the index of the block's last line."""
    lasts: dict[int, int] = {}
    opened: list[tuple[int, int]] = []
    previous = 0
    for index, depth in enumerate(depths):
        if depth is None:
            continue
        continues = opened and syntax.continues.match(lines[index].lstrip())
        while opened and opened[-1][0] >= depth + bool(continues):
            lasts[opened.pop()[1]] = previous
        if depth < BODY and not continues:
            opened.append((depth, index))
            lasts[index] = index
        previous = index
    return lasts | {index: previous for _, index in opened}


def _belongs(kind: Kind, parent: Definition | None) -> bool:
    """The variables of a routine and the loops of any definition are its text, not its members."""
    if parent is None or kind in ("group", "routine"):
        return True
    return parent.kind == "block" or (kind == "value" and parent.kind == "group")


def _header(lines: list[str], index: int, last: int) -> str:
    """A definition's opening line. If every item of a list opens alike, the next line is added to tell them apart."""
    header = lines[index].strip()[:HEADER_CHARS]
    if last > index and header.startswith(("{", "[[")):
        return f"{header} {lines[index + 1].strip()[:HEADER_CHARS]}"
    return header


def _lead(lines: list[str], index: int) -> int:
    lead = index
    while lead > max(index - LEAD_LINES, 0) and _LEAD.match(lines[lead - 1]):
        lead -= 1
    return lead
