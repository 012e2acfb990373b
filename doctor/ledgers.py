"""Ledgers, the files in which an agent keeps its progress. zenify asks for them, so the doctor lets them be."""

import os
import re
from itertools import islice
from pathlib import Path

from zenify.core import files
from zenify.core.records import Session

MAX_BYTES = 1_000_000  # searched for an open item; a long plan has 50 KB
MAX_FOLDER_ENTRIES = 50  # a folder with more is not just for plans

_PLAN_NAME = re.compile(r"(?<![a-z])plans?(?![a-z])")
_OPEN_ITEM = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*(?:[-*+]|\d{1,9}[.)]) \[ \]", re.MULTILINE)


def named(sessions: list[Session]) -> set[str]:
    paths = (path for session in sessions for path in (session.ledger(), session.earlier_ledger))
    return {os.path.realpath(path) for path in paths if path}


def holds_only(path: Path, known: set[str]) -> bool:
    """Whether `path` is a ledger, or a folder of nothing else."""
    if not os.path.isdir(path):
        return _is_ledger(path, known)
    walked = (Path(folder, name) for folder, _, names in islice(os.walk(path), MAX_FOLDER_ENTRIES) for name in names)
    held = list(islice(walked, MAX_FOLDER_ENTRIES))
    return 0 < len(held) < MAX_FOLDER_ENTRIES and all(_is_ledger(file, known) for file in held)


def _is_ledger(path: Path, known: set[str]) -> bool:
    if os.path.realpath(path) in known:
        return True
    if path.suffix.lower() != ".md":
        return False
    if _PLAN_NAME.search(path.stem.lower()) or path.parent.name == "plans":
        return True
    try:
        with files.open_regular(path) as file:
            return bool(_OPEN_ITEM.search(file.read(MAX_BYTES)))
    except OSError:
        return False
