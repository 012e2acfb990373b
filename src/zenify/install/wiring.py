"""The commands that go into the host's settings: writing them, and knowing ours from anyone else's.

They are shell commands, which every host version runs. A hook's `args` form would save a shell's start, but an older
host silently drops the arguments, and it cannot stay quiet once its interpreter is deleted.
"""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import zenify
from zenify.core import plugin_home, programs
from zenify.core.fields import Fields
from zenify.core.hook_table import HOOKS
from zenify.host import shell

STATUSLINE = "statusline"
HOOK_TIMEOUT_SECONDS = 10  # the host's default would let a stuck hook hold a tool for minutes
FAST_FLAGS = ["-I", "-S"]
QUIET_IN_SH, QUIET_IN_BOTH = "2>/dev/null || true", "; exit 0"  # the second works in Git Bash and PowerShell alike
WIRED = [name for name, hook in HOOKS.items() if hook.wired]
PLACES = [(name, event, matcher) for name in WIRED for event, matcher in HOOKS[name].events.items()]

# Windows PowerShell drops the double quotes in a program's arguments, so a wrapped command travels in a variable.
_VARIABLE = "$env:WRAPPED_STATUSLINE"
_EVALUATE = f"Invoke-Expression {_VARIABLE}"
_WRAP_START, _WRAP_END = f"{_VARIABLE} = ", f" --wrap '{_EVALUATE}'; if (-not $?) {{ {_EVALUATE} }}"


class Ours(NamedTuple):
    """One of our commands, taken apart."""

    name: str  # a hook's name, or STATUSLINE
    program: list[str]  # `zenify`, or an interpreter, its flags and the launcher
    wrapped: str  # the user's own statusline command, if ours runs one
    written: str = ""  # the whole line, if a shell runs it

    @property
    def argv(self) -> list[str]:
        """What to run without a shell, and without the user's own command."""
        return [*self.program, *_arguments(self.name)]


class Wired(NamedTuple):
    """One of our hooks, and its place in a settings file."""

    event: str
    group: int
    position: int
    matcher: str
    command: Ours


def _interpreter() -> str:
    """The path of this Python.

    An environment has several names for it. Always choosing the same one keeps a second install from changing anything.
    """
    running = Path(sys.executable)
    shortest = running.with_name("python")
    return (shortest if shortest.exists() and shortest.samefile(running) else running).as_posix()


def fast_program() -> list[str]:
    launcher = Path(zenify.__file__).absolute().with_name("launch.py")
    if plugin_home.checkout():
        launcher = Path(plugin_home.launcher())
    return [_interpreter(), *FAST_FLAGS, launcher.as_posix()]  # Git Bash eats backslashes


def command(name: str, plain: bool, wrapped: str = "") -> str:
    """The shell command for a hook or the statusline. A plain one holds no path of this user's."""
    words = [*(["zenify"] if plain else fast_program()), *_arguments(name)]
    if wrapped:
        return _wrapping(words, wrapped, shell.is_powershell())
    # Python exits 2 when its script is gone, and 2 would block the tool.
    return shell.join(words) + ("" if plain else f" {QUIET_IN_BOTH if shell.ON_WINDOWS else QUIET_IN_SH}")


def _wrapping(words: list[str], wrapped: str, for_powershell: bool) -> str:
    """A command that wraps the user's statusline. Their line still shows if zenify is gone."""
    if for_powershell:
        return f"{_WRAP_START}{shell.powershell_string(wrapped)}; {shell.join(words)}{_WRAP_END}"
    return f"{shlex.join([*words, '--wrap', wrapped])} 2>/dev/null || {shlex.join(['eval', wrapped])}"


def harmless_line(ours: Ours, as_written: bool) -> str:
    """A line in the form of `ours` that runs nothing but zenify. Pass `as_written` only for a line that is trusted."""
    if ours.wrapped:
        return _wrapping(ours.argv, "exit 0", ours.written.startswith(_WRAP_START))
    known = (f"{shlex.join(ours.argv)} {QUIET_IN_SH}", f"{shell.join(ours.argv)} {QUIET_IN_BOTH}")
    return ours.written if as_written or ours.written in known else shell.join(ours.argv)


