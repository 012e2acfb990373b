"""The one reader of transcripts: a file's entries, sorted into threads of requests and results."""

import os
from io import BufferedReader
from pathlib import Path

from zenify.core import files
from zenify.core.host import entries, meanings
from zenify.core.host.entries import Entry, Progress
from zenify.history.model import Transcript
from zenify.history.thread_builder import ThreadBuilder

BUFFER_BYTES = 262_144  # the default takes a third longer to read and decode


def read(path: str) -> Transcript:
    with BufferedReader(files.open_regular(path).detach(), BUFFER_BYTES) as file:
        reading = _Reading(os.fstat(file.fileno()).st_mtime)
        for entry in entries.read(file):
            if entry is None:
                reading.damaged_lines += 1
            else:
                reading.add(entry)
    threads = [thread for builder in reading.builders.values() for thread in builder.finish()]
    name = Path(path).stem.encode(errors="replace").decode()
    return Transcript(reading.session or name, reading.project, reading.opened, threads, reading.damaged_lines)


class _Reading:
    def __init__(self, modified: float) -> None:
        self.modified = min(max(modified, 0), meanings.LAST_SECOND)
        self.builders: dict[tuple[str | None, bool], ThreadBuilder] = {}
        self.main = self._builder(None, relayed=False)
        self.session = self.project = ""
        self.opened = 0.0
        self.damaged_lines = 0

    def add(self, entry: Entry) -> None:
        if not self.project:
            self.project, self.opened = entry.cwd or "", self.opened or meanings.seconds(entry)
        if handle := ThreadBuilder.HANDLERS.get(entry.type):
            self.session = entry.session_id or self.session  # the last, since a resumed session starts with copies
            handle(self._builder(entry.agent_id or "", relayed=False) if entry.is_sidechain else self.main, entry)
        elif type(data := entry.data) is Progress and type(inner := data.message) is Entry:
            inner.version, inner.timestamp = entry.version, inner.timestamp or entry.timestamp
            if handle := ThreadBuilder.HANDLERS.get(inner.type):
                handle(self._builder(data.agent_id or "", relayed=True), inner)

    def _builder(self, agent: str | None, relayed: bool) -> ThreadBuilder:
        if (agent, relayed) not in self.builders:
            self.builders[agent, relayed] = ThreadBuilder(agent is not None, relayed, self.modified)
        return self.builders[agent, relayed]
