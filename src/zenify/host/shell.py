"""The shell that the host runs commands in, and how to write a command for it.

On Windows that is Git Bash if it is installed and PowerShell if not, and an agent may have a tool for each. So a
command for Windows is written in the little that the two languages share.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterable

from zenify.core import programs

ON_WINDOWS = sys.platform == "win32"
MAX_COMMAND_CHARS = 131_072  # Linux starts no shell with a longer one, and `shlex` would take minutes over it
POWERSHELL_FLAGS = ["-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", "-Command"]

_APOSTROPHES = "'‘’‚‛"  # to PowerShell, each of these ends a quotation


def join(words: Iterable[str]) -> str:
    """A command line: a program and its arguments."""
    if not ON_WINDOWS:
        return shlex.join(words)
    program, *arguments = words
    return " ".join([_for_both(program, is_program=True), *map(_for_both, arguments)])


def quote(argument: str) -> str:
    return _for_both(argument) if ON_WINDOWS else shlex.quote(argument)


def _for_both(word: str, is_program: bool = False) -> str:
    """Quote a word so that both Git Bash and PowerShell read it.

    PowerShell takes a word that starts with a quote for a string, which it will neither run nor join to the next. So
    such a word keeps its first character outside the quotes: `C:'/Program Files/python.exe'`.
    """
    if re.fullmatch(r"[\w./:=+-]+", word, re.ASCII):
        return word
    pieces = re.split(f"([{_APOSTROPHES}]+)", word)
    if len(pieces) == 1 and not is_program:
        return f"'{word}'"
    if not is_program and not re.search(r'["“”„$`\\!]', word):
        return f'"{word}"'
    start = re.match(r"[A-Za-z]:|[\w./]", word)
    bare = start[0] if start else ""
    pieces[0] = pieces[0].removeprefix(bare)
    return bare + "".join(f'"{piece}"' if at % 2 else f"'{piece}'" for at, piece in enumerate(pieces) if piece)


def powershell_string(text: str) -> str:
    return "'" + re.sub(f"([{_APOSTROPHES}])", r"\1\1", text) + "'"


def after_powershell_string(line: str) -> tuple[str, str]:
    """The text of the string that `line` starts with, and the rest of the line."""
    found = re.match(f"'((?:[^{_APOSTROPHES}]|[{_APOSTROPHES}]{{2}})*+)'", line)
    return (re.sub(f"([{_APOSTROPHES}]).", r"\1", found[1]), line[found.end() :]) if found else ("", line)


def git_bash() -> str | None:
    """The path of Git Bash, if it is installed.

    The `bash` on PATH is never used, since on Windows that starts Linux.
    """
    git = programs.find("git")
    homes = [os.path.dirname(os.path.dirname(git))] if git else []  # it is in Git's `cmd` or `bin`
    homes += [os.path.dirname(home) for home in homes]  # or in `mingw64/bin`
    homes += [os.path.join(os.environ.get(name, ""), "Git") for name in ("PROGRAMFILES", "PROGRAMFILES(X86)")]
    chosen = os.environ.get("CLAUDE_CODE_GIT_BASH_PATH")
    return programs.find(chosen) if chosen else programs.find("bash", [os.path.join(home, "bin") for home in homes])


def is_powershell() -> bool:
    return ON_WINDOWS and not git_bash()


def argv(command: str) -> list[str]:
    """What the host starts to run a hook's or the statusline's command."""
    if not ON_WINDOWS:
        return ["/bin/sh", "-c", command]
    if bash := git_bash():
        return [bash, "-c", command]
    built_in = os.path.join(os.environ.get("SYSTEMROOT", ""), "System32/WindowsPowerShell/v1.0/powershell.exe")
    return [programs.find("pwsh") or programs.find("powershell") or built_in, *POWERSHELL_FLAGS, command]


def name() -> str:
    return "PowerShell" if is_powershell() else "Git Bash" if ON_WINDOWS else "/bin/sh"
