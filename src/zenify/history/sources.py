"""The history folders that a report reads: Claude Code's own, and any others that the user names."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from zenify.core.config import Config
from zenify.history import index
from zenify.host import paths

KEY = "history.folders"
USUAL = "all"
DESKTOP_SESSIONS = "local-agent-mode-sessions"
DESKTOP_PROJECTS = "*/*/*/.claude/projects"  # by account, organisation and session, beside the session's own files


def chosen(config: Config, folders: Sequence[str] = ()) -> list[Path]:
    """The roots to read, each of which has an index of its own."""
    names = [*config.strings(KEY), *folders]
    named = [_root(name) for name in names if name != USUAL and is_known(name)]
    return _distinct([paths.projects_folder(), *named, *(_usual() if USUAL in names else ())])


def folders_in(root: Path) -> list[Path]:
    return list(root.glob(DESKTOP_PROJECTS)) if root.name == DESKTOP_SESSIONS else [root]


def left_out(roots: Sequence[Path]) -> list[Path]:
    """The usual folders that hold transcripts and are not among `roots`."""
    others = _distinct([*roots, *_usual()])[len(roots) :]
    return [root for root in others if any(any(folder.glob("*/*.jsonl")) for folder in folders_in(root))]


def is_known(name: str) -> bool:
    return name == USUAL or (bool(name) and _has_history(_root(name)))


def _root(name: str) -> Path:
    """`name` is a configuration folder, the desktop app's folder, or a folder of transcripts."""
    folder = Path(os.path.abspath(os.path.expanduser(name)))
    inner = (folder / child for child in (".claude/projects", DESKTOP_SESSIONS, "projects"))
    return next(filter(_has_history, inner), folder)


def _has_history(root: Path) -> bool:
    return os.path.isdir(root) or os.path.exists(index.location(root))


def _usual() -> list[Path]:
    home = Path.home()
    shared = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    elsewhere = {"darwin": home / "Library/Application Support", "win32": Path(os.environ.get("APPDATA") or home)}
    desktop = elsewhere.get(sys.platform, shared) / "Claude" / DESKTOP_SESSIONS
    return list(filter(_has_history, (home / ".claude/projects", shared / "claude/projects", desktop)))


def _distinct(roots: list[Path]) -> list[Path]:
    found: dict[str, Path] = {}
    for root in roots:
        found.setdefault(os.path.realpath(root), root)
    return list(found.values())
