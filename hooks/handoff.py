"""Which `/clear` gets a note, and what the note says."""

from collections.abc import Iterator
from itertools import islice

from zenify.core import policy, text
from zenify.core.host import conversation
from zenify.core.host.events import Event, Reply
from zenify.core.records import Session
from zenify.core.store import Store
from zenify.hooks import place
from zenify.hooks.place import Place

READ_SECONDS = 0.13  # of a transcript, so that the whole hook stays under 0.3 s however large it is
COUNT_SECONDS = 0.03
REQUESTS = 2
GOAL_CHARS = 300
REQUEST_CHARS = 200
LEDGER_CHARS = 500
BRANCH_CHARS = 80
FILE_LIST_END_CHARS = len(", and 200 more")
OPENING = "znf session: background from before /clear. The user's next message says what to do."


def start(event: Event, store: Store, cleared: Store) -> Iterator[Reply]:
    before = cleared.session()
    unused = not before.tool_calls and not any(conversation.requests(before.transcript))
    if unused:  # the note it was given has not been seen
        source = Store(before.handed_from) if before.handed_from else None
    else:
        source = cleared if _answers_the_question(cleared, before) else None
    found = place.find(source, REQUESTS, READ_SECONDS) if source else None
    if found:
        here = found._replace(workspace=event.text("cwd"))  # the new session may start in a worktree
        yield event.tell(note(here), _summary(here))
    with store as session:
        session.previous = (unused and before.previous) or cleared.id
        if source and found:
            origin = source.session()
            session.handed_from, session.earlier_ledger = source.id, found.ledger or found.earlier_ledger
            session.first_transcript = origin.first_transcript or origin.transcript


def _answers_the_question(store: Store, session: Session) -> bool:
    if not store.asked:
        return False
    asked = store.question()
    # The host writes late, so the prompt that was running at the question can lie past the offset.
    since = conversation.latest_requests(session.transcript, COUNT_SECONDS, asked.transcript_bytes, asked.prompt_id)
    return len(list(islice(since, policy.HANDOFF_PROMPTS + 1))) <= policy.HANDOFF_PROMPTS


def note(found: Place) -> str:
    lines = [OPENING, f"Ledger: {text.printable(_ledger(found))[:LEDGER_CHARS]}"]
    if found.goal:
        lines.append(f"First request: {text.shorten(found.goal, GOAL_CHARS)}")
    lines += [f"Latest request: {text.shorten(request, REQUEST_CHARS)}" for request in found.requests]
    if found.branch:
        lines.append(f"Branch: {text.shorten(found.branch, BRANCH_CHARS)}")
    head = "\n".join(lines)
    if not found.files:
        return head
    head += "\nFiles changed: "
    names = [text.printable(place.relative(path, found.workspace)) for path in found.files]
    return head + _as_many_as_fit(names, policy.NOTE_CHARS - len(head))


def _ledger(found: Place) -> str:
    if found.ledger:
        return found.ledger
    return "none was written" + (f"; the earlier one is {found.earlier_ledger}" if found.earlier_ledger else "")


def _as_many_as_fit(names: list[str], characters: int) -> str:
    kept = []
    characters -= FILE_LIST_END_CHARS
    for name in names:
        if len(name) + 2 <= characters:
            kept.append(name)
            characters -= len(name) + 2
    return ", ".join(kept + ([f"and {len(names) - len(kept)} more"] if len(kept) < len(names) else []))


def _summary(found: Place) -> str:
    ledger = found.ledger or found.earlier_ledger
    carried = [
        ledger and f"the ledger {place.relative(ledger, found.workspace)}",
        found.goal and "your requests",
        found.files and text.plural(len(found.files), "changed file"),
        found.branch and f"branch {found.branch}",
    ]
    parts = ", ".join(map(str, filter(None, carried))) or "a short note"
    return text.printable(f"znf session: carried over {parts}{'' if ledger else ' (no ledger was written)'}.")
