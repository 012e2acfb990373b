"""The one way that commands find a session: by id, prefix or file, the current one, or a folder's latest."""

import os
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, stored_sessions
from zenify.core.errors import ZenifyError
from zenify.core.store import Store
from zenify.host import paths, repository, transcript
from zenify.host.events import HookEvent


class FoundSession(NamedTuple):
    id: str
    transcript: str  # need not exist: the host writes it at the first prompt, and deletes it in time
    workspace: str

    @property
    def store(self) -> Store:
        return Store(self.id, self.workspace, self.transcript)

    def existing_transcript(self) -> Path:
        if not os.path.exists(self.transcript):
            raise ZenifyError(f"session {self.id} has no transcript; Claude Code has deleted it, or not yet written it")
        return Path(self.transcript)


def find(name: str | None = None) -> FoundSession:
    """The named session.

    Without a name, it is the session that this runs in if that has made a request, or else the latest here that has.
    """
    if name:
        return named(name)
    first = None
    for found in nearby():
        if transcript.fixed_tokens(found.transcript):
            return found
        first = first or found
    if first is None:
        raise ZenifyError(f"no session has run in {Path.cwd()}; name a session or a transcript file")
    return first


def named(name: str) -> FoundSession:
    if os.path.isfile(name) or name.endswith((".jsonl", ".")) or os.sep in name:
        files.open_regular(name).close()
        return of_file(Path(name).absolute())
    ids = [*(path.stem for path in paths.transcripts()), *(session.id for session in stored_sessions.recent())]
    if not (found := whole_id(name, ids)):
        raise ZenifyError(f"{name} is neither a file nor a session in {paths.projects_folder()}")
    return of_id(found)


def whole_id(start: str, ids: Iterable[str]) -> str:
    """The one of `ids` that is `start` or begins with it; empty if none does."""
    found = {known for known in ids if known.startswith(start)}
    if start not in found and len(found) > 1:
        raise ZenifyError(f"{len(found)} sessions start with {start}; give more of the id")
    return start if start in found else "".join(found)


def of_file(path: Path) -> FoundSession:
    return FoundSession(path.stem, str(path), transcript.workspace(str(path)))


def of_id(session_id: str) -> FoundSession:
    """The session with this id. Its stored path can be stale, since entering a worktree moves the transcript."""
    stored = Store(session_id).session()
    path = stored.transcript
    if not os.path.isfile(path):
        path = str(next((file for file in paths.transcripts() if file.stem == session_id), path))
    return FoundSession(session_id, path, stored.workspace or transcript.workspace(path))


def of_event(event: HookEvent) -> FoundSession:
    """The session of a hook's event. For a subagent's event, its transcript is the subagent's own."""
    path = event.transcript if os.path.isfile(event.transcript) else of_id(event.session_id).transcript
    if event.agent_id:
        path = "".join(map(str, paths.subagent_transcripts(path or event.transcript, event.agent_id)[:1]))
    return FoundSession(event.session_id, path, event.workspace)


def current() -> FoundSession | None:
    """The session that a command runs inside; None in a plain terminal."""
    if not (session_id := os.environ.get("CLAUDE_CODE_SESSION_ID")):
        return None
    found = of_id(session_id)
    return found._replace(workspace=found.workspace or str(Path.cwd()))


def nearby() -> Iterator[FoundSession]:
    """The current session, then those of the nearest folder from here up that has any, the latest first."""
    if running := current():
        yield running
    stored = [session for session in stored_sessions.recent() if session.workspace]
    written = paths.transcripts()
    started_in = cache(lambda path: _canonical(transcript.workspace(str(path))))
    for folder in (Path.cwd(), *Path.cwd().parents):
        here, own = _canonical(str(folder)), paths.project_folder(folder)
        is_shared = own == paths.project_folder(folder / "other")
        found = [(float(record.updated), record.id) for record in stored if _canonical(record.workspace) == here]
        files_here = (path for path in written if (path.parent == own and not is_shared) or started_in(path) == here)
        found += [(written[path], path.stem) for path in files_here]
        for session_id in dict.fromkeys(session_id for _, session_id in sorted(found, reverse=True)):
            located = of_id(session_id)
            yield located._replace(workspace=located.workspace or str(folder))
        if found:
            return


def of_project(found: FoundSession) -> list[FoundSession]:
    """Every session of `found`'s folder, or of a worktree of its repository, the latest first."""
    project = cache(_project)
    wanted = project(found.workspace or str(Path.cwd()))

    def belongs(session: FoundSession) -> bool:
        if session.workspace:
            return project(session.workspace) == wanted
        return os.path.dirname(session.transcript) == os.path.dirname(found.transcript)

    return list(filter(belongs, map(of_file, paths.transcripts())))


def _project(folder: str) -> str:
    around = repository.around(Path(folder))
    return _canonical(str(around.main) if around else folder)


def _canonical(folder: str) -> str:
    return folder and os.path.normcase(paths.as_host_spells(os.path.realpath(folder)))
