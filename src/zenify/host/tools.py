"""The host's tools: their names, and what its Read can do."""

import os
import sys

from zenify.core.fields import Fields

EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
FILE_TOOLS = ("Read", *EDIT_TOOLS)
AGENT_TOOLS = ("Agent", "Task")
TASK_LIST_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
SHELL_TOOLS = ("Bash", "PowerShell")
BACKGROUND_TOOLS = (*SHELL_TOOLS, *AGENT_TOOLS, "Monitor", "Workflow")
RECALL_TOOLS = ("mcp__zenify__recall", "mcp__zenify-fold__recall")  # ours, named after the plugin that the mod is in
LOADER_TOOL = "ToolSearch"
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
NOTEBOOK_SUFFIX = ".ipynb"
READ_CAP_VARIABLE = "CLAUDE_CODE_FILE_READ_MAX_OUTPUT_TOKENS"
READ_CAP_TOKENS = 25_000  # a larger slice is an error
WHOLE_PDF_PAGES = 10  # a longer PDF needs pdftoppm, as does any use of `pages`
_POPPLER = {"darwin": "brew install poppler", "win32": "winget install oschwartz10612.Poppler"}
GET_POPPLER = _POPPLER.get(sys.platform, "apt install poppler-utils")


def changed_path(tool: str, arguments: Fields) -> str:
    return (arguments.text("file_path") or arguments.text("notebook_path")) if tool in EDIT_TOOLS else ""


def may_be_ledger(path: str) -> bool:
    """Whether a file could be a ledger: any Markdown file outside the host's memory in `projects/SLUG/memory`.

    Agents tend to update that memory before a clear, so it would often be taken for the ledger.
    """
    in_memory = path.replace("\\", "/").split("/")[-4:-1:2] == ["projects", "memory"]
    return path.lower().endswith((".md", ".markdown")) and not in_memory


def read_cap_tokens() -> int:
    chosen = os.environ.get(READ_CAP_VARIABLE, "")
    return (int(chosen) if chosen.isdecimal() else 0) or READ_CAP_TOKENS


def read_target(path: str) -> str:
    """The file that Read opens. macOS names screenshots with a narrow space, which the host tries by itself."""
    if os.path.exists(path):
        return path
    stem, suffix = os.path.splitext(path)
    return f"{stem[:-3]}\u202f{stem[-2:]}{suffix}" if stem.endswith((" AM", " PM")) else path


def is_image(head: bytes) -> bool:
    return head.startswith((b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a")) or head[:4] + head[8:12] == b"RIFFWEBP"


def read_kind(path: str) -> str:
    """How Read treats a file: as a `notebook`, `pdf`, `image` or `text`."""
    suffix = os.path.splitext(path)[1].lower()
    if not suffix:
        with open(path, "rb") as file:
            if is_image(file.read(12)):
                return "image"
    return "image" if suffix in IMAGE_SUFFIXES else {NOTEBOOK_SUFFIX: "notebook", ".pdf": "pdf"}.get(suffix, "text")
