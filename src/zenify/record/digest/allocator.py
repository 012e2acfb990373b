"""The one allocator. An item is made of pieces, each with a worth, and the record shows every piece above one bar."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from zenify.record import references

CUT = "[…]"
LOWEST_BAR, HIGHEST_BAR = 1e-6, 1e6
HALVINGS = 34  # enough to tell apart two worths that differ in the eighth digit


class Piece(NamedTuple):
    text: str
    worth: float  # of each of its characters


Pick = Callable[[list[Piece]], list[int]]


class Part:
    """One item of the record, such as a message or a step. Its pieces are made only if it comes near to being shown.

    No piece is worth more than `worth`. `noun` counts it among those left out; without one it goes unmentioned.
    """

    def __init__(self, worth: float, make: Callable[[], list[Piece]], noun: str = "", reference: str = "") -> None:
        self.worth, self.make, self.noun, self.reference = worth, make, noun, reference
        self.ties: list[tuple[float, Pick]] = []

    def keep_with(self, worth: float, pick: Pick = lambda _: [0]) -> None:
        """Show the pieces that `pick` chooses whenever something of this worth is shown."""
        self.ties.append((worth, pick))
        self.worth = max(self.worth, worth)

    @cached_property
    def pieces(self) -> list[Piece]:
        pieces = self.make()
        for index, worth in [(index, worth) for worth, pick in self.ties if pieces for index in pick(pieces)]:
            pieces[index] = Piece(pieces[index].text, max(pieces[index].worth, worth))
        return pieces

    def shown(self, bar: float) -> str:
        """The first piece says what the item is, and the others add to it."""
        if not self.pieces or self.pieces[0].worth < bar:
            return ""
        return "".join([text for text, worth in self.pieces if worth >= bar]) + references.mark(self.reference)


class Prose(Part):
    """Someone's words after `lead`. Each cut is marked, and a text with a cut ends in its reference."""

    def __init__(self, lead: str, worth: float, make: Callable[[], list[Piece]], noun: str, reference: str) -> None:
        super().__init__(worth, make, noun, reference)
        self.lead = lead

    def shown(self, bar: float) -> str:
        kept: list[str] = []
        is_whole = after_kept = True
        for text, worth in self.pieces:
            if worth >= bar and text:
                kept.append(text if after_kept else text.lstrip())
            elif after_kept:
                kept.append(f"{CUT} ")
            after_kept = worth >= bar and bool(text)
            is_whole = is_whole and after_kept
        if kept in ([], [f"{CUT} "]):
            return ""
        return self.lead + "".join(kept).rstrip() + ("" if is_whole else references.mark(self.reference))


def line(words: str, worth: float, noun: str = "") -> Part:
    return Part(worth, lambda: [Piece(words, worth)], noun)


class Section(NamedTuple):
    heading: str
    parts: list[Part]
    gap: Callable[[list[Part]], str] = lambda _: ""  # the line for a run of parts that are left out
    ending: str = ""


def fit(sections: list[Section], room: int) -> list[str]:
    """The lines at the lowest bar that fits, counting an end for each line. With room for all, nothing is cut."""
    if (whole := _lines(sections, 0, room)) is not None:
        return whole
    fitting: list[str] = []
    low, high = LOWEST_BAR, HIGHEST_BAR
    for _ in range(HALVINGS):
        bar = (low * high) ** 0.5
        if (lines := _lines(sections, bar, room)) is None:
            low = bar
        else:
            fitting, high = lines, bar
    return fitting


def _lines(sections: list[Section], bar: float, room: int) -> list[str] | None:
    """None if they do not fit. The newest come first, so that a bar that is too low is found out early."""
    lines: list[str] = []
    for section in sections:
        newest_first: list[str] = []
        left_out: list[Part] = []
        for part in reversed(section.parts):
            if part.worth < bar or not (shown := part.shown(bar)):
                left_out.append(part)
                continue
            gap = section.gap(left_out[::-1]) if left_out else ""
            newest_first += [gap, shown]
            left_out = []
            if (room := room - len(shown) - 1 - (len(gap) + 1 if gap else 0)) < 0:
                return None
        if newest_first:
            around = [section.heading, section.gap(left_out[::-1]) if left_out else "", section.ending]
            room -= sum([len(words) + 1 for words in around if words])
            lines += filter(None, [*around[:2], *reversed(newest_first), section.ending])
    return lines if room >= 0 else None
