"""Whether a wired command works. Only zenify's own are run, and never a command that one of them wraps."""

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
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
        return wiring.program()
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
    """One finding for each program of each file that is not seen to work."""
    findings, runnable = [], []
    for entry in entries:
        program = list(entry.command.expanded) or entry.command.program
        if finding := _absent(program, entry.layer) or _untrusted(program, entry.layer):
            findings.append(finding)
        else:
            runnable.append(WiredCommand(entry.layer, entry.command._replace(program=program)))
    if runnable and not smoke_test.has_shell():
        findings.append(Finding("warn", smoke_test.NO_SHELL, None, "Install Git for Windows, or PowerShell 7."))
    trials = list(dict.fromkeys(map(_trial, runnable)))
    with ThreadPoolExecutor() as pool:
        complaints = dict(zip(trials, pool.map(lambda trial: _complaint(*trial), trials), strict=True))
    silent: dict[Layer, dict[str, None]] = defaultdict(dict)
    for entry in runnable:
        if complaint := complaints[_trial(entry)]:
            silent[entry.layer][complaint] = None
    findings += [_repair("fail", "has broken hooks: " + "; ".join(said), layer) for layer, said in silent.items()]
    return list(dict.fromkeys(findings))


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


def _trial(entry: WiredCommand) -> tuple[str, str, tuple[str, ...]]:
    """The hook's name, the line to try in the host's shell, and the same command as arguments.

    The line is empty for an entry with `args`, which the host runs without a shell.
    """
    layer, command = entry
    # A trial has other variables than a session, so a line that expands any is not run as written.
    as_written = layer.scope in ("user", MANAGED) and not command.expanded
    line = wiring.harmless_line(command, as_written) if command.written else ""
    return command.name, line, tuple(command.argv)


def _complaint(name: str, line: str, argv: tuple[str, ...]) -> str:
    try:
        if line:
            smoke_test.answer_in_shell(name, line, list(argv))
        else:
            smoke_test.answer(name, list(argv))
    except ZenifyError as error:
        return str(error)
    return ""
