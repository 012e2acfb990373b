"""Where a session stands: what the hand-off note says in brief, and `zenify where` in full."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from zenify.core import git
from zenify.core.host import conversation, repository
from zenify.core.store import Store

WHERE_SKILL = "znf-where"
MAX_FILES = 200  # more than a note can name, or a person will read
GIT_SECONDS = 1


class Place(NamedTuple):
    workspace: str
    goal: str  # the first request, carried across hand-offs
    requests: list[str]  # the latest others, oldest first
    ledger: str  # the last Markdown file written after the question
    earlier_ledger: str  # the one this session was handed
    files: list[str]  # changed, newest first
    worktree: str
    branch: str


def find(store: Store, requests: int, seconds: float) -> Place:
    """`seconds` bounds the reading of the transcript. Whatever is missing is left empty."""
    session = store.session()
    goal = first_request(session.first_transcript) or first_request(session.transcript)
    newest = about_the_work(conversation.latest_requests(session.transcript, seconds * 0.7))
    latest = [request for request in islice(newest, requests) if request != goal]
    # The store also has subagents' edits, and the transcript those from before zenify was installed.
    changed = [*store.changed(), *conversation.changed_files(session.transcript, seconds * 0.3)]
    changed += Store(session.handed_from).changed() if session.handed_from else []
    earlier = session.earlier_ledger if os.path.isfile(session.earlier_ledger) else ""
    files = list(dict.fromkeys(changed))[:MAX_FILES]
    worktree = _worktree([session.folder, session.workspace, *map(os.path.dirname, files[:1])])
    branch = git.ask(worktree, "branch", "--show-current", seconds=GIT_SECONDS) or ""
    return Place(session.workspace, goal, latest[::-1], session.ledger(), earlier, files, worktree, branch)


def first_request(transcript: str) -> str:
    return next(about_the_work(conversation.requests(transcript)), "")


def about_the_work(requests: Iterable[str]) -> Iterator[str]:
    return (request for request in requests if not request.startswith(f"/{WHERE_SKILL}"))


def _worktree(folders: list[str]) -> str:
    """Around the first of `folders` that is in a repository; a workspace that holds several is in none."""
    found = (repository.around(Path(folder)) for folder in folders if os.path.isdir(folder))
    return next((str(one.checkout) for one in found if one), "")


def relative(path: str, workspace: str) -> str:
    return path.removeprefix(os.path.join(workspace, "")) if workspace else path
