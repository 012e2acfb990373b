"""What the user said, verbatim and in order. When it must be cut, long texts lose their middle and "go" yields."""

from zenify.core import text
from zenify.handoff import quoting, references
from zenify.handoff.work import Work

LEAST_CHARS = 260  # a shorter excerpt says too little; whole prompts go instead
REMARK_CHARS = 200  # "yes, but commit first" steers the running request, and does not replace it
MOST_REMARKS = 4
SHORT_CHARS = 1_000  # up to here a prompt is all instruction
PASTE_CHARS = 4_000  # past this an earlier prompt is mostly a paste, which recall serves better
NOD_BYTES = 10  # "go", "yes", "continue"
OTHERS_SHARE = 0.25  # that the other prompts keep beside the longest running request
GAP_CHARS = 45  # the line that stands for a run of prompts that are left out
CIRCUMSTANCE_CHARS = 70


class Entry:
    def __init__(self, words: str, circumstance: str, reference: str) -> None:
        self.words, self.reference = words, reference
        self.lead = quoting.BULLET + (
            f"({quoting.one_line(circumstance, CIRCUMSTANCE_CHARS)}) " if circumstance else ""
        )
        self.is_nod = len(words) <= NOD_BYTES and len(words.encode(errors="replace")) <= NOD_BYTES

    def line(self, characters: int) -> str:
        """With `characters` of its words."""
        return self.lead + quoting.excerpt(self.words, characters, self.reference)

    def size(self, characters: int) -> int:
        return len(self.line(characters)) + 1


def lines(work: Work, room: int, running_chars: int, most: int, whole_chars: int = 0) -> list[str]:
    """They take `room`, except that the running request is whole up to `running_chars`, within `most` in all.

    An earlier one is cut at PASTE_CHARS, or at `whole_chars` if that is more.
    """
    entries = [Entry(one.text, work.circumstances.get(one, ""), references.of(one)) for one in work.requests]
    if not entries:
        return []
    heading = quoting.HEADING.format("What the user said, oldest first" if work.is_main else "Your brief")
    running = _running(entries)
    whole = running.size(running_chars)
    others = min(sum([one.size(LEAST_CHARS) for one in entries if one is not running]), int(most * OTHERS_SHARE))
    room = min(max(room, len(heading) + 1 + whole + others), most) - len(heading) - 1 - whole
    if room < GAP_CHARS * len(_gaps(entries, {running})):  # a tiny budget has room for nothing else
        return quoting.fitting([running.line(min(running_chars, most - len(running.lead) - 1))], most)
    kept = _kept(entries, running, room)
    gaps = _gaps(entries, {running, *kept})
    longest = max(PASTE_CHARS, whole_chars)
    sizes = [one.size(longest) - len(one.lead) - 1 for one in kept]
    room -= GAP_CHARS * len(gaps) + sum([len(one.lead) + 1 for one in kept])
    cap = quoting.fair_cap(sizes, room, longest)
    shown = gaps | {one: one.line(cap) for one in kept} | {running: running.line(running_chars)}
    return [heading, *(shown[one] for one in entries if one in shown)]


def _running(entries: list[Entry]) -> Entry:
    said = [one for one in reversed(entries) if not one.is_nod][: MOST_REMARKS + 1] or entries[-1:]
    return next((one for one in said if len(one.words) > REMARK_CHARS), said[0])


def _kept(entries: list[Entry], running: Entry, room: int) -> list[Entry]:
    """Those that have room for an excerpt at least: the first and the last, then real requests from the newest."""
    last_said = {one.words: one for one in entries}
    first = next((one for one in entries if not one.is_nod), None)

    def rank(one: Entry) -> tuple[bool, bool, bool]:
        says_little = one.is_nod or last_said[one.words] is not one
        return one not in (first, entries[-1]), says_little, len(one.words) > SHORT_CHARS

    place = {one: index for index, one in enumerate(entries)}
    shown = {-1, place[running], len(entries)}
    room -= GAP_CHARS * len(_gaps(entries, {running}))
    kept = []
    for one in sorted((one for one in reversed(entries) if one is not running), key=rank):
        neighbours = (place[one] - 1 in shown) + (place[one] + 1 in shown)
        cost = one.size(LEAST_CHARS) + GAP_CHARS * (1 - neighbours)  # it splits a gap, or closes one
        if cost <= room:
            room -= cost
            kept.append(one)
            shown.add(place[one])
    return kept


def _gaps(entries: list[Entry], shown: set[Entry]) -> dict[Entry, str]:
    """The line for each run that is left out, by the first of the run."""
    runs: dict[Entry, int] = {}
    start = None
    for one in entries:
        start = None if one in shown else start or one
        if start:
            runs[start] = runs.get(start, 0) + 1
    return {
        one: f"({text.plural(count, 'message')} left out{references.mark(one.reference)})"
        for one, count in runs.items()
    }
