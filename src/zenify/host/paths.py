"""Where Claude Code keeps its files."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from zenify.core import folders

SCOPES = ("user", "project", "local")  # a later one overrides an earlier one
MAX_SLUG_CHARS = 200  # the host cuts a longer name here, and adds a hash
SAVED_OUTPUT_FOLDER = "tool-results"  # in a session's folder
WINDOWS_DEVICES = r"con|prn|aux|nul|(com|lpt)\d"  # refused as a folder's name on every system


def config_folder() -> Path:
    return Path(folders.of_host()).absolute()


def settings_file(scope: str, workspace: Path) -> Path:
    if scope == "user":
        return config_folder() / "settings.json"
    return workspace / ".claude" / ("settings.local.json" if scope == "local" else "settings.json")


def projects_folder() -> Path:
    return config_folder() / "projects"


def project_folder(workspace: Path) -> Path:
    """The folder of a workspace's transcripts and memory."""
    return projects_folder() / (_chosen_name() or _slug(str(workspace)))


def _chosen_name() -> str:
    """The name that the user chose for the project's folder, if any.

    The host honours it only with CLAUDE_CONFIG_DIR, and then every workspace shares that one folder.
    """
    name = os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME", "")
    is_valid = re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) and not re.fullmatch(WINDOWS_DEVICES, name.lower())
    return name if is_valid and os.environ.get("CLAUDE_CONFIG_DIR") else ""


def as_host_spells(path: str) -> str:
    """macOS may give an accent as a character of its own, which the host joins to its letter."""
    return unicodedata.normalize("NFC", path) if sys.platform == "darwin" else path


def _slug(path: str) -> str:
    """The host's folder name for a path. The host works in UTF-16 units, so an emoji becomes two dashes."""
    units = memoryview(as_host_spells(path).encode("utf-16", errors="surrogatepass")).cast("H")[1:]
    slug = re.sub(r"[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    return slug if len(slug) <= MAX_SLUG_CHARS else f"{slug[:MAX_SLUG_CHARS]}-{_hash(units)}"


def _hash(units: Iterable[int]) -> str:
    """Java's string hash, without its sign, in base 36."""
    number = 0
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number, digits = min(number, 2**32 - number), ""
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits or "0"


def transcripts(folder: Path | None = None) -> dict[Path, float]:
    """The sessions' transcripts in a project's folder, or in all, and when each was written. The latest is first."""
    written = {}
    for path in folder.glob("*.jsonl") if folder else projects_folder().glob("*/*.jsonl"):
        with suppress(OSError):  # the host deletes old ones
            if not path.name.startswith("agent-"):
                written[path] = os.path.getmtime(path)
    return dict(sorted(written.items(), key=lambda item: item[1], reverse=True))


def subagent_transcripts(transcript: str, agent_id: str = "") -> list[Path]:
    """The transcripts of a session's subagents, or only that of `agent_id`."""
    folder = Path(transcript.removesuffix(".jsonl"), "subagents")
    found = folder.glob("**/agent-*.jsonl") if os.path.isdir(folder) else ()  # Python 3.14 raises on an invalid name
    return sorted(path for path in found if not agent_id or path.stem == f"agent-{agent_id}")


def is_masked(path: Path) -> bool:
    """Whether the sandbox has masked a path.

    It puts the null device wherever a command must not create a file, such as `.bashrc`.
    """
    return os.path.exists(path) and path.is_char_device()