def _arguments(name: str) -> list[str]:
    return ["observe", "statusline"] if name == STATUSLINE else ["hook", name]


def hook_groups(line_of: Callable[[str], str], places: list[tuple[str, str, str]]) -> dict[str, list[object]]:
    """The hook groups of each event, with the command that `line_of` gives for each hook's name."""
    hooks: dict[str, list[object]] = {}
    for name, event, matcher in places:
        hook = {"type": "command", "command": line_of(name), "timeout": HOOK_TIMEOUT_SECONDS}
        hooks.setdefault(event, []).append({"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]})
    return hooks


def settings(plain: bool) -> dict[str, object]:
    """A settings file that holds zenify alone. The plugin brings its own hooks."""
    hooks = {} if plugin_home.checkout() else {"hooks": hook_groups(lambda name: command(name, plain), PLACES)}
    return {**hooks, "statusLine": {"type": "command", "command": command(STATUSLINE, plain)}}


def recognise(entry: Fields) -> Ours | None:
    """A hook or `statusLine` entry, if it is ours from any install. A user's command that also calls us is theirs."""
    written = entry.text("command")
    if len(written) > shell.MAX_COMMAND_CHARS:
        return None
    if entry.items("args"):
        return _from_words([written, *map(str, entry.items("args"))])
    line, wrapped = written, ""
    if written.startswith(_WRAP_START) and written.endswith(_WRAP_END):
        wrapped, rest = shell.after_powershell_string(written.removeprefix(_WRAP_START).removesuffix(_WRAP_END))
        line = rest.removeprefix("; ")
    try:
        ours = _from_words(shlex.split(line))
    except ValueError:
        return None
    if not ours or (wrapped and ours.name != STATUSLINE):
        return None
    return ours._replace(wrapped=wrapped or ours.wrapped, written=written)


def _from_words(words: list[str]) -> Ours | None:
    if words[1:3] == FAST_FLAGS and "".join(words[3:4]).endswith("/zenify/launch.py"):
        program = words[:4]
    elif words and re.fullmatch(r"([^=;&|]*[/\\])?zenify(\.exe)?", words[0]):
        program = words[:1]
    else:
        return None
    endings: tuple[list[str], ...] = ([], QUIET_IN_SH.split(), QUIET_IN_BOTH.split())
    match words[len(program) :]:
        case ["hook", name, *rest] if name in HOOKS and rest in endings:
            return Ours(name, program, "")
        case ["observe", "statusline", *rest] if rest in endings:
            return Ours(STATUSLINE, program, "")
        case ["observe", "statusline", "--wrap", own, *rest] if rest in ([], ["2>/dev/null", "||", "eval", own]):
            return Ours(STATUSLINE, program, own)
    return None


def wired_hooks(file: Fields) -> Iterator[Wired]:
    hooks = file.child("hooks")
    for event in hooks.raw:
        for index, group in enumerate(hooks.children(event)):
            for position, entry in enumerate(group.children("hooks")):
                if ours := recognise(entry):
                    yield Wired(event, index, position, group.text("matcher"), ours)


def own_words() -> list[str]:
    """What starts this installation's `zenify`."""
    if plugin_home.checkout():
        return fast_program()
    script = programs.find("zenify", [os.path.dirname(sys.executable)])
    return [Path(script).as_posix()] if script else [_interpreter(), "-P", "-m", "zenify"]


def absolute_program() -> str:
    """This installation's `zenify`, for a shell."""
    return shell.join(own_words())


def command_line(*arguments: str) -> str:
    """A zenify command for the agent or the user to run, in whichever shell they have, with this PATH."""
    return shell.join([*(["zenify"] if _is_on_path() else own_words()), *arguments])


def _is_on_path() -> bool:
    """Whether the agent can run a plain `zenify`.

    The host adds the plugin's folder to the end of the agent's PATH, but not to a hook's, so there it may not be found.
    """
    found = programs.find("zenify")
    if not (checkout := plugin_home.checkout()):
        return bool(found)
    return not found or Path(found).resolve().is_relative_to(Path(checkout).resolve())


def typed_line(*arguments: str) -> str:
    """A zenify command for the user. Their own terminal lacks the plugin's `zenify`, so there it starts with `!`."""
    return ("! " if plugin_home.checkout() else "") + command_line(*arguments)
