"""The commands that go into the host's settings: writing them, and knowing ours from anyone else's.

They are shell commands, which every host version runs. A hook's `args` form would save a shell's start, but an older
host silently drops the arguments, and it cannot stay quiet once its interpreter is deleted.
"""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import zenify
from zenify.core import programs
from zenify.core.fields import Fields
from zenify.core.hook_table import HOOKS
from zenify.wiring import shell_words

STATUSLINE = "statusline"
HOOK_TIMEOUT_SECONDS = 10  # the host's default would let a stuck hook hold a tool for minutes
FAST_FLAGS = ["-I", "-S"]
SHELL = (sys.platform == "win32" and programs.find("sh")) or "/bin/sh"  # the one the host runs commands in
WIRED = [name for name, hook in HOOKS.items() if hook.wired]
PLACES = [(name, event, matcher) for name in WIRED for event, matcher in HOOKS[name].events.items()]


class Ours(NamedTuple):
    """One of our commands, taken apart."""

    name: str  # a hook's name, or STATUSLINE
    program: list[str]  # `zenify`, or an interpreter, its flags and the launcher
    wrapped: str  # the user's own statusline command, if ours runs one
    expanded: tuple[str, ...] = ()  # the program, if a shell would expand a variable or `~` in it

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
    """An environment has several names for it, and one spelling keeps a second install from changing anything."""
    running = Path(sys.executable)
    shortest = running.with_name("python")
    return (shortest if shortest.exists() and shortest.samefile(running) else running).as_posix()


def fast_program() -> list[str]:
    launcher = Path(zenify.__file__).absolute().with_name("launch.py")
    return [_interpreter(), *FAST_FLAGS, launcher.as_posix()]  # Git Bash eats backslashes


def command(name: str, plain: bool, wrapped: str = "") -> str:
    """The shell command for a hook or the statusline. A plain one holds no path of this user's."""
    arguments = [*_arguments(name), *(["--wrap", wrapped] if wrapped else [])]
    line = shlex.join([*(["zenify"] if plain else fast_program()), *arguments])
    if plain and not wrapped:
        return line
    # Python exits 2 when its script is gone, and 2 would block the tool.
    return f"{line} 2>/dev/null || {shlex.join(['eval', wrapped]) if wrapped else 'true'}"


def _arguments(name: str) -> list[str]:
    return ["observe", "statusline"] if name == STATUSLINE else ["hook", name]


def hook_group(name: str, event: str, plain: bool) -> dict[str, object]:
    matcher = HOOKS[name].events[event]
    hook = {"type": "command", "command": command(name, plain), "timeout": HOOK_TIMEOUT_SECONDS}
    return {"matcher": matcher, "hooks": [hook]} if matcher else {"hooks": [hook]}


def settings(plain: bool) -> dict[str, object]:
    """A settings file that holds zenify alone."""
    hooks: dict[str, list[object]] = {}
    for name, event, _ in PLACES:
        hooks.setdefault(event, []).append(hook_group(name, event, plain))
    return {"hooks": hooks, "statusLine": {"type": "command", "command": command(STATUSLINE, plain)}}


def recognise(entry: Fields) -> Ours | None:
    """A hook or `statusLine` entry, if it is ours from any install. A user's command that also calls us is theirs."""
    try:
        words = shlex.split(entry.text("command"))
    except ValueError:
        return None
    if entry.items("args"):
        words = [entry.text("command"), *map(str, entry.items("args"))]
    if words[1:3] == FAST_FLAGS and "".join(words[3:4]).endswith("/zenify/launch.py"):
        program = words[:4]
    elif words and re.fullmatch(r"([^=;&|]*[/\\])?zenify(\.exe)?", words[0]):
        program = words[:1]
    else:
        return None
    run = program if entry.items("args") else shell_words.expanded(entry.text("command"))[: len(program)]
    expanded = () if run == program else tuple(run)
    match words[len(program) :]:
        case ["hook", name, *rest] if name in HOOKS and rest in ([], ["2>/dev/null", "||", "true"]):
            return Ours(name, program, "", expanded)
        case ["observe", "statusline"] | ["observe", "statusline", "2>/dev/null", "||", "true"]:
            return Ours(STATUSLINE, program, "", expanded)
        case ["observe", "statusline", "--wrap", wrapped, *rest] if rest in (
            [],
            ["2>/dev/null", "||", "eval", wrapped],
        ):
            return Ours(STATUSLINE, program, wrapped, expanded)
    return None


def wired_hooks(file: Fields) -> Iterator[Wired]:
    hooks = file.child("hooks")
    for event in hooks.raw:
        for index, group in enumerate(hooks.children(event)):
            for position, entry in enumerate(group.children("hooks")):
                if ours := recognise(entry):
                    yield Wired(event, index, position, group.text("matcher"), ours)


def absolute_program() -> str:
    """This installation's `zenify`, for a shell."""
    script = programs.find("zenify", [os.path.dirname(sys.executable)])
    return shlex.join([Path(script).as_posix()] if script else [_interpreter(), "-P", "-m", "zenify"])


def program() -> str:
    """How a shell with this PATH runs zenify."""
    return "zenify" if programs.find("zenify") else absolute_program()
