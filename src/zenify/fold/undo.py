"""`/znf undo`: the conversation from before the last fold, with what followed, rebuilt from the transcript."""

from zenify.core import tokens
from zenify.fold import budget
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import authorship, live, orders
from zenify.host.transcript.events import Call, Compaction, Event, HostText, Prompt, Reply, Result
from zenify.record import chain

OPENING = "znf undo: the last fold was taken back. The conversation from before it follows, without thinking or images."
READ_SECONDS = 6
SHOWN_TEXTS = ("summary", "skill", "report", "notification", "teammate", "file")  # the last is from an @file


def conversation(found: FoundSession, rows: list[live.Row]) -> list[Event] | None:
    """None if the last restart was no fold. A fold that was undone does not count, so undoing again goes further."""
    read = chain.read(found, READ_SECONDS, whole_bytes=chain.UNDO_BYTES)
    happened = live.merged(rows, live.without_rewound(rows, read.events))
    restarts: list[tuple[int, Event | None]] = []  # each one's place, and its record if it was a fold
    for place, event in enumerate(happened):
        if type(event) is Compaction:
            restarts.append((place, None))
        elif restarts and chain.is_fold(event):
            restarts[-1] = restarts[-1][0], event
        elif type(event) is HostText and event.kind == "mod" and event.text == OPENING:
            del restarts[-2:]
    if not restarts or restarts[-1][1] is None:
        return None
    start = restarts[-2][0] if restarts[1:] else chain.start_of_own(read, happened)
    later = next((place for place in range(start + 1, len(happened)) if type(happened[place]) is Compaction), start)
    return [event for place, event in enumerate(happened) if place >= start and (place < later or not _restates(event))]


def _restates(event: Event) -> bool:
    """Whether it is a record, or a row that an earlier undo wrote again."""
    return type(event) is HostText and event.kind == "mod" and not orders.given_in(event)


def size(happened: list[Event], found: FoundSession, asked: HookEvent) -> int:
    texts = [
        getattr(event, "text", "") for event in happened if isinstance(event, Call | Result | Reply) or _words(event)
    ]
    return budget.prefix_tokens(found, asked) + tokens.of_words("".join(texts), asked.model)


def answer(found: FoundSession, asked: HookEvent) -> HookReply:
    happened = conversation(found, live.rows(asked.items("messages")))
    if happened is None:
        return {"skip": "there is no fold to undo"}
    results = {event.call_id: event for event in reversed(happened) if type(event) is Result}
    messages = [live.message("user", OPENING)]
    for event in happened:
        if type(event) is Call and (result := results.pop(event.call_id, None)):
            outcome = live.Outcome(event.call_id, result.text or "(no text)", result.failed, 0, [], result.record)
            messages.append(live.message("assistant", "", [live.ToolUse(event.call_id, event.tool, event.input, 0)]))
            messages.append(live.message("user", "", outcomes=[outcome]))
        elif type(event) is Reply and event.text.strip():
            messages.append(live.message("assistant", event.text))
        elif words := _words(event):
            messages.append(live.message("user", words))
    return {"messages": list(messages), "mark": {"undoing": True}}


def _words(event: Event) -> str:
    """What was sent in the user's role. The answer to a call is in that call's result."""
    if type(event) is Prompt:
        return "" if event.kind == "answer" else event.text
    if not isinstance(event, HostText):
        return ""
    is_shown = event.kind in SHOWN_TEXTS or chain.is_fold(event)
    is_shown = is_shown or (type(event) is HostText and bool(orders.given_in(event) or authorship.is_shell(event.text)))
    return event.text if is_shown else ""
