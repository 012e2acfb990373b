"""The live conversation, in the rows that the host gives a mod and takes back from it."""

from collections.abc import Iterable
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.core.host.transcript import authorship
from zenify.core.host.transcript.events import MAIN, Call, Event, Prompt, Reply, Result, tools_found

LAGGING_ROWS = 80  # the file is at most a round behind, and a round has up to 30 calls


class ToolUse(NamedTuple):
    call_id: str
    tool: str
    input: Fields
    chars: int


class Outcome(NamedTuple):
    call_id: str
    text: str
    failed: bool
    images: int
    loaded: list[str]
    record: Fields


class Row(NamedTuple):
    role: str
    text: str
    uses: list[ToolUse]
    outcomes: list[Outcome]
    handle: str  # stands for the host's own message, with its thinking, media and attachments

    @property
    def chars(self) -> int:
        return (
            len(self.text)
            + sum([use.chars for use in self.uses])
            + sum([len(outcome.text) for outcome in self.outcomes])
        )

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
    uses = [
        ToolUse(use.text("tool_use_id"), use.text("tool"), use.child("input"), len(str(use.child("input").raw)))
        for use in raw.children("toolUses")
    ]
    outcomes = list(map(_outcome, raw.children("toolResults")))
    identified = all(use.call_id and use.tool for use in uses) and all(outcome.call_id for outcome in outcomes)
    if raw.text("role") not in ("user", "assistant") or not isinstance(raw.raw.get("text"), str) or not identified:
        raise ValueError(f"the mod was given a message of an unknown shape, with {', '.join(raw.raw) or 'no keys'}")
    return Row(raw.text("role"), raw.text("text"), uses, outcomes, raw.text("handle"))


def _outcome(raw: Fields) -> Outcome:
    record = raw.child("result")
    images = sum([part.text("type") == "image" for part in [record, *raw.children("result")]]) or record.flag("isImage")
    if "result" not in raw.raw and not raw.text("text"):  # a subagent's rows have no record
        images = 1
    loaded = tools_found(record)
    return Outcome(raw.text("tool_use_id"), raw.text("text"), raw.flag("isError"), images, loaded, record)


def message(role: str, text: str, uses: Iterable[ToolUse] = (), outcomes: Iterable[Outcome] = ()) -> dict[str, object]:
    calls = [{"tool_use_id": use.call_id, "tool": use.tool, "input": use.input.raw} for use in uses]
    results = [
        {"tool_use_id": outcome.call_id, "text": outcome.text, "isError": outcome.failed} for outcome in outcomes
    ]
    return {"role": role, "text": text, "toolUses": calls, **({"toolResults": results} if results else {})}


def attached_text(api_messages: list[object], live: list[Row]) -> str:
    """What the host has added to the last results: reminders, queued prompts and notifications.

    Only the API's form of the conversation has it, as blocks of its own or at the end of a result's text.
    """
    outputs = {outcome.call_id: outcome.text.strip() for row in live for outcome in row.outcomes}
    found = []
    for api_message in map(Fields, api_messages):
        for block in api_message.children("content") or [Fields({"text": api_message.text("content")})]:
            inside = block.text("content") or "".join([part.text("text") for part in block.children("content")])
            output = outputs.get(block.text("tool_use_id"))
            found += [block.text("text"), (inside.partition(output)[2] if output else inside).strip()]
    return "\n".join(filter(None, found))


def without_rewound(live: list[Row], written: list[Event]) -> list[Event]:
    """The transcript's events, without any last turns that the user has just rewound.

    The file shows a rewind only once something has followed it, so it is compared with the live rows. A row's handle is
    the id of its entry.
    """
    handles = {row.handle for row in live}
    held = [index for index, event in enumerate(written) if event.id in handles]
    if not held or live[-1].handle != written[held[-1]].id:  # the file is behind, or handles have become something else
        return written
    later = (index for index in range(held[-1] + 1, len(written)) if _opens_turn(written[index]))
    return written[: next(later, None)]


def _opens_turn(event: Event) -> bool:
    return type(event) is Prompt and event.kind == "typed"


def unwritten(live: list[Row], written: list[Event]) -> list[Event]:
    """The events of the last rows that the transcript does not have yet."""
    calls = {event.call_id for event in written if type(event) is Call}
    results = {event.call_id for event in written if type(event) is Result}
    recent = live[-LAGGING_ROWS:]
    known = [index for index, row in enumerate(recent) if any(outcome.call_id in results for outcome in row.outcomes)]
    said = {event.text.strip() for event in written if isinstance(event, Prompt | Reply)}
    stamp = ("", "", written[-1].speaker if written else MAIN)
    found: list[Event] = []
    for index, row in enumerate(recent):
        words = authorship.users_words([row.text], "") if row.role == "user" else row.text.strip()
        if words and words not in said and not row.outcomes and index > max(known, default=-1):
            if row.role == "assistant":
                found.append(reply := Reply(stamp, f"live-{index}", None, False))
                reply.text = words
            elif index == len(recent) - 1 and not words.startswith("znf "):  # an earlier row may be a summary
                found.append(Prompt(stamp, "typed", words, len(words)))
        found += [Call(stamp, use.call_id, use.tool, use.input) for use in row.uses if use.call_id not in calls]
        new = (outcome for outcome in row.outcomes if outcome.call_id not in results)
        found += [Result(stamp, outcome.call_id, outcome.text, outcome.failed, outcome.record) for outcome in new]
    return found


Use = ToolUse  # its released name
