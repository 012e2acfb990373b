"""`zenify where`: where a session stands, for a person to read."""

from collections.abc import Iterator
from typing import NamedTuple

from zenify.core import text
from zenify.host.session_finder import FoundSession
from zenify.record import chain
from zenify.record.work import Work, relative

REQUESTS = 5
READ_SECONDS = 3
MAX_FILES = 200  # more than a person will read
SHOWN_ITEMS = 30  # the text form is read into a context too; --json has everything
SHOWN_CHARS = 600


class WorkStatus(NamedTuple):
    session: str
    workspace: str
    goal: str | None
    requests: list[str]
    ledger: str | None
    unticked: list[str]
    files_changed: list[str]
    branch: str | None
    worktree: str | None
    uncommitted: list[str] | None  # lines of `git status --short`


def describe(found: FoundSession) -> WorkStatus:
    work = Work(chain.read(found, READ_SECONDS))
    said = [prompt.text for prompt in work.requests]
    return WorkStatus(
        session=found.id,
        workspace=work.workspace or found.workspace,
        goal=said[0] if said else None,
        requests=said[1:][-REQUESTS:],
        ledger=work.ledger or None,
        unticked=work.open_items(),
        files_changed=work.changed[:MAX_FILES],
        branch=work.worktree.branch or None,
        worktree=work.worktree.path or None,
        uncommitted=work.worktree.short_status(),
    )


def lines(found: WorkStatus) -> Iterator[str]:
    yield f"Session: {text.printable(found.session)} in {text.printable(found.workspace)}"
    yield f"Goal: {text.shorten(found.goal or 'unknown', SHOWN_CHARS)}"
    yield from _list("Latest requests", found.requests)
    yield f"Ledger: {text.printable(found.ledger or 'none')}"
    yield from _list("Unticked", [f"[ ] {item}" for item in found.unticked])
    yield from _list("Files changed", [relative(path, found.workspace) for path in found.files_changed])
    if found.worktree:
        yield f"Branch: {found.branch or 'none (detached)'}"
        yield f"Worktree: {text.printable(found.worktree)}"
        yield from _list("Uncommitted", found.uncommitted or [])
        if found.uncommitted == []:
            yield "Uncommitted: nothing"


def _list(title: str, items: list[str]) -> Iterator[str]:
    if items:
        yield f"{title}:"
        yield from (f"  {text.shorten(item, SHOWN_CHARS)}" for item in items[:SHOWN_ITEMS])
    if len(items) > SHOWN_ITEMS:
        yield f"  and {len(items) - SHOWN_ITEMS} more"
