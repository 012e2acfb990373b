"""`/znf undo`: the conversation from before the last fold, with what followed, rebuilt from the transcript."""

from zenify.core import tokens
from zenify.fold import replacing, restoring
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import Fold, MessageRow
from zenify.host.transcript import authorship, live, orders, tail
from zenify.host.transcript.events import Call, Compaction, Event, HostText, Prompt, Reply, Result
from zenify.record import chain
from zenify.record.work import Work

OPENING = f"{authorship.UNDO_OPENING} The conversation from before it follows, without thinking or images."
READ_SECONDS = 6
SHOWN_TEXTS = ("summary", "report", "notification", "teammate", "file")  # the last is from an @file


def read(agent: LiveAgent, rows: list[live.Row]) -> Work:
    return replacing.read(agent, rows, (tail.KEPT_BYTES,) * 2, READ_SECONDS)


def conversation(work: Work) -> list[Event] | None:
    """None unless this conversation's last restart was a fold. One that was undone does not count."""
    happened = work.own_events()
    restarts: list[tuple[int, bool]] = []  # each one's place, and whether it was a fold
    for place, event in enumerate(happened):
        if type(event) is Compaction:
            restarts.append((place, False))
        elif restarts and chain.is_fold(event):
            restarts[-1] = restarts[-1][0], True
        elif type(event) is HostText and event.kind == "mod" and event.text.startswith(authorship.UNDO_OPENING):
            del restarts[-2:]
    if not (restarts and restarts[-1][1]):
        return None
    start = restarts[-2][0] if restarts[1:] else -1
    later = next(place for place in range(start + 1, len(happened)) if type(happened[place]) is Compaction)
    return [event for place, event in enumerate(happened) if place > start and (place < later or not _restates(event))]


def _restates(event: Event) -> bool:
    """Whether it is a record, or a row that an earlier undo wrote again."""
    return type(event) is HostText and event.kind == "mod" and not orders.given_in(event)


def size(happened: list[Event], agent: LiveAgent) -> int:
    texts = [event.text if isinstance(event, Call | Result | Reply) else _words(event) for event in happened]
    return agent.prefix_tokens + tokens.of_words("".join(texts), agent.model)


def answer(agent: LiveAgent) -> Fold:
    """It is made as a fold is, so the host restores the same: skills, folders' rules and loaded tools."""
    rows = live.rows(agent.asked.messages)
    work = read(agent, rows)
    if (happened := conversation(work)) is None:
        return {"skip": "there is no fold to undo"}
    kept = restoring.to_keep(work, rows, agent)
    following = replacing.events_of(kept, work)
    fold = restoring.around(OPENING, work, rows, kept, agent)
    rebuilt = _rebuilt([event for event in happened if event not in following])
    opening = live.message("user", f"{OPENING}\n\n{fold['restated']}".strip())
    return fold | {"keep": [opening, *rebuilt, *fold["keep"]], "mark": {"undoing": True}}


def _rebuilt(happened: list[Event]) -> list[MessageRow]:
    results = {event.call_id: event for event in reversed(happened) if type(event) is Result}
    messages = []
    for event in happened:
        if type(event) is Call and (result := results.pop(event.call_id, None)):
            outcome = live.Outcome(event.call_id, result.text or "(no text)", result.failed, result.record)
            messages.append(live.message("assistant", "", [live.ToolUse(event.call_id, event.tool, event.input)]))
            messages.append(live.message("user", "", outcomes=[outcome]))
        elif type(event) is Reply and event.text.strip():
            messages.append(live.message("assistant", event.text))
        elif words := _words(event):
            messages.append(live.message("user", words))
    return messages


def _words(event: Event) -> str:
    """What was sent in the user's role. The answer to a call is in that call's result."""
    if type(event) is Prompt:
        return "" if event.kind == "answer" else event.text
    if not isinstance(event, HostText):
        return ""
    if chain.named_in(event):  # an earlier fold's record, or the one that a `/clear` carried over
        return authorship.without_hosts_closing(event.text)
    is_shown = type(event) is HostText and bool(orders.given_in(event) or authorship.is_shell(event.text))
    return event.text if is_shown or event.kind in SHOWN_TEXTS else ""
