"""The first prompt of some sessions. The index holds no conversation, so it comes from their transcripts."""

import os
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from zenify.core import secrets
from zenify.history import loader, sources
from zenify.host.transcript import rules, tail
from zenify.host.transcript.events import MAIN, About, Prompt

SCANNED_CHARS = 2_000  # far more than a title shows

_HOSTS_NAME = re.compile(r"agent-.*|[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")  # a subagent's file, or a session's
_ATTACHED = re.compile(rf"^(\[({'|'.join(rules.MEDIA)})\]\n)+")  # how `rules` marks what came with the words


def find(ids: Collection[str], places: Iterable[Path]) -> dict[str, str]:
    """The prompts by session id. `places` holds history folders and files.

    The host names a file for its session. A file with a name of the user's own is opened to learn whose it is.
    """
    folders = [folder for place in places for folder in sources.folders_in(place)]
    found: dict[str, str] = {}
    for path in sorted(path for path, _ in loader.transcript_files(folders, warn=lambda _: None)):
        stem = os.path.basename(path).removesuffix(".jsonl")
        if stem in ids or not _HOSTS_NAME.fullmatch(stem):
            session, words = _opening(path)
            if words:
                found.setdefault(stem if stem in ids else session, words)
    return found


def _opening(path: str) -> tuple[str, str]:
    """A file's session and its first prompt. Both are empty if it has no prompt, or can no longer be read."""
    about = About()
    with suppress(OSError):
        for event in tail.matching(path, about, wanted=lambda *_: False):
            if type(event) is Prompt and event.speaker == MAIN:
                return about.session, secrets.masked(_ATTACHED.sub("", event.text)[:SCANNED_CHARS])
    return "", ""
