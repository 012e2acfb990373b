"""What only Windows does, as far as it can be played here. scripts/under_wine.py runs the rest."""

import os
import sys

import pytest

from zenify.core import files, snapshots
from zenify.core.fields import Fields
from zenify.doctor import answers
from zenify.host import shell
from zenify.host.settings.setup import Layer
from zenify.install import smoke_test, wiring


def refuse_replacing(monkeypatch, times):
    real, refusals = os.replace, iter(range(times))

    def replace(*paths):
        if next(refusals, None) is not None:
            raise PermissionError(13, "Access is denied")
        real(*paths)

    monkeypatch.setattr(os, "replace", replace)


def test_a_replacement_waits_for_a_reader(box, monkeypatch):
    path = box.write("a", "old")
    refuse_replacing(monkeypatch, 3)
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(files, "REPLACE_WAIT_SECONDS", 60)
    files.write_atomic(str(path), b"new")
    assert path.read_text() == "new"


def test_a_count_is_appended_when_the_reader_stays(box, monkeypatch):
    path = box.write("a.jsonl", "\n" * snapshots.RESTART_BYTES + '{"calls":1}')
    refuse_replacing(monkeypatch, 1)
    snapshots.save(str(path), {"calls": 2})
    assert (snapshots.latest(str(path)).count("calls"), os.listdir(box.workspace)) == (2, ["a.jsonl"])


@pytest.mark.parametrize(
    ("programs", "variables", "expected"),
    [
        (["Git/cmd/git", "Git/bin/bash"], {"PATH": "Git/cmd"}, "Git/bin/bash"),
        (["Git/mingw64/bin/git", "Git/bin/bash"], {"PATH": "Git/mingw64/bin"}, "Git/bin/bash"),
        (["Files/Git/bin/bash"], {"PATH": "none", "PROGRAMFILES": "Files"}, "Files/Git/bin/bash"),
        (["mine/bash"], {"PATH": "none", "CLAUDE_CODE_GIT_BASH_PATH": "mine/bash"}, "mine/bash"),
        (["System32/bash", "System32/powershell"], {"PATH": "System32"}, "System32/powershell"),
        (["both/pwsh", "both/powershell"], {"PATH": "both"}, "both/pwsh"),
    ],
)
def test_git_bash_comes_before_powershell(box, monkeypatch, programs, variables, expected):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    for program in programs:
        box.write(program, "").chmod(0o755)
    for name, value in variables.items():
        monkeypatch.setenv(name, str(box.workspace / value))
    assert shell.argv("x")[0] == str(box.workspace / expected)


def test_with_no_shell_a_hook_is_tried_without_one_and_the_doctor_says_so(box, monkeypatch):
    monkeypatch.setattr(shell, "ON_WINDOWS", True)
    monkeypatch.setattr(smoke_test, "has_shell", smoke_test.has_shell.__wrapped__)
    box.write("bin/powershell", "#!/bin/sh\n").chmod(0o755)  # as silent as Wine's
    monkeypatch.setenv("PATH", str(box.workspace / "bin"))
    ours = wiring.recognise(Fields({"command": wiring.command("read-guard", plain=False)}))
    (finding,) = answers.problems([answers.WiredCommand(Layer("user", box.settings, Fields(None)), ours)])
    assert (finding.level, finding.message) == ("warn", smoke_test.NO_SHELL)
