"""What the user said, verbatim and in order. When it must be cut, long texts lose their middle and "go" yields."""

from bisect import bisect_right

from zenify.core import text
from zenify.core.host.transcript.events import Prompt
from zenify.handoff import quoting, references
from zenify.handoff.work import Work

LEAST_CHARS = 240  # a shorter excerpt says too little; whole prompts go instead
PASTE_CHARS = 4_000  # past this an earlier prompt is mostly a paste, which recall serves better
SHORT_CHARS = 1_000  # up to here a prompt is all instruction
OTHERS_SHARE = 0.25  # that earlier prompts keep beside the longest running request
NOD_CHARS = 10  # "go", "yes", "continue"
GAP_CHARS = 45  # the line that stands for a run of prompts that are left out
LABELS = {"answer": "(answering) ", "queued": "(mid-turn) "}


def lines(work: Work, room: int, running_chars: int, most: int, whole_chars: int = 0) -> list[str]:
    """They take `room`, except that the running request is whole up to `running_chars`, within `most` in all.

    An earlier one is cut at PASTE_CHARS, or at `whole_chars` if that is more.
    """
    prompts = work.requests
    if not prompts:
        return []
    heading = quoting.HEADING.format("What the user said, oldest first" if work.is_main else "Your brief")
    running = next((one for one in reversed(prompts) if not _is_nod(one) and one.kind != "answer"), prompts[-1])
    whole = min(_size(running, running_chars), running_chars + len(quoting.BULLET) + 20)
    others = min(sum([_size(one, LEAST_CHARS) for one in prompts if one is not running]), int(most * OTHERS_SHARE))
    room = min(max(room, len(heading) + 1 + whole + others), most) - len(heading) - 1
    if room < whole + GAP_CHARS * min(len(prompts) - 1, 2):  # a tiny budget has room for nothing else
        return quoting.fitting([_line(running, min(running_chars, most - 20))], most)
    kept = _kept(prompts, running, room - whole)
    longest = max(PASTE_CHARS, whole_chars)
    sizes = [_size(one, longest) for one in kept]
    spare = room - whole - GAP_CHARS * len(_gaps(prompts, {running, *kept}))
    cap = bisect_right(range(longest + 20), spare, key=lambda cap: sum([min(size, cap) for size in sizes])) - 1
    shown = {one: _line(one, min(cap - _overhead(one), longest)) for one in kept}
    shown[running] = _line(running, running_chars)
    gaps = _gaps(prompts, set(shown))
    return [heading, *filter(None, (shown.get(one) or gaps.get(one) for one in prompts))]


def _kept(prompts: list[Prompt], running: Prompt, room: int) -> list[Prompt]:
    """Those that have room for an excerpt at least: the first and the last, then real requests from the newest."""
    newest_first = [one for one in reversed(prompts) if one is not running]
    last_said = {one.text: one for one in prompts}
    first = next((one for one in prompts if not _is_nod(one)), None)

    def rank(one: Prompt) -> tuple[bool, bool, bool]:
        says_little = _is_nod(one) or last_said[one.text] is not one
        return one not in (first, prompts[-1]), says_little, len(one.text) > SHORT_CHARS

    ranked = sorted(newest_first, key=rank)
    place = {one: index for index, one in enumerate(prompts)}
    shown = {-1, place[running], len(prompts)}
    room -= GAP_CHARS * len(_gaps(prompts, {running}))
    kept = []
    for one in ranked:
        neighbours = (place[one] - 1 in shown) + (place[one] + 1 in shown)
        cost = min(_size(one, LEAST_CHARS), LEAST_CHARS) + GAP_CHARS * (1 - neighbours)  # it splits or closes a gap
        if cost <= room:
            room -= cost
            kept.append(one)
            shown.add(place[one])
    return kept


def _gaps(prompts: list[Prompt], shown: set[Prompt]) -> dict[Prompt, str]:
    """The line for each run that is left out, by the first of the run."""
    runs: dict[Prompt, int] = {}
    start = None
    for one in prompts:
        start = None if one in shown else start or one
        if start:
            runs[start] = runs.get(start, 0) + 1
    return {
        one: f"({text.plural(count, 'message')} left out{references.mark(references.of(one))})"
        for one, count in runs.items()
    }


def _is_nod(prompt: Prompt) -> bool:
    return len(prompt.text.encode(errors="replace")) <= NOD_CHARS


def _overhead(prompt: Prompt) -> int:
    return len(quoting.BULLET) + len(LABELS.get(prompt.kind, "")) + 1


def _size(prompt: Prompt, characters: int) -> int:
    return len(_line(prompt, characters)) + 1


def _line(prompt: Prompt, characters: int) -> str:
    words = quoting.excerpt(prompt.text, characters, references.of(prompt))
    return quoting.BULLET + LABELS.get(prompt.kind, "") + words
