"""One session's folder in the store. Writers take its lock; readers need none.

Subagents and changed paths have files of their own, so that a call costs the same however long the session runs.
So has the question, so that damage to the counts never makes the meter ask twice.
"""

import os
import time

from zenify.core import fastjson, files, folders, snapshots
from zenify.core.fields import Fields
from zenify.core.tallies import VERSION, Agent, Session, Stored

SESSION_FILE = "session.jsonl"
QUESTION_FILE = "question.jsonl"
CHANGED_FILE = "changed.jsonl"
SUGGESTED_FILE = "suggested"  # written whenever the statusline or a warning gives a reason to clear
AGENT_PREFIX = "agent-"


def safe_name(identifier: str) -> str:
    """A file name for an id from a payload, which is never trusted as a path."""
    if len(identifier) <= 64 and identifier.isascii() and identifier.replace("-", "").isalnum():
        return identifier
    import hashlib

    return "_" + hashlib.sha256(identifier.encode(errors="surrogatepass")).hexdigest()[:32]


class Store:
    """Read at any time. To write, use `with store as session:`, which saves it and each agent opened."""

    def __init__(self, session_id: str, workspace: str = "", transcript: str = "") -> None:
        self.id, self.workspace, self.transcript = session_id, workspace, transcript
        self.folder = folders.state("sessions", safe_name(session_id))
        self._lock = files.Lock(self._path("lock"))
        self._writing: dict[str, Stored] = {}  # by the name of its file

    def __enter__(self) -> Session:
        files.make_private_folder(self.folder)
        self._lock.__enter__()
        self._writing[SESSION_FILE] = session = Session()
        try:
            self._read(SESSION_FILE, session)
        except BaseException:
            self._lock.__exit__()
            raise
        session.id, session.updated = self.id, int(time.time())
        session.workspace = session.workspace or self.workspace
        session.transcript = self.transcript or session.transcript
        return session

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None:
                for name, tally in self._writing.items():
                    snapshots.save(self._path(name), {**vars(tally), "version": VERSION})
        finally:
            self._writing = {}
            self._lock.__exit__()

    def session(self) -> Session:
        session = Session()
        self._read(SESSION_FILE, session)
        session.id = self.id
        session.workspace = session.workspace or self.workspace
        session.transcript = session.transcript or self.transcript
        return session

    def open_agent(self, agent_id: str) -> Agent:
        name, agent = f"{AGENT_PREFIX}{safe_name(agent_id)}.jsonl", Agent()
        self._read(name, agent)
        self._writing[name], agent.id = agent, agent_id
        return agent

    def agents(self) -> list[Agent]:
        names = sorted(os.listdir(self.folder)) if os.path.isdir(self.folder) else []
        found = {name: Agent() for name in names if name.startswith(AGENT_PREFIX) and name.endswith(".jsonl")}
        for name, agent in found.items():
            self._read(name, agent)
        return list(found.values())

    @property
    def asked(self) -> bool:
        return os.path.exists(self._path(QUESTION_FILE))

    @property
    def clear_suggested(self) -> bool:
        """Whether the question, the statusline or a warning has given the user a reason to `/clear`."""
        return self.asked or os.path.exists(self._path(SUGGESTED_FILE))

    def suggest_clear(self) -> None:
        if self.id:
            files.make_private_folder(self.folder)
            files.append(self._path(SUGGESTED_FILE), b"")
            os.utime(self._path(SUGGESTED_FILE))

    def mark_asked(self) -> None:
        files.append(self._path(QUESTION_FILE), b"")

    def changed(self) -> list[str]:
        """The files that any agent edited or wrote, newest first."""
        lines = dict.fromkeys(reversed((files.read_if_present(self._path(CHANGED_FILE)) or b"").split(b"\n")))
        return [path for line in lines if line and (path := Fields.parse(line).text("path"))]

    def add_changed(self, path: str) -> None:
        files.append(self._path(CHANGED_FILE), b"\n" + fastjson.dumps({"path": path}))

    def written_at(self, name: str) -> float:
        return os.path.getmtime(self._path(name)) if os.path.exists(self._path(name)) else 0

    def _path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def _read(self, name: str, tally: Stored) -> None:
        stored = snapshots.latest(self._path(name))
        if stored is None or tally.load(stored) or not self._writing:
            return
        if stored.count("version") > VERSION:
            raise ValueError(f"{self._path(name)} was written by a newer zenify, and is left alone")
        from zenify.core import error_log

        error_log.record("store", ValueError(f"{self._path(name)} was damaged; its counts restart"))
