"""The store as a whole: listing its sessions, linking two across a `/clear`, and pruning."""

import os
import time

from zenify.core import fastjson, files, folders, snapshots
from zenify.core.fields import Fields
from zenify.core.store import SESSION_FILE, Store, safe_name
from zenify.core.tallies import Session

KEEP_DAYS = 30  # as long as the host keeps the transcripts
PRUNE_SECONDS = 0.15  # the time that a session's start spends on pruning; the next start carries on
PRUNED_FOLDERS = ("links", "config-cache", "sessions")


def recent() -> list[Session]:
    """Stored sessions, the most recently active first."""
    found = []
    for entry in sorted(_entries("sessions"), key=_last_written, reverse=True):
        session = Session()
        session.load(snapshots.latest(os.path.join(entry.path, SESSION_FILE)) or Fields(None))
        if session.id:
            found.append(session)
    return sorted(found, key=lambda session: session.updated, reverse=True)


def leave_link(client: str, store: Store) -> None:
    """Note that the client process `client` has just cleared this session."""
    files.make_private_folder(folders.state("links"))
    link = {"session": store.id, "workspace": store.workspace, "transcript": store.transcript}
    files.write_atomic(folders.state("links", safe_name(client)), fastjson.dumps(link))


def take_link(client: str) -> Store | None:
    """The session that `client` cleared. Only one caller gets it, however many scopes the hook is installed in."""
    path = folders.state("links", safe_name(client))
    link = Fields.parse(files.read_if_present(path) or b"{}")
    try:
        os.unlink(path)
    except FileNotFoundError:
        return None
    session = link.text("session")
    return Store(session, link.text("workspace"), link.text("transcript")) if session else None


def prune(seconds: float = PRUNE_SECONDS) -> None:
    oldest, deadline = time.time() - KEEP_DAYS * 86_400, time.monotonic() + seconds
    for name in PRUNED_FOLDERS:
        entries = _entries(name)
        # Start at a random place, or a long run of recent entries could use up the time at every start.
        start = os.getpid() % (len(entries) or 1)
        for entry in entries[start:] + entries[:start]:
            if time.monotonic() > deadline:
                return
            if _modified(entry) < oldest and _last_written(entry) < oldest:
                _remove(entry)


def _last_written(entry: os.DirEntry[str]) -> float:
    """When any file in a folder was last written. Appending to a file does not change the folder's own time."""
    try:
        return max(map(_modified, os.scandir(entry)), default=0)
    except OSError:
        return 0


def _remove(entry: os.DirEntry[str]) -> None:
    import shutil

    try:
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry)
        else:
            os.unlink(entry)
    except OSError:  # another session is pruning too
        pass


def _entries(name: str) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folders.state(name)))
    except (FileNotFoundError, NotADirectoryError):
        return []


def _modified(entry: os.DirEntry[str]) -> float:
    try:
        return entry.stat(follow_symlinks=False).st_mtime
    except FileNotFoundError:
        return 0
