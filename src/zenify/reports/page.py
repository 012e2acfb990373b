"""What a report's view is made of. A view is a list of blocks, which any screen can lay out."""

from typing import NamedTuple

ID_CHARS = 8  # enough of an id to name a session


class Grid(NamedTuple):
    headings: tuple[str, ...]  # one that starts with `>` is aligned to the right
    rows: list[tuple[str, ...]]


class NextStep(NamedTuple):
    """It closes a report. Its command is never wrapped, so that it can be pasted."""

    lead: str
    command: str
    purpose: str = ""


Block = str | Grid | NextStep  # an empty paragraph, or a table without rows, is not shown


def peaks(timeline: list[int], count: int) -> list[int]:
    """A timeline in at most `count` points, each the largest context of its stretch."""
    count = min(count, len(timeline))
    edges = [len(timeline) * step // count for step in range(count + 1)]
    return [max(timeline[edges[step] : edges[step + 1]]) for step in range(count)]
