"""Which session `zenify where` is asked about."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from zenify.core import stored_sessions
from zenify.core.errors import ZenifyError
from zenify.core.host import conversation, paths, transcript
from zenify.core.store import Store
from zenify.hooks import place


def choose(name: str | None) -> Store:
    if name:
        return _named(name)
    workspace = Path.cwd()
    current = _located(paths.current_session(), workspace) if paths.current_session() else None
    if current and current.session().previous and _is_opening_turn(current):
        return _located(current.session().previous, workspace)
    for store in chain([current] if current else [], _latest_first(workspace)):
        if not _is_unused(store):
            return store
        if previous := store.session().previous:
            return _located(previous, workspace)
    if current:
        return current
    raise ZenifyError(f"no session has run in {workspace}; `zenify observe report` lists those of other folders")


def _located(session: str, workspace: Path) -> Store:
    return Store(session, str(workspace), str(paths.transcript_of(session) or ""))


def _named(name: str) -> Store:
    if not any(session.id.startswith(name) for session in stored_sessions.recent()) and (
        path := paths.transcript_of(name)
    ):
        return Store(path.stem, transcript.workspace(str(path)), str(path))
    return Store(stored_sessions.named(name).id)


def _latest_first(folder: Path) -> Iterator[Store]:
    """Stored sessions and those known only by their transcripts, from the nearest workspace that has any."""
    stored = [
        (os.path.realpath(session.workspace), session) for session in stored_sessions.recent() if session.workspace
    ]
    for workspace in (folder, *folder.parents):
        here = [session for started_in, session in stored if started_in == str(workspace)]
        found = [(float(session.updated), Store(session.id)) for session in here]
        for path in paths.transcripts(workspace):
            found.append((path.stat().st_mtime, Store(path.stem, str(workspace), str(path))))
        yield from (store for _, store in sorted(found, key=lambda pair: -pair[0]))
        if found:
            return


def _is_unused(store: Store) -> bool:
    session = store.session()
    return not session.tool_calls and not place.first_request(session.transcript)


def _is_opening_turn(store: Store) -> bool:
    """Whether the agent is running this command as the first thing it does."""
    session = store.session()
    reply = transcript.latest_reply(session.transcript)
    answered = reply is not None and reply.text("stop_reason") == "end_turn"
    return not (session.tool_calls or answered or any(islice(conversation.requests(session.transcript), 1, None)))
