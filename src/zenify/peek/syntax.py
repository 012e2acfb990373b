"""What a kind of text must tell us: how deep each line lies, and what it opens. No language is parsed."""

import re
from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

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
