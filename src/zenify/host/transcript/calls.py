"""Tool calls as the reports name them: a family, and a target that gives away no content."""

import re

import msgspec

from zenify.host import tools
from zenify.host.tools import FILE_TOOLS, SHELL_TOOLS
from zenify.host.transcript.events import Call

FAMILIES = {
    "Read": "Read",
    **dict.fromkeys(("Grep", "Glob", "LS", "WebSearch"), "search"),
    **dict.fromkeys((*SHELL_TOOLS, "BashOutput"), "Bash"),
    **dict.fromkeys((*tools.AGENT_TOOLS, "TaskOutput"), "subagents"),
}
OTHER_FAMILY = "other"
MAX_PATH_CHARS = 4096
COMMAND_HEAD_CHARS = 1000  # a command names its program within this many characters

# Only these programs keep their second word: after any other, it may be data.
_TAKES_SUBCOMMAND = re.compile(
    "apt|aws|az|brew|bun|bundle|cargo|composer|deno|docker|dotnet|gcloud|gh|git|go|gradle|helm|just|kubectl|make|mise|"
    "mvn|npm|npx|pip|pnpm|poetry|rails|swift|terraform|uv|yarn|zenify"
)
_COMMIT = re.compile(r"\bgit\b[^\n;&|]{0,200}\scommit\b")
_QUOTED = r"""(?:"(?:\\.|[^"\\])*+"|'[^']*+'|\\.)"""
_COMMAND = re.compile(
    rf"""(?: [\s(;&]++ | \#.*+ | \w++="?\$\(                            # blanks, comments, and NAME=$(
           | (?:cd|export|set|source)\s(?:{_QUOTED}|[^;&\n"'\\])*+      # preparation
           | \w++=(?:{_QUOTED}|[^\s;"'\\`(])*+(?=[\s;])                 # NAME=value
           | (?:sudo|env|time|timeout|nice|nohup)                       # wrappers, with their options
             (?:\s++(?:-[ugks]\s++\S++|-\S++|\d\w*+))*+\s
           | for\s[^;\n]*+[;\n]\s*+do\s
         )*+
        (?:[\w.~${{}}-]*+/)*+ (?!-) ([\w.+-]{{1,40}}+) (?![^\s;&|)])
        (?:[ ]++(?:-C[ ]++[^\s"'\\]++|--no-pager))*+
        (?:[ ]++([a-z][a-z-]{{0,19}}+)(?!\S))?""",
    re.VERBOSE,
)


class _Arguments(msgspec.Struct, gc=False):
    file_path: str | None = None
    notebook_path: str | None = None
    command: str | None = None
    pages: object = None


_decode = msgspec.json.Decoder(_Arguments).decode


def family(tool: str) -> str:
    if tool.startswith("mcp__"):
        return f"mcp:{tool.split('__')[1]}"
    return FAMILIES.get(tool, OTHER_FAMILY)


def describe(call: Call) -> tuple[int, str, bool, bool]:
    """The size of a streamed call's input, its file or command, and whether it reads a whole PDF or makes a commit."""
    tool, arguments = call.tool, call.raw_input
    assert isinstance(arguments, msgspec.Raw)
    try:
        given = _decode(arguments) if tool in SHELL_TOOLS or tool in FILE_TOOLS else _Arguments()
    except (ValueError, RecursionError):
        given = _Arguments()
    if tool in SHELL_TOOLS:
        command = given.command or ""
        return len(arguments), command_name(command), False, "commit" in command and bool(_COMMIT.search(command))
    path = (given.file_path or given.notebook_path or "")[:MAX_PATH_CHARS]
    return len(arguments), path, tool == "Read" and not given.pages and path[-4:].lower() == ".pdf", False


def command_name(command: str) -> str:
    """The program that a command runs: `git diff` for `cd app && TOKEN=secret git diff main`.

    The result is empty if no plain name starts the command.
    """
    found = _COMMAND.match(command, 0, COMMAND_HEAD_CHARS)
    if not found or found.end() == COMMAND_HEAD_CHARS:
        return ""
    program, word = found.groups()
    return f"{program} {word}" if word and _TAKES_SUBCOMMAND.fullmatch(program) else str(program)
