"""Cuts a record to its room. A record is entries of pieces, and one ordered list of claims on room decides the cut."""

import heapq
import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate, groupby
from typing import NamedTuple

from zenify.record import quoting, references

CUT = "[…]"
OPENING, OUTLINE, BODY, ASIDE = range(4)  # how deep in its entry a piece lies
TOGETHER_CHARS = 1_000  # so that a step has its outcome, and a list all its numbers


class Piece(NamedTuple):
    text: str
    depth: int = OPENING


class Entry:
    """One item of the record, such as a message or a step. Its pieces are made only if it comes near to being shown."""

    noun = ""  # counts it among those left out; without one it goes unmentioned
    opens_group = False
    dearness = 1.0  # what each of its characters counts for against a queue's share

    def __init__(self, make: Callable[[], list[Piece]], lead: str = "", reference: str = "") -> None:
        self.make, self.lead, self.reference = make, lead, reference
        self.claimed: set[int] = set()

    @cached_property
    def pieces(self) -> list[Piece]:
        return self.make()

    @cached_property
    def whole(self) -> str:
        return self.lead + "".join([piece.text for piece in self.pieces]).rstrip()

    def places(self, depth: int) -> list[int]:
        return [place for place, piece in enumerate(self.pieces) if piece.depth <= depth]

    def shown(self, kept: set[int]) -> str:
        """Each cut is marked, and the reference to the whole follows. What is no longer than its mark stays."""
        shown = ""
        for is_kept, run in groupby(enumerate(self.pieces), key=lambda placed: placed[0] in kept):
            words = "".join([piece.text for _, piece in run])
            mark = f"{' ' * bool(shown[-1:].strip())}{CUT}" + ("\n" if words.endswith("\n") else " ")
            words = words if is_kept else min(words, mark, key=len)
            shown += words.lstrip(" ") if shown.endswith(f"{CUT} ") else words
        return min(self.whole, self.lead + shown.rstrip() + references.mark(self.reference), key=len)


def line(words: str, noun: str = "") -> Entry:
    entry = Entry(lambda: [Piece(words)])
    entry.noun = noun
    return entry


class Claim(NamedTuple):
    """Pieces of one entry that are shown together or not at all."""

    entry: Entry
    places: list[int]

    @property
    def size(self) -> int:
        """What it adds to the record, apart from marks. It is asked before the claim is noted in its entry."""
        lead = 0 if self.entry.claimed else len(self.entry.lead) + 1
        return lead + sum([len(self.entry.pieces[place].text) for place in self.places])


def claims(entries: Iterable[Entry], depth: int = OPENING) -> Iterator[Claim]:
    """What is unclaimed of each entry, down to `depth`. An opening is one claim, unless it is long."""
    for entry in entries:
        opening = Claim(entry, [place for place in entry.places(OPENING) if place not in entry.claimed])
        if opening.places and opening.size <= TOGETHER_CHARS:
            yield opening
        for place in sorted(entry.places(depth), key=lambda place: entry.pieces[place].depth):
            if place not in entry.claimed:
                yield Claim(entry, [place])


def up_to(chars: float, wanted: Iterable[Claim]) -> Iterator[Claim]:
    for claim in wanted:
        if (chars := chars - claim.size) < 0:
            return
        yield claim


Queue = tuple[float, Iterable[Entry], int]  # a share of the room, for these entries down to this depth


def shared(queues: list[Queue], room: float = math.inf) -> Iterator[Claim]:
    """The queues' claims in turns, so that each takes room in proportion to its share, up to that share of `room`."""
    waiting = [
        (0.0, number, share, up_to(room * share, claims(entries, depth)))
        for number, (share, entries, depth) in enumerate(queues)
    ]
    while waiting:
        taken, number, share, queue = heapq.heappop(waiting)
        if claim := next(queue, None):
            heapq.heappush(waiting, (taken + claim.size * claim.entry.dearness / share, number, share, queue))
            yield claim


class Section(NamedTuple):
    heading: str
    entries: list[Entry]
    mark: Callable[[list[Entry]], str] = lambda hidden: f"  (and {len(hidden):,} more)"
    ending: str = ""


def fit(sections: list[Section], wanted: Iterable[Claim], room: int) -> list[str]:
    """The lines that show as many of the first claims as fit in `room`, which counts an end for each line."""
    made, left = [], room
    for claim in wanted:
        made.append(claim)
        left -= claim.size
        claim.entry.claimed.update(claim.places)
        if left < -room:  # a claim's size leaves out marks, so the bisection has the last word
            break
    if quoting.size(everything := lines(sections, made)) <= room:
        return everything
    counts = range(1, len(made))
    granted = bisect_right(counts, room, key=lambda count: quoting.size(lines(sections, made[:count])))
    return lines(sections, made[:granted])


def lines(sections: list[Section], granted: Iterable[Claim]) -> list[str]:
    kept: dict[Entry, set[int]] = defaultdict(set)
    for entry, places in granted:
        kept[entry].update(places)
    found: list[str] = []
    for section in sections:
        groups: list[list[Entry]] = [[]]
        for entry in section.entries:
            groups += [[]] * (entry.opens_group and entry in kept)
            groups[-1].append(entry)
        if body := [words for group in groups for words in _group_lines(group, kept, section) if words]:
            found += filter(None, [section.heading, *body, section.ending])
    return found


def _group_lines(group: list[Entry], kept: dict[Entry, set[int]], section: Section) -> Iterator[str]:
    """A group that shows more than its opener counts what it leaves out, unless that is shorter than the count."""
    is_told = any(entry in kept and not entry.opens_group for entry in group)
    hidden = [entry for entry in group if entry.noun and entry not in kept] if is_told else []
    mark = section.mark(hidden) if hidden else ""
    is_marked = any(size > len(mark) for size in accumulate(len(entry.whole) for entry in hidden))
    for entry in group:
        if entry in kept:
            yield entry.shown(kept[entry])
        elif hidden and entry.noun and (entry is hidden[0] or not is_marked):
            yield mark if is_marked else entry.whole
