"""`zenify.hooks.place`, and what took its `Place` or a `Store`: the short note, and the choice of a session."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from zenify.core import text, tokens
from zenify.core.config import Config
from zenify.core.session_finder import FoundSession
from zenify.core.store import Store
from zenify.handoff import chain, choice, quoting, where
from zenify.handoff.work import Work, relative
from zenify.retired import conversation

NOTE_CHARS = 1_500
GOAL_CHARS, REQUEST_CHARS, LEDGER_CHARS, BRANCH_CHARS = 300, 200, 500, 80
NOTE_TOKENS = tokens.of_text(Config().number("session.note_chars"))  # what a replay charges for a note, by default
OPENING = "znf session: background from before /clear. The user's next message says what to do."


class Place(NamedTuple):
    workspace: str
    goal: str
    requests: list[str]
    ledger: str
    earlier_ledger: str
    files: list[str]
    worktree: str
    branch: str


def find(store: Store, requests: int, seconds: float) -> Place:
    work = Work(chain.read(_found(store), seconds))
    goal, *later = [prompt.text for prompt in work.requests] or [""]
    latest = later[::-1][:requests][::-1]
    return Place(work.workspace, goal, latest, work.ledger, work.session.earlier_ledger, work.changed, *work.checkout())


def first_request(transcript: str) -> str:
    return next(about_the_work(conversation.requests(transcript)), "")


def about_the_work(requests: Iterable[str]) -> Iterator[str]:
    return (request for request in requests if not request.startswith("/znf-where"))


def note(found: Place) -> str:
    earlier = f"; the earlier one is {found.earlier_ledger}" if found.earlier_ledger else ""
    lines = [OPENING, f"Ledger: {text.shorten(found.ledger or f'none was written{earlier}', LEDGER_CHARS)}"]
    lines += [f"First request: {text.shorten(found.goal, GOAL_CHARS)}"] if found.goal else []
    lines += [f"Latest request: {text.shorten(request, REQUEST_CHARS)}" for request in found.requests]
    lines += [f"Branch: {text.shorten(found.branch, BRANCH_CHARS)}"] if found.branch else []
    if found.files:
        names = ", ".join([relative(path, found.workspace) for path in found.files])
        lines.append(text.shorten(f"Files changed: {names}", max(NOTE_CHARS - quoting.size(lines), 1)))
    return "\n".join(lines)


def choose(name: str | None) -> Store:
    return choice.at_work(name).store


def describe(store: Store) -> where.WorkStatus:
    return where.describe(_found(store))


def _found(store: Store) -> FoundSession:
    session = store.session()
    return FoundSession(store.id, session.transcript, session.workspace)
