"""Auto memory: where a project's index is, and how much of it the host loads."""

import os
from pathlib import Path

from zenify.host import paths
from zenify.host.instructions import loading
from zenify.host.settings.setup import Setup

SWITCH = "CLAUDE_CODE_DISABLE_AUTO_MEMORY"
CAP_LINES = 200
CAP_CHARS = 25_000  # the host says 25 KB, and counts UTF-16 units


def index_file(setup: Setup) -> Path | None:
    """The path of the project's MEMORY.md, or None when auto memory is off."""
    is_forced_on = setup.variable(SWITCH)[0].strip().lower() in ("0", "false", "no", "off")  # it beats the setting
    if setup.is_on(SWITCH) or (setup.value("autoMemoryEnabled") is False and not is_forced_on) or loading.is_off(setup):
        return None
    moved = setup.deciding("autoMemoryDirectory").values.text("autoMemoryDirectory")
    if moved.isprintable() and os.path.isabs(moved := os.path.expanduser(moved)):
        return Path(os.path.normpath(moved), "MEMORY.md")
    return paths.project_folder(setup.project) / "memory" / "MEMORY.md"


def length(text: str) -> int:
    return len(text.encode("utf-16-le", errors="surrogatepass")) // 2


def loaded_part(text: str) -> str:
    """The part of the index that the host loads. It is whole lines, unless the first alone is over the cap."""
    kept = "\n".join(text.split("\n", CAP_LINES)[:CAP_LINES])
    if length(kept) <= CAP_CHARS:
        return kept
    head = kept.encode("utf-16-le")[: 2 * (CAP_CHARS + 1)].decode("utf-16-le", errors="ignore")
    return head.rpartition("\n")[0] or head[:-1]
