"""The long form of the hand-off note: where a session stands."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from zenify.core import files, git, text
from zenify.core.host import paths, tools
from zenify.core.store import Store
from zenify.hooks import place

REQUESTS = 5
READ_SECONDS = 3
LEDGER_BYTES = 1_000_000  # a ledger is read into a context, so a real one is far smaller
SHOWN_ITEMS = 30  # the text form is read into one too; --json has everything
SHOWN_CHARS = 600


class Standing(NamedTuple):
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


def describe(store: Store) -> Standing:
    found = place.find(store, REQUESTS, READ_SECONDS)
    # Before the question no file is the ledger yet, and the newest open checklist stands in.
    checklists = (path for path in found.files if tools.may_be_ledger(path) and _unticked(path))
    ledger = found.ledger or found.earlier_ledger or next(checklists, None)
    return Standing(
        session=store.id,
        workspace=found.workspace,
        goal=found.goal or None,
        requests=found.requests,
        ledger=ledger,
        unticked=_unticked(ledger) if ledger else [],
        files_changed=found.files,
        branch=found.branch or None,
        worktree=found.worktree or None,
        uncommitted=_uncommitted(found.worktree),
    )


def _uncommitted(worktree: str) -> list[str] | None:
    status = git.ask(worktree, "-c", "core.quotepath=off", "status", "--porcelain")
    if status is None:
        return None
    return [line for line in status.splitlines() if not paths.is_masked(Path(worktree, line[3:]))]


def _unticked(path: str) -> list[str]:
    try:
        with files.open_regular(path) as file:
            source = file.read(LEDGER_BYTES).decode("utf-8-sig", errors="replace")
    except OSError:
        return []
    if "\0" in source:
        return ["(the ledger is not UTF-8 text; save it as UTF-8)"]
    blocks = MarkdownIt().disable("inline").parse(source)
    items = (inline.content for item, inline in zip(blocks, blocks[2:], strict=False) if item.type == "list_item_open")
    return [" ".join(item[3:].split()) for item in items if item.startswith("[ ]")]


def lines(found: Standing) -> Iterator[str]:
    yield f"Session: {text.printable(found.session)} in {text.printable(found.workspace)}"
    yield f"Goal: {text.shorten(found.goal or 'unknown', SHOWN_CHARS)}"
    yield from _list("Latest requests", found.requests)
    yield f"Ledger: {text.printable(found.ledger or 'none')}"
    yield from _list("Unticked", [f"[ ] {item}" for item in found.unticked])
    yield from _list("Files changed", [place.relative(path, found.workspace) for path in found.files_changed])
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
