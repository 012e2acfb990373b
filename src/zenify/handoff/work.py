"""Where a piece of work stands, from its events and the session store. The digest and `zenify where` both say this."""

import os
from itertools import takewhile
from pathlib import Path

from zenify.core import git
from zenify.core.host import repository, tools
from zenify.core.host.transcript.events import MAIN, Attachment, Call, Event, HostText, Prompt, Reply, Result
from zenify.handoff import chain, ledger
from zenify.handoff.chain import Chain

GIT_SECONDS = 1
NAMING_MESSAGES = 20  # the agent names its ledger shortly before a restart


class Work:
    def __init__(self, read: Chain) -> None:
        self.chain, self.events = read, read.events
        found, reading = read.sessions[0], read.readings[0]
        self.session = found.store.session()
        self.is_main = reading.speaker == MAIN
        self.id = found.id
        self.workspace = self.session.workspace or reading.about.project
        self.folder = reading.about.folder or self.session.folder or self.workspace
        self.requests: list[Prompt] = list(chain.requests(self.events))
        self.said = [event for event in self.events if type(event) is Reply and event.text.strip()]
        self.calls = [event for event in self.events if type(event) is Call]
        self.results = {event.call_id: event for event in reversed(self.events) if type(event) is Result}
        done = [call for call in reversed(self.calls) if not self.failed(call)]
        self.edited = _distinct([tools.changed_path(call.tool, call.input) for call in done])  # newest first
        self.read = _distinct([call.input.text("file_path") for call in done if call.tool == "Read"])
        # The store also has subagents' edits, and those that the transcript was not read far enough back for.
        stored = [path for session in read.sessions[:2] for path in session.store.changed()] if self.is_main else []
        edited = set(self.edited)
        self.changed = _distinct([*(path for path in stored if path in edited or os.path.exists(path)), *self.edited])
        self.circumstances = self._circumstances()
        self.ledger = self._ledger() if self.is_main else ledger.choose(self.edited, self.read)

    def _circumstances(self) -> dict[Prompt, str]:
        """The circumstances that a reader needs beside a prompt's words, such as that it came mid-turn."""
        calls = {call.call_id: call for call in self.calls}
        found: dict[Prompt, str] = {}
        running: Prompt | None = None
        before: Event | None = None
        for event in self.events:
            if type(event) is Prompt and event.kind == "answer":
                declined = calls.get(before.call_id) if type(before) is Result and before.declined else None
                found[event] = f"declining {declined.tool} {declined.target}".strip() if declined else "answering"
            elif type(event) is Prompt and event.kind == "queued":
                found[event] = "mid-turn"
            elif type(event) is Prompt:
                running = event
            elif type(event) is HostText and event.is_interruption and running:
                found[running] = "the user then interrupted this"
            before = event
        return found

    def unanswered(self) -> list[Event]:
        """The events after the last reply."""
        return list(takewhile(lambda event: type(event) is not Reply, reversed(self.events)))[::-1]

    def failed(self, call: Call) -> bool:
        return call.call_id in self.results and self.results[call.call_id].failed

    def relative(self, path: str) -> str:
        return relative(path, self.folder)

    def own_events(self) -> list[Event]:
        """The events since the last `/clear`.

        For a fork they include its parent's, which the host may not have copied.
        """
        readings = self.chain.readings
        forks = next((index for index, reading in enumerate(readings) if not chain.is_fork(reading)), len(readings))
        cleared = {id(event) for reading in readings[forks + 1 :] for event in reading.events}
        return [event for event in self.events if id(event) not in cleared]

    def plan_file(self) -> str:
        """The path of the plan that the host's plan mode wrote, if any."""
        attached = (event for event in reversed(self.events) if type(event) is Attachment)
        return next(
            filter(None, (attachment.plan_path for attachment in attached if attachment.kind.startswith("plan_"))), ""
        )

    def _ledger(self) -> str:
        written = [path for path in [*self.session.written, *self.edited, *self.changed] if isinstance(path, str)]
        if self.session.written:  # the store tells the main agent's files from a subagent's only after the question
            written = [path for path in written if path in self.session.written or path in self.edited]
        handed = [self.session.earlier_ledger]
        folders = [self.folder, self.workspace]
        latest = self.said[: -NAMING_MESSAGES - 1 : -1]
        named = [path for reply in latest for path in ledger.named_in(reply.text, folders, written)]
        chosen = ledger.choose(
            written, [*handed, self.plan_file(), *self.read], named, latest[0].text if latest else ""
        )
        return chosen or next(filter(os.path.isfile, handed), "")

    def checkout(self) -> tuple[str, str]:
        """The worktree that the work is in, and its branch.

        A workspace that holds several repositories is itself in none, so the last changed file's folder is tried too.
        """
        folders = [self.folder, self.workspace, *map(os.path.dirname, self.changed[:1])]
        found = (repository.around(Path(folder)) for folder in folders if os.path.isdir(folder))
        if worktree := next((str(repo.checkout) for repo in found if repo), ""):
            return worktree, git.ask(worktree, "branch", "--show-current", seconds=GIT_SECONDS) or ""
        recorded = self.chain.readings[0].about.branch
        return "", "" if recorded == "HEAD" else recorded


def relative(path: str, workspace: str) -> str:
    return path.removeprefix(os.path.join(workspace, "")) if workspace else path


def _distinct(paths: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, paths)))
