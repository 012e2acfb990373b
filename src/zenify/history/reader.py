"""A transcript's events, sorted into threads of requests and results."""

import os
from io import BufferedReader
from pathlib import Path

import msgspec

from zenify.core import files, secrets
from zenify.history import projects
from zenify.history.model import Transcript
from zenify.history.request_list import UNKNOWN
from zenify.history.thread_builder import ThreadBuilder
from zenify.host.transcript import stream
from zenify.host.transcript.events import LAST_SECOND, MAIN, About

BUFFER_BYTES = 262_144  # the default takes a third longer to read and decode
TITLE_CHARS = 200  # the host's own are a few words
DETACHED = "HEAD"  # the host's name for no branch


def read_packed(path: str) -> bytes | OSError:
    """A transcript as the index stores it, or why it cannot be read."""
    try:
        return msgspec.msgpack.encode(read(path))
    except OSError as error:
        return error


def read(path: str) -> Transcript:
    about = About()
    with BufferedReader(files.open_regular(path).detach(), BUFFER_BYTES) as file:
        modified = min(max(os.fstat(file.fileno()).st_mtime, 0), LAST_SECOND)
        builders = {MAIN: ThreadBuilder(False, False, modified)}
        handlers, main = ThreadBuilder.HANDLERS, builders[MAIN]
        for event in stream.events(file, about):
            speaker = event.stamp[2]
            if speaker is not MAIN and speaker not in builders:
                builders[speaker] = ThreadBuilder(True, speaker[1], modified, speaker[0] or UNKNOWN)
            handlers[type(event)](main if speaker is MAIN else builders[speaker], event)
    threads = [thread for builder in builders.values() for thread in builder.finish()]
    name = Path(path).stem.encode(errors="replace").decode()
    return Transcript(
        session=about.session or name,
        project=about.project,
        opened=about.opened,
        damaged_lines=about.damaged_lines,
        title=secrets.masked(about.title)[:TITLE_CHARS],
        branch="" if about.branch == DETACHED else about.branch,
        home=projects.home(about.project),
        uncounted_replies=sum([builder.requests.uncounted_replies() for builder in builders.values()]),
        refusals=about.refusals,
    ).pack(threads)
