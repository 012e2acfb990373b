"""What `zenify digest` and `zenify recall` print. Skills and records name them, so they need no third-party module."""

import os
from typing import NamedTuple

from zenify.core import config
from zenify.core.errors import ZenifyError
from zenify.host import session_finder
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import tail
from zenify.record import chain, choice, compose, recall, references
from zenify.record.work import Work

READ_SECONDS = 3


class Printed(NamedTuple):
    session: str
    sessions: list[str]  # this session and those that it continues, the newest first
    budget: int
    chars: int
    complete: bool
    ledger: str | None
    text: str


def digest_of(name: str | None, budget: int | None, previous: bool) -> Printed:
    found = choice.previous(name) if previous else choice.at_work(name)
    if os.path.exists(found.transcript) or not found.store.changed():
        tail.check_readable(str(found.existing_transcript()))
    work = Work(chain.read(found, READ_SECONDS))
    if not (work.events or work.changed):
        raise ZenifyError(f"{found.transcript} holds no conversation")
    budget = budget or config.load(os.getcwd()).number("session.note_chars")
    words = compose.build(work, budget - 1)  # one character is left for the final newline
    ids = [session.id for session in work.chain.sessions]
    return Printed(found.id, ids, budget, len(words), work.chain.complete, work.ledger or None, words)


def recalled(words: list[str], name: str | None, everywhere: bool, budget: int | None, page: int) -> str:
    _check_query(words)
    found = session_finder.named(name) if name else session_finder.current() or choice.at_work(None)
    sessions = chain.sessions(found)
    if everywhere:
        sessions = list({session.id: session for session in [*sessions, *session_finder.of_project(found)]}.values())
    return _recall(sessions, words, budget, page, "--page", "" if everywhere else ". --all searches the whole project")


def recalled_by_tool(found: FoundSession, query: str, page: int) -> str:
    """The tool reads only its own session and those that it continues, and takes no options."""
    try:
        _check_query([query])
        return _recall(chain.sessions(found), [query.strip()], None, max(page, 1), "page", "")
    except (ZenifyError, OSError) as error:
        return f"znf recall: {error}"


def _check_query(words: list[str]) -> None:
    if not "".join(words).strip():
        raise ZenifyError("give some words to search for, or a reference from a record")


def _recall(
    sessions: list[FoundSession], words: list[str], budget: int | None, page: int, page_option: str, advice: str
) -> str:
    present = [session for session in sessions if os.path.isfile(session.transcript)] or sessions[:1]
    tail.check_readable(str(present[0].existing_transcript()))
    try:
        if reference := references.PATTERN.fullmatch(" ".join(words)):
            return recall.fetch(present, reference[1], page, (budget or recall.PAGE_BUDGET_CHARS) - 1, page_option)
        return recall.search(present, words, (budget or recall.BUDGET_CHARS) - 1)
    except ZenifyError as error:
        gone = [session.id for session in sessions[1:] if session not in present]
        cause = f". The transcript of session {gone[0]} has been deleted" if gone else advice
        raise ZenifyError(f"{error}{cause}") from error
