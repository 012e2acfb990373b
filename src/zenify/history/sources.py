"""The history folders that a report reads: Claude Code's own, and any others that the user names."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from zenify.core.config import Config
from zenify.history import index
from zenify.host import paths

KEY = "history.folders"
USUAL = "all"
DESKTOP_SESSIONS = "local-agent-mode-sessions"
DESKTOP_PROJECTS = "*/*/*/.claude/projects"  # by account, organisation and session, beside the session's own files


class HistorySource(NamedTuple):
    """A folder with an index of its own."""

    root: Path

    def folders(self) -> list[Path]:
        return list(self.root.glob(DESKTOP_PROJECTS)) if self.root.name == DESKTOP_SESSIONS else [self.root]


def chosen(config: Config, folders: Sequence[str] = ()) -> list[HistorySource]:
    names = [*config.strings(KEY), *folders]
    named = [_source(name) for name in names if name != USUAL and is_known(name)]
    return _distinct([HistorySource(paths.projects_folder()), *named, *(_usual() if USUAL in names else ())])


def left_out(sources: list[HistorySource]) -> list[HistorySource]:
    """The usual folders that hold transcripts and are not among `sources`."""
    others = _distinct([*sources, *_usual()])[len(sources) :]
    return [source for source in others if any(any(folder.glob("*/*.jsonl")) for folder in source.folders())]


def is_known(name: str) -> bool:
    return name == USUAL or (bool(name) and _has_history(_source(name).root))


def _source(name: str) -> HistorySource:
    """`name` is a configuration folder, the desktop app's folder, or a folder of transcripts."""
    folder = Path(os.path.abspath(os.path.expanduser(name)))
    inner = (folder / child for child in (".claude/projects", DESKTOP_SESSIONS, "projects"))
    return HistorySource(next(filter(_has_history, inner), folder))


def _has_history(root: Path) -> bool:
    return os.path.isdir(root) or os.path.exists(index.location(root))


def _usual() -> list[HistorySource]:
    home = Path.home()
    shared = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    elsewhere = {"darwin": home / "Library/Application Support", "win32": Path(os.environ.get("APPDATA") or home)}
    desktop = elsewhere.get(sys.platform, shared) / "Claude" / DESKTOP_SESSIONS
    return list(
        map(HistorySource, filter(_has_history, (home / ".claude/projects", shared / "claude/projects", desktop)))
    )


def _distinct(sources: list[HistorySource]) -> list[HistorySource]:
    found: dict[str, HistorySource] = {}
    for source in sources:
        found.setdefault(os.path.realpath(source.root), source)
    return list(found.values())
