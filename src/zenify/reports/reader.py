"""The one reader of transcripts: a file's entries, sorted into threads of requests and results."""

import os
from io import BufferedReader
from pathlib import Path

from zenify.core import files
from zenify.core.host import entries, meanings
from zenify.core.host.entries import Entry, Progress
from zenify.reports.draft import Draft
from zenify.reports.model import Transcript

BUFFER_BYTES = 262_144  # the default takes a third longer to read and decode


def read(path: str) -> Transcript:
    with BufferedReader(files.open_regular(path).detach(), BUFFER_BYTES) as file:
        reading = _Reading(os.fstat(file.fileno()).st_mtime)
        for entry in entries.read(file):
            if entry is None:
                reading.damaged_lines += 1
            else:
                reading.add(entry)
    threads = [thread for draft in reading.drafts.values() for thread in draft.finish()]
    name = Path(path).stem.encode(errors="replace").decode()
    return Transcript(reading.session or name, reading.project, reading.opened, threads, reading.damaged_lines)


class _Reading:
    def __init__(self, modified: float) -> None:
        self.modified = min(max(modified, 0), meanings.LAST_SECOND)
        self.drafts: dict[tuple[str | None, bool], Draft] = {}
        self.main = self._draft(None, relayed=False)
        self.session = self.project = ""
        self.opened = 0.0
        self.damaged_lines = 0

    def add(self, entry: Entry) -> None:
        if not self.project:
            self.project, self.opened = entry.cwd or "", self.opened or meanings.seconds(entry)
        if handle := Draft.HANDLERS.get(entry.type):
            self.session = entry.session_id or self.session  # the last, since a resumed session starts with copies
            handle(self._draft(entry.agent_id or "", relayed=False) if entry.is_sidechain else self.main, entry)
        elif type(data := entry.data) is Progress and type(inner := data.message) is Entry:
            inner.version, inner.timestamp = entry.version, inner.timestamp or entry.timestamp
            if handle := Draft.HANDLERS.get(inner.type):
                handle(self._draft(data.agent_id or "", relayed=True), inner)

    def _draft(self, agent: str | None, relayed: bool) -> Draft:
        if (agent, relayed) not in self.drafts:
            self.drafts[agent, relayed] = Draft(agent is not None, relayed, self.modified)
        return self.drafts[agent, relayed]
