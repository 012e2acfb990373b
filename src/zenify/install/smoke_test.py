"""Run our wired commands on sample events, in a scratch folder, to see that they answer. No session is left behind."""

import json
import os
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess

from zenify.core import programs
from zenify.core.errors import ZenifyError
from zenify.core.hook_table import HOOKS, SAMPLE_LOG, Hook
from zenify.host import shell
from zenify.install.wiring import STATUSLINE

TIMEOUT_SECONDS = 20
SESSION = "zenify-trial"
NO_SHELL = "Claude Code needs Git Bash or PowerShell to run the hooks, and neither answers here"

_STATUSLINE = Hook("Show the context", {}, {"context_window": {"used_percentage": 23}}, answer="ctx ")

Variables = dict[str, str] | None


def answer(name: str, argv: list[str], first_on_path: str = "", variables: Variables = None) -> None:
    """Have `argv` run the hook or statusline `name`. A ZenifyError says why it did not answer."""
    hook = _STATUSLINE if name == STATUSLINE else HOOKS[name]
    if not (program := programs.find(argv[0])):
        raise ZenifyError(f"{name} cannot start: {argv[0]} is gone or cannot be run")
    with tempfile.TemporaryDirectory(prefix="zenify-") as scratch:
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("ZENIFY_", "CLAUDE"))}
        environment |= {"XDG_STATE_HOME": scratch, "XDG_CONFIG_HOME": scratch, "NO_COLOR": "1", **(variables or {})}
        if first_on_path:
            environment["PATH"] = os.pathsep.join([first_on_path, *os.get_exec_path()])
        payload = _payload(hook, Path(scratch))
        try:
            done = _run([program, *argv[1:]], payload, scratch, environment)
        except OSError as error:
            raise ZenifyError(f"{name} cannot start: {argv[0]}: {error.strerror}") from error
        except subprocess.TimeoutExpired as error:
            raise ZenifyError(f"{name} gave no answer in {TIMEOUT_SECONDS} seconds") from error
        stored = Path(scratch, "zenify", "sessions", SESSION).exists()
    said = done.stdout.decode(errors="replace").strip()
    if done.returncode or hook.answer not in said or not (said or stored):
        complaint = done.stderr.decode(errors="replace").strip().splitlines()
        raise ZenifyError(f"{name} did not answer" + (f": {complaint[-1]}" if complaint else ""))


def answer_in_shell(name: str, line: str, argv: list[str], first_on_path: str = "") -> None:
    """Run `line` as the host would. `argv` is the same program, which shows an error that the line would hide."""
    if not has_shell():
        return answer(name, argv)
    try:
        return answer(name, shell.argv(line), first_on_path)
    except ZenifyError as error:
        answer(name, argv)
        raise ZenifyError(f"{name} does not answer through {shell.name()}, where Claude Code runs it") from error


@cache
def has_shell() -> bool:
    """On Windows, Git Bash may be absent and PowerShell barred."""
    if not shell.ON_WINDOWS:
        return True
    try:
        done = _run(shell.argv("echo ok"), b"")
    except (OSError, subprocess.TimeoutExpired):
        return False
    return b"ok" in done.stdout.split()


def _payload(hook: Hook, scratch: Path) -> bytes:
    payload = json.dumps({"session_id": SESSION, "cwd": str(scratch), **hook.sample})
    if SAMPLE_LOG in payload:
        (scratch / SAMPLE_LOG).write_text("12:00:00 INFO request served in 12 ms\n" * 12_000)
    return payload.replace(json.dumps(SAMPLE_LOG), json.dumps(str(scratch / SAMPLE_LOG))).encode()


def _run(argv: list[str], given: bytes, cwd: str | None = None, env: Variables = None) -> CompletedProcess[bytes]:
    return subprocess.run(argv, input=given, cwd=cwd, env=env, capture_output=True, timeout=TIMEOUT_SECONDS)
