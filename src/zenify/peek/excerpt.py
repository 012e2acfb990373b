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

    def __init__(self, rows: Iterable[SourceRow], section: int = 0, margin: Sequence[SourceRow] = ()) -> None:
        """Lower sections print first. `margin` holds the pieces beside the first row, which come with it."""
        self.rows, self.section = iter(rows), section
        self.wanted = [*islice(self.rows, 1), *margin]
        self.taken = self.characters = 0

    def advance(self) -> None:
        self.taken += 1
        self.characters += sum(len(row.text) + 1 for row in self.wanted)
        self.wanted = list(islice(self.rows, 1))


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
            if region.taken >= rows or not region.wanted:
                continue
            row, *margin = region.wanted
            if self._cost(row) + sum(len(piece.text) for piece in margin) <= self.room - reserve:
                for row in region.wanted:
                    self._take(row, region.section)
                region.advance()
                heapq.heappush(turns, (region.characters, index))
            elif rows == 1 and self.rows:
                return  # otherwise a short, poor match would be shown in place of this better one

    def _take(self, row: SourceRow, section: int) -> None:
        self.room -= self._cost(row)
        self.rows[row.start] = row
        self.ends.add(row.end)
        self.sections[row.start] = min(section, self.sections.get(row.start, ALL))

    def _cost(self, row: SourceRow) -> int:
        """What printing `row` adds. It may also close the gap above the row that follows it."""
        if row.start in self.rows:
            return 0
        cost = len(f"{row.line}\t{row.text}\n") if row.whole else len(row.text)
        cost += self._opening_cost(row, after_gap=row.start not in self.ends)
        if following := self.rows.get(row.end):
            cost -= self._opening_cost(following, after_gap=True) - self._opening_cost(following, after_gap=False)
        return cost

    def _opening_cost(self, row: SourceRow, after_gap: bool) -> int:
        starts_window = not row.whole and (after_gap or row.opens)
        label = f"{_window_label(row.line, row.start, self.file_bytes)}\n" if starts_window else ""
        return len(label) + (len(self._gap(row)) + 1 if after_gap else 0)

    def _gap(self, row: SourceRow) -> str:
        return f"{GAP} {self.place(row.line)}".rstrip()

    def lines(self) -> list[str]:
        runs = _split(sorted(self.rows.values()), lambda row: row.start not in self.ends)
        runs.sort(key=lambda run: min(self.sections[row.start] for row in run))
        lines: list[str] = []
        for run in runs:
            if lines or run[0].start:
                lines.append(self._gap(run[0]))
            lines += map(_printed, _split(run, lambda row: row.opens))
        return [*lines, GAP] if runs and runs[-1][-1].end < self.file_bytes else lines


def _split(rows: list[SourceRow], starts_group: Callable[[SourceRow], bool]) -> list[list[SourceRow]]:
    groups: list[list[SourceRow]] = []
    for row in rows:
        if not groups or starts_group(row):
            groups.append([])
        groups[-1].append(row)
    return groups


def _printed(pieces: list[SourceRow]) -> str:
    first, last = pieces[0], pieces[-1]
    label = f"{first.line}\t" if first.whole else _window_label(first.line, first.start, last.end)
    return label + "".join(piece.text for piece in pieces)


def _window_label(line: int, start: int, end: int) -> str:
    return f"line {line}, bytes {start}-{end}: "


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
