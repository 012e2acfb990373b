"""Whether a wired command works. Only zenify's own are run, and never a command that one of them wraps."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from zenify.core import plugin_home, programs
from zenify.core.errors import ZenifyError
from zenify.core.findings import Finding, Level
from zenify.host import shell
from zenify.host.settings.setup import MANAGED, Layer
from zenify.install import smoke_test, wiring


class WiredCommand(NamedTuple):
    layer: Layer
    command: wiring.Ours


def own_program() -> str:
    """What to type to run this installation, and not an older one on PATH."""
    if plugin_home.checkout():
        return wiring.command_line()
    own = wiring.own_words()
    on_path = len(own) == 1 and os.path.realpath(programs.find("zenify") or "") == os.path.realpath(own[0])
    return "zenify" if on_path else shell.join(own)


def install_command(layer: Layer | None = None) -> str:
    """What to type so that this installation wires itself into that file."""
    line = f"{own_program()} install"
    if layer is None or layer.scope in ("user", MANAGED):
        return line
    folder = str(layer.path.parent.parent)
    move = f"cd {shell.quote(folder)}{';' if shell.ON_WINDOWS else ' &&'} "  # Windows PowerShell has no `&&`
    return f"{'' if folder == os.getcwd() else move}{line} --scope {layer.scope}"


def problems(entries: list[WiredCommand]) -> list[Finding]:
    """For each file, its worst command that is not seen to work. One install repairs the others too."""
    distinct = {(entry.layer.path, repr(entry.command)): entry for entry in entries}  # a hook may have several events
    with ThreadPoolExecutor() as pool:
        found = list(filter(None, pool.map(_problem, distinct.values())))
    worst: dict[Path | None, Finding] = {}
    for finding in sorted(found, key=lambda finding: finding.level != "fail"):
        worst.setdefault(finding.path, finding)
    if entries and not smoke_test.has_shell():
        worst[None] = Finding("warn", smoke_test.NO_SHELL, None, "Install Git for Windows, or PowerShell 7.")
    return list(worst.values())


def _problem(entry: WiredCommand) -> Finding | None:
    """A path that someone has written with `~` or a variable is looked for as a shell would expand it."""
    words = entry.command.program
    program = [word if os.path.exists(word) else os.path.expandvars(os.path.expanduser(word)) for word in words]
    finding = _absent(program, entry.layer) or _untrusted(program, entry.layer)
    return finding or _silent(entry.command._replace(program=program), entry.layer)


def _repair(level: Level, message: str, layer: Layer) -> Finding:
    return Finding(level, message, layer.path, f"Run `{install_command(layer)}`.")


def _absent(program: list[str], layer: Layer) -> Finding | None:
    if program == ["zenify"] and not programs.find("zenify"):
        folder = os.path.dirname(wiring.own_words()[0])
        remedy = f'Run `export PATH={shell.quote(folder)}:"$PATH"`, and add that line to your shell\'s profile.'
        if shell.ON_WINDOWS:
            remedy = f'Add {os.path.normpath(folder)} to Path, under "Edit environment variables for your account".'
        return Finding("fail", "runs `zenify`, which is not on PATH", layer.path, remedy)
    if not programs.find(os.path.abspath(program[0]) if os.path.dirname(program[0]) else program[0]):
        return _repair("fail", f"runs {program[0]}, which is gone or cannot be run", layer)
    if program[1:] and not os.path.isfile(program[-1]):
        return _repair("fail", f"runs {program[-1]}, which is gone", layer)
    return None


def _untrusted(program: list[str], layer: Layer) -> Finding | None:
    """A warning for a program that is not safe to try.

    A cloned repository can hold a command that only looks like ours, or the file that a relative path names.
    """
    if program in (["zenify"], wiring.fast_program(), wiring.own_words()):
        return None
    if layer.scope in ("user", MANAGED) and os.path.isabs(program[0]) and os.path.isabs(program[-1]):
        return None
    return _repair("warn", f"runs `{shell.join(program)}`, which is not this installation and was not tried", layer)


def _silent(command: wiring.Ours, layer: Layer) -> Finding | None:
    # A trial has other values of these variables than a session, so a line that uses one is not run as written.
    as_written = layer.scope in ("user", MANAGED) and not re.search(r"\$\{?(CLAUDE|XDG_)", command.written)
    try:
        if command.written:
            smoke_test.answer_in_shell(command.name, wiring.harmless_line(command, as_written), command.argv)
        else:  # the host runs an entry with `args` without a shell
            smoke_test.answer(command.name, command.argv)
    except ZenifyError as error:
        return _repair("fail", f"has a broken hook: {error}", layer)
    return None
