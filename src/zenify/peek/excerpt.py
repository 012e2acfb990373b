"""Rows of a file, taken region by region while their printed form fits a budget."""

import heapq
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import TypeVar

from zenify.peek.source import SourceRow

GAP = "..."
ALL = sys.maxsize

T = TypeVar("T")


class Region:
    """Rows of a file in the order that they are wanted, so that taking them can stop at any size."""

    def __init__(self, rows: Iterable[SourceRow], section: int = 0) -> None:
        """Lower sections print first."""
        self.rows, self.section = iter(rows), section
        self.wanted = next(self.rows, None)
        self.taken = self.characters = 0

    def advance(self, row: SourceRow) -> None:
        self.taken += 1
        self.characters += len(row.text) + 1
        self.wanted = next(self.rows, None)


class Excerpt:
    def __init__(self, file_bytes: int, budget: int, place: Callable[[int], str] = lambda line: "") -> None:
        """`place` names what a line is part of, for the mark of the gap above it."""
        self.file_bytes, self.place = file_bytes, place
        self.room = budget - len(f"{GAP}\n")
        self.rows: dict[int, SourceRow] = {}
        self.sections: dict[int, int] = {}
        self.ends: set[int] = set()

    def grow(self, regions: Sequence[Region], rows: int = ALL, share: float = 1) -> None:
        """Take up to `rows` of each region with a `share` of the room left. The smallest so far grows next."""
        reserve = self.room * (1 - share)
        turns = sorted((region.characters, index) for index, region in enumerate(regions))
        while turns:
            _, index = heapq.heappop(turns)
            region = regions[index]
            if region.taken >= rows or not (row := region.wanted):
                continue
            if (cost := self._cost(row)) <= self.room - reserve:
                self.room -= cost
                self.rows[row.start] = row
                self.ends.add(row.end)
                self.sections[row.start] = min(region.section, self.sections.get(row.start, ALL))
                region.advance(row)
                heapq.heappush(turns, (region.characters, index))
            elif rows == 1 and self.rows:
                return  # otherwise a short, poor match would be shown in place of this better one

    def _cost(self, row: SourceRow) -> int:
        """What printing `row` adds. It may also close the gap above the row that follows it."""
        if row.start in self.rows:
            return 0
        cost = len(_printed(row)) + 1 + (0 if row.start in self.ends else len(self._gap(row)) + 1)
        following = None if row.end in self.ends else self.rows.get(row.end)
        return cost - (len(self._gap(following)) + 1 if following else 0)

    def _gap(self, row: SourceRow) -> str:
        return f"{GAP} {self.place(row.line)}".rstrip()

    def lines(self) -> list[str]:
        runs: list[list[SourceRow]] = []
        for row in sorted(self.rows.values()):
            if row.start not in self.ends:
                runs.append([])
            runs[-1].append(row)
        runs.sort(key=lambda run: min(self.sections[row.start] for row in run))
        lines: list[str] = []
        for run in runs:
            if lines or run[0].start:
                lines.append(self._gap(run[0]))
            lines += map(_printed, run)
        return [*lines, GAP] if runs and runs[-1][-1].end < self.file_bytes else lines


def _printed(row: SourceRow) -> str:
    return f"{row.line}\t{row.text}" if row.whole else f"line {row.line}, bytes {row.start}-{row.end}: {row.text}"


def alternate(*sequences: Iterable[T]) -> Iterator[T]:
    """One item of each in turn, until all have run out."""
    return (item for item in chain.from_iterable(zip_longest(*sequences)) if item is not None)


def from_both_ends(items: Sequence[T]) -> Iterator[T]:
    """The items from both ends in turn, since a log's latest lines matter as much as its first."""
    return islice(alternate(items, reversed(items)), len(items))


def spread(items: Sequence[T]) -> list[T]:
    """The same items, in an order whose every beginning covers the whole: both ends, the middle, the quarters."""
    order, spans = [0, len(items) - 1][: len(items)], [(0, len(items) - 1)]
    for low, high in spans:
        if (middle := (low + high) // 2) > low:
            order.append(middle)
            spans += (low, middle), (middle, high)
    return [items[index] for index in order]
