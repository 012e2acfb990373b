"""Whether a wired command works. Only zenify's own are run, and never a command that one of them wraps."""

import os
import shlex
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from zenify import wiring
from zenify.core import programs
from zenify.core.errors import ZenifyError
from zenify.core.host.settings.setup import MANAGED, Layer
from zenify.doctor.findings import Finding, Level
from zenify.wiring import smoke_test


class Entry(NamedTuple):
    layer: Layer
    command: wiring.Ours


def own_program() -> str:
    """What to type to run this installation, and not an older one on PATH."""
    own = shlex.split(wiring.absolute_program())
    on_path = len(own) == 1 and os.path.realpath(programs.find("zenify") or "") == os.path.realpath(own[0])
    return "zenify" if on_path else shlex.join(own)


def install_command(layer: Layer | None = None) -> str:
    """What to type so that this installation wires itself into that file."""
    line = f"{own_program()} install"
    if layer is None or layer.scope in ("user", MANAGED):
        return line
    folder = str(layer.path.parent.parent)
    return f"{'' if folder == os.getcwd() else f'cd {shlex.quote(folder)} && '}{line} --scope {layer.scope}"


def problems(entries: list[Entry]) -> list[Finding]:
    """One finding for each program of each file that is not seen to work."""
    findings, runnable = [], []
    for entry in entries:
        program = list(entry.command.expanded) or entry.command.program
        if finding := _absent(program, entry.layer) or _untrusted(program, entry.layer):
            findings.append(finding)
        else:
            runnable.append(Entry(entry.layer, entry.command._replace(program=program)))
    trials = list({(entry.command.name, tuple(entry.command.argv)) for entry in runnable})
    with ThreadPoolExecutor() as pool:
        complaints = dict(zip(trials, pool.map(lambda pair: _complaint(*pair), trials), strict=True))
    silent: dict[Layer, dict[str, None]] = defaultdict(dict)
    for layer, command in runnable:
        if complaint := complaints[command.name, tuple(command.argv)]:
            silent[layer][complaint] = None
    findings += [_repair("fail", "has broken hooks: " + "; ".join(said), layer) for layer, said in silent.items()]
    return list(dict.fromkeys(findings))


def _repair(level: Level, message: str, layer: Layer) -> Finding:
    return Finding(level, message, layer.path, f"Run `{install_command(layer)}`.")


def _absent(program: list[str], layer: Layer) -> Finding | None:
    if program == ["zenify"] and not programs.find("zenify"):
        folder = os.path.dirname(shlex.split(wiring.absolute_program())[0])
        remedy = f'Run `export PATH={shlex.quote(folder)}:"$PATH"`, and add that line to your shell\'s profile.'
        return Finding("fail", "runs `zenify`, which is not on PATH", layer.path, remedy)
    if not programs.find(os.path.abspath(program[0]) if os.path.dirname(program[0]) else program[0]):
        return _repair("fail", f"runs {program[0]}, which is gone or cannot be run", layer)
    if program[1:] and not os.path.isfile(program[-1]):
        return _repair("fail", f"runs {program[-1]}, which is gone", layer)
    return None


def _untrusted(program: list[str], layer: Layer) -> Finding | None:
    """A cloned repository can hold a command that only looks like ours, or the file that a relative path names."""
    if program in (["zenify"], wiring.fast_program(), shlex.split(wiring.absolute_program())):
        return None
    if layer.scope in ("user", MANAGED) and os.path.isabs(program[0]) and os.path.isabs(program[-1]):
        return None
    return _repair("warn", f"runs `{shlex.join(program)}`, which is not this installation and was not tried", layer)


def _complaint(name: str, argv: tuple[str, ...]) -> str:
    try:
        smoke_test.answer(name, list(argv))
    except ZenifyError as error:
        return str(error)
    return ""
