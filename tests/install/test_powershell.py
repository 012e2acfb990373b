"""The commands that zenify writes on Windows, run by a real PowerShell, a real Bash and the real host."""

import json
import os
import shlex
import sys

import pytest

from tests.support import machine, realhost
from tests.support.script import last_result, read
from zenify.core.fields import Fields
from zenify.doctor import answers
from zenify.host import shell
from zenify.host.settings.setup import Layer
from zenify.install import skill, smoke_test, wiring

pytestmark = pytest.mark.powershell

FOLDERS = ["plain", "a b", "O'Neil’s $HOME `x` (é) & “y”; #@1,2"]
ECHO = f"#!{sys.executable}\nimport json, sys\nprint(json.dumps(sys.argv[1:]))\nsys.exit(2)"


@pytest.fixture(autouse=True)
def windows_without_git(box, monkeypatch):
    """PowerShell gets a launcher, since its own settings are not in the cleared environment."""
    settings = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    settings |= {name: value for name, value in machine.OUTER.items() if name == "DOTNET_ROOT"}
    start = shlex.join(["env", *(f"{name}={value}" for name, value in settings.items()), machine.program("pwsh")])
    box.write(box.root / "bin/pwsh", f'#!/bin/sh\nexec {start} "$@"\n').chmod(0o755)
    box.env["PATH"] = f"{box.root / 'bin'}:{box.env['PATH']}"
    monkeypatch.setenv("PATH", box.env["PATH"])
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    monkeypatch.setattr(shell, "git_bash", lambda: None)
    smoke_test.has_shell.cache_clear()
    yield
    smoke_test.has_shell.cache_clear()


def in_both(box, line, **options):
    return [box.run(*argv, **options) for argv in (shell.argv(line), ["bash", "-c", line])]


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_line_means_the_same_in_both_shells(box, folder):
    program = box.write(box.root / folder / "echo", ECHO)
    program.chmod(0o755)
    arguments = ["peek", str(program), f"C:\\Users\\{folder}\\a.log", "it's", "--pages", "1-5", "@a", "1,2"]
    for done in in_both(box, shell.join([str(program), *arguments])):
        assert json.loads(done.stdout) == arguments


@pytest.mark.parametrize("gone", [0, 3], ids=["interpreter", "launcher"])
def test_a_hook_exits_0_when_zenify_is_gone(box, monkeypatch, gone):
    program = wiring.fast_program()
    program[gone] = "/no such/zenify/launch.py"
    monkeypatch.setattr(wiring, "fast_program", lambda: program)
    assert [(done.returncode, done.stdout) for done in in_both(box, wiring.command("meter", False))] == [(0, "")] * 2


@pytest.mark.parametrize("wrapped", ["", 'echo "it\'s" ; echo ‘$b’'])
@pytest.mark.parametrize("folder", FOLDERS)
def test_our_own_lines_are_recognised(monkeypatch, folder, wrapped):
    program = [f"C:/{folder}/python.exe", "-I", "-S", f"C:/{folder}/zenify/launch.py"]
    monkeypatch.setattr(wiring, "fast_program", lambda: program)
    ours = wiring.recognise(Fields({"command": wiring.command(wiring.STATUSLINE, False, wrapped)}))
    assert ours[:3] == (wiring.STATUSLINE, program, wrapped)


def test_a_wrapped_statusline_shows_with_zenify_and_without(box, monkeypatch):
    start = "import sys, zenify.entry; from zenify.host import shell; shell.ON_WINDOWS = True; "
    start += "from zenify.statusline import wrapping; wrapping.RUN_SECONDS = 60; "  # a busy machine starts pwsh slowly
    launcher = box.write("launch.py", start + "shell.git_bash = lambda: None; zenify.entry.main()")
    monkeypatch.setattr(wiring, "fast_program", lambda: [sys.executable, str(launcher)])
    argv = shell.argv(wiring.command(wiring.STATUSLINE, False, 'Write-Output "it\'s  mine"'))
    shown = box.run(*argv, stdin={"context_window": {"used_percentage": 23}}, env={"NO_COLOR": "1"}).stdout
    assert shown.startswith("it's  mine")
    assert "23%" in shown
    launcher.unlink()
    assert box.run(*argv).stdout == "it's  mine\n"


@pytest.mark.parametrize("scope", ["user", "local"])
def test_the_doctor_runs_a_line_as_the_host_would(box, monkeypatch, scope):
    folder = box.root / "a b"
    folder.symlink_to(os.path.dirname(sys.executable))
    program = [str(folder / "python"), *wiring.fast_program()[1:]]
    monkeypatch.setattr(wiring, "fast_program", lambda: program)

    def problems(line):
        ours = wiring.recognise(Fields({"command": line}))
        return answers.problems([answers.WiredCommand(Layer(scope, box.settings, Fields(None)), ours)])

    assert problems(wiring.command("read-guard", False)) == []
    (finding,) = problems(shlex.join([*program, "hook", "read-guard"]) + " 2>/dev/null || true")
    assert (finding.level, "through PowerShell" in finding.message) == ("fail", True)


def test_the_host_runs_the_guard_and_the_agent_the_command(box, host):
    log = box.write("O'Neil $x/big file.log", "a line of the log\n" * 20_000)
    hook = {"type": "command", "shell": "powershell", "command": wiring.command("read-guard", False)}
    host.write_settings({"hooks": {"PreToolUse": [{"matcher": "Read", "hooks": [hook]}]}})
    host.env |= {"PATH": box.env["PATH"], "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
    peek = [("PowerShell", {"command": wiring.command_line("peek", str(log))})]
    run = host.run([read(log), peek], allow="Read,PowerShell")
    assert "znf read-guard" in realhost.text_of(last_result(run.requests[1]))
    assert "a line of the log" in realhost.text_of(last_result(run.requests[2]))


def test_the_host_runs_a_skills_command_in_powershell(box, host):
    program = box.write(box.root / "O'Neil é/zenify", '#!/bin/sh\necho "ran $1"')
    program.chmod(0o755)
    text = "---\n" + skill.body("znf-where", shell.join([str(program)]))
    box.write(
        skill.path("user", box.workspace, "znf-where"), text.replace("description:", "shell: powershell\ndescription:")
    )
    host.env |= {"PATH": box.env["PATH"], "CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}
    assert "ran where" in host.run([], "--permission-mode", "default", prompt="/znf-where", allow="").seen
