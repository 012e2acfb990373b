"""A file's definitions. No language is parsed: a line opens one, and it lasts while the lines below lie deeper."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

MAX_DEPTH = 40  # deeper definitions count as their parent's text
LEAD_LINES = 20  # the most lines of comments and decorators above a definition; more is a licence or a banner
_LEAD = re.compile(r"\s*(?:@|#[ \[#]|#$|//|/\*|\*[ /]|\*$|-- |template\b)")
HEADER_CHARS = 240  # a name comes before this, and patterns never see more of a line
BODY = 1_000  # the depth of a line that is inside whatever is open
IN_STRING = "\0"  # stands for a line of a long string or a fenced block

# A `routine` has locals, which are not definitions. A `value` is a minor definition; a `block` has no name.
Kind = Literal["group", "routine", "value", "block"]


class Opening(NamedTuple):
    name: str
    kind: Kind
    header: str = ""  # what an outline shows, where that is not the opening line


class Syntax(NamedTuple):
    depths: Callable[[str], Iterable[int | None]]  # None for a line that neither opens nor ends anything
    opening: Callable[[list[str], int, int], Opening | None]  # given the lines, an index and its block's last index
    # This matches a line that is at the depth of the opening line, and is still part of its block.
    continues: re.Pattern[str] = re.compile("(?!)")
    has_comments: bool = True


def indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip())].expandtabs())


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
            lead = index
            while syntax.has_comments and lead > max(index - LEAD_LINES, 0) and _LEAD.match(lines[lead - 1]):
                lead -= 1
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
