"""The live conversation, in the rows that the host gives a mod and takes back from it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.host.transcript import authorship
from zenify.host.transcript.events import MAIN, Call, Event, HostText, Prompt, Reply, Result, Stamp

_MEDIA_MARKS = re.compile(r"\A(?:\[(?:image|document)\](?:\n|\Z))+")


class ToolUse(NamedTuple):
    call_id: str
    tool: str
    input: Fields


class Outcome(NamedTuple):
    call_id: str
    text: str
    failed: bool
    record: Fields


class Row(NamedTuple):
    role: str
    text: str
    uses: list[ToolUse]
    outcomes: list[Outcome]
    handle: str  # stands for the host's own message, with its thinking, media and attachments

    @property
    def all_text(self) -> str:
        inputs = [str(use.input.raw) for use in self.uses]
        return "".join([self.text, *inputs, *(outcome.text for outcome in self.outcomes)])

    def as_it_was(self) -> dict[str, object]:
        """The row, to be handed back to the host unchanged.

        The host honours a handle only on an unchanged row, so only the handle is sent, and the mod puts the row in its
        place.
        """
        return {"handle": self.handle} if self.handle else message(self.role, self.text, self.uses, self.outcomes)


def rows(given: list[object]) -> list[Row]:
    """Parse the mod's messages. An unknown shape is a ValueError, since a wrong guess would lose conversation."""
    found = [_row(Fields(row)) for row in given]
    if not found:
        raise ValueError("the mod was given no messages")
    return found


def _row(raw: Fields) -> Row:
    uses = [ToolUse(use.text("tool_use_id"), use.text("tool"), use.child("input")) for use in raw.children("toolUses")]
    outcomes = [
        Outcome(got.text("tool_use_id"), got.text("text"), got.flag("isError"), got.child("result"))
        for got in raw.children("toolResults")
    ]
    identified = all(use.call_id and use.tool for use in uses) and all(outcome.call_id for outcome in outcomes)
    if raw.text("role") not in ("user", "assistant") or not isinstance(raw.raw.get("text"), str) or not identified:
        raise ValueError(f"the mod was given a message of an unknown shape, with {', '.join(raw.raw) or 'no keys'}")
    return Row(raw.text("role"), raw.text("text"), uses, outcomes, raw.text("handle"))


def message(role: str, text: str, uses: Iterable[ToolUse] = (), outcomes: Iterable[Outcome] = ()) -> dict[str, object]:
    calls = [{"tool_use_id": use.call_id, "tool": use.tool, "input": use.input.raw} for use in uses]
    results = [{"tool_use_id": got.call_id, "text": got.text, "isError": got.failed} for got in outcomes]
    return {"role": role, "text": text, "toolUses": calls, **({"toolResults": results} if results else {})}


def without_rewound(live: list[Row], written: list[Event]) -> list[Event]:
    """The transcript's events, without any last turns that the user has just rewound.

    The file shows a rewind only once something has followed it, so it is compared with the live rows. A row's handle is
    the id of its entry.
    """
    handles = {row.handle for row in live}
    held = [index for index, event in enumerate(written) if event.id in handles]
    if not held or live[-1].handle != written[held[-1]].id:  # the file is behind, or handles have become something else
        return written
    typed = (index for index, event in enumerate(written) if type(event) is Prompt and event.kind == "typed")
    return written[: next((index for index in typed if index > held[-1]), None)]


def merged(live: list[Row], written: list[Event]) -> list[Event]:
    """The transcript's events, with those of any live row that it lacks, each after the last row that it has."""
    places: dict[tuple[type, str], int] = {}
    for place, event in enumerate(written):
        if isinstance(event, Call | Result):
            places.setdefault((type(event), event.call_id), place)
        places[Event, event.id] = place
    # A compaction writes the rows that it keeps under new ids.
    said = (event for event in written if isinstance(event, Prompt | Reply) or type(event) is HostText)
    texts = {without_media(event.text.strip()) for event in said}
    stamp = ("", "", written[-1].speaker if written else MAIN)
    missing: dict[int, list[Event]] = {}
    place = -1
    for number, row in enumerate(live):
        keys = [(Call, use.call_id) for use in row.uses] + [(Result, outcome.call_id) for outcome in row.outcomes]
        known = [places[key] for key in (*keys, (Event, row.handle or " ")) if key in places]
        place = max([place, *known])
        found = _events_of(row, stamp, f"live-{number}") if not (known and len(keys) < 2) else []
        found = [event for event in found if _is_new(event, places, texts)]
        missing.setdefault(place, []).extend(found)
    last = missing.pop(place, [])  # what the file has after its last live row, such as attachments, still came first
    filled = (event for index, own in enumerate(written) for event in (own, *missing.get(index, [])))
    return [*missing.get(-1, []), *filled, *last]


def _events_of(row: Row, stamp: Stamp, key: str) -> list[Event]:
    found: list[Event] = []
    if row.role == "assistant" and row.text.strip():
        found.append(reply := Reply(stamp, key, None, False))
        reply.text = row.text.strip()
    is_said = row.role == "user" and not (row.outcomes or is_summary(row) or row.text.startswith("znf "))
    if is_said and (words := authorship.users_words([row.text], "")):
        found.append(Prompt(stamp, "typed", words, len(words)))
    found += [Call(stamp, use.call_id, use.tool, use.input) for use in row.uses]
    return found + [Result(stamp, got.call_id, got.text, got.failed, got.record) for got in row.outcomes]


def _is_new(event: Event, places: dict[tuple[type, str], int], texts: set[str]) -> bool:
    if isinstance(event, Call | Result):
        return (type(event), event.call_id) not in places
    return isinstance(event, Prompt | Reply) and event.text not in texts


def is_summary(row: Row) -> bool:
    return row.text.startswith((authorship.SUMMARY_OPENING, authorship.FOLD_OPENING))


def without_media(prompt: str) -> str:
    """A prompt's words as a row has them, without the marks that stand for its images."""
    return _MEDIA_MARKS.sub("", prompt).strip() if prompt.startswith("[") else prompt


def start_of_last_round(rows: list[Row]) -> int:
    """The place of the agent's last run of rows, or an earlier one if a result after it answers an earlier call."""
    start = next((index for index in reversed(range(len(rows))) if rows[index].role == "assistant"), 0)
    called_at = {use.call_id: index for index, row in enumerate(rows) for use in row.uses}
    while True:
        calls = [called_at.get(outcome.call_id, start) for row in rows[start:] for outcome in row.outcomes]
        earlier = min([start - 1 if start and rows[start - 1].role == "assistant" else start, *calls])
        if earlier == start:
            return start
        start = earlier
