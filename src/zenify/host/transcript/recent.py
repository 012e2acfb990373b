"""What the user's latest sessions say of their Claude Code: its version, its model, and how large a session starts."""

import re
from itertools import islice
from pathlib import Path
from statistics import median_high
from typing import NamedTuple

from zenify.core.fields import Fields
from zenify.host import paths, transcript
from zenify.host.transcript.events import seconds

SESSIONS = 10  # enough that one long first prompt does not move the median


class Recent(NamedTuple):
    version: tuple[int, ...]  # empty if no session has run
    model: str
    # The median size of a first request, in this workspace or in all of them, whichever is larger. It is 0 if there has
    # been none.
    prefix_tokens: int
    caches_for_an_hour: bool = False


def sessions(workspace: Path) -> Recent:
    everywhere, here = latest_transcripts(), latest_transcripts(folder=paths.project_folder(workspace))
    replies = filter(None, map(transcript.latest_reply, here + everywhere))
    model = next(filter(None, (reply.text("model") for reply in replies)), "")
    sizes = (list(filter(None, map(transcript.fixed_tokens, files))) or [0] for files in (here, everywhere))
    for_an_hour = any(transcript.latest_billing(path)[1] for path in (here or everywhere)[:3])
    return Recent(host_version(everywhere), model, max(map(median_high, sizes)), for_an_hour)


def host_version(files: list[str] | None = None) -> tuple[int, ...]:
    return next(filter(None, map(version_in, files or latest_transcripts())), ())


def latest_transcripts(most: int = SESSIONS, folder: Path | None = None) -> list[str]:
    """The latest transcripts by their own timestamps, since copying a history changes the files' times.

    No timestamp is later than its file's time, so the search stops at the first file that is too old.
    """
    latest: list[tuple[float, float, str]] = []
    for path, written in paths.transcripts(folder).items():
        if len(latest) == most and latest[-1][0] >= written:
            break
        latest = sorted([*latest, (seconds(_last(str(path), "timestamp")), written, str(path))], reverse=True)[:most]
    return [file for *_, file in latest]


def _last(path: str, key: str) -> str:
    """The last value of `key` in a transcript.

    The first may be stale, since a resumed session goes on in the same file.
    """
    holding = (line for line in transcript.lines_backward(path) if f'"{key}"'.encode() in line)
    return next(filter(None, (Fields.parse(line).text(key) for line in holding)), "")


def version_in(path: str) -> tuple[int, ...]:
    return parse_version(_last(path, "version"))


def parse_version(words: str) -> tuple[int, ...]:
    return tuple(map(int, islice(re.findall(r"\d{1,9}", words), 3)))
