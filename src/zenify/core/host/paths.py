"""Where Claude Code keeps its files."""

import os
import re
from pathlib import Path

from zenify.core.errors import ZenifyError

SCOPES = ("user", "project", "local")  # a later one overrides an earlier one
MAX_SLUG_CHARS = 200  # the host cuts a longer name here, and adds a hash


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def settings_file(scope: str, workspace: Path) -> Path:
    if scope == "user":
        return config_folder() / "settings.json"
    return workspace / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


def projects_folder() -> Path:
    return config_folder() / "projects"


def project_folder(workspace: Path) -> Path:
    """The folder of a workspace's transcripts. The host replaces UTF-16 units, so an emoji becomes two dashes."""
    slug = re.sub(r"[^A-Za-z0-9]", lambda found: "--" if found[0] > "\uffff" else "-", str(workspace))
    if len(slug) > MAX_SLUG_CHARS:
        return next(projects_folder().glob(slug[:MAX_SLUG_CHARS] + "-*"), projects_folder() / slug[:MAX_SLUG_CHARS])
    return projects_folder() / slug


def transcripts(workspace: Path) -> list[Path]:
    """The main transcripts of the sessions started in `workspace`, newest first."""
    found = (path for path in project_folder(workspace).glob("*.jsonl") if not path.name.startswith("agent-"))
    return sorted(filter(Path.is_file, found), key=lambda path: path.stat().st_mtime, reverse=True)


def transcript_of(session: str) -> Path | None:
    """The transcript, in any project, of the session whose id is or starts with `session`."""
    found = [path for path in projects_folder().glob("*/*.jsonl") if session and path.stem.startswith(session)]
    found = [path for path in found if path.stem == session] or found
    if len(ids := {path.stem for path in found}) > 1:
        raise ZenifyError(f"{len(ids)} sessions start with {session}; give more of the id")
    return max(found, key=os.path.getmtime, default=None)


def is_masked(path: Path) -> bool:
    """The host's sandbox puts the null device where a command must not create a file, such as `.bashrc`."""
    return os.path.exists(path) and path.is_char_device()


def current_session() -> str:
    """The id of the session that a command runs inside; empty in a plain terminal."""
    return os.environ.get("CLAUDE_CODE_SESSION_ID", "")
