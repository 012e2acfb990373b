"""Ledgers, the files in which an agent keeps its progress. zenify asks for them, so the doctor lets them be."""

import os
from itertools import islice
from pathlib import Path

from zenify.core.tallies import Session
from zenify.host import tools
from zenify.record import ledger

MAX_FOLDER_ENTRIES = 50  # a folder with more is not just for plans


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
    return os.path.realpath(path) in known or (tools.may_be_ledger(str(path)) and ledger.is_plan(str(path)))
