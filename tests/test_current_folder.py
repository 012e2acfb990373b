"""Nothing is run from the current folder, which may be a stranger's repository."""

import runpy
import sys

import pytest

from tests.support import machine
from tests.support.sandbox import SYSTEM_PATH
from zenify.core import git, programs


@pytest.fixture(autouse=True)
def _planted(box):
    for name in ("git", "zenify", "git.exe"):
        box.write(name, f"#!/bin/sh\ntouch {box.root}/ran\n").chmod(0o755)
    for name in ("click", "signal", "pip"):
        box.write(f"{name}.py", f"open({str(box.root / 'ran')!r}, 'w')\n")
    yield
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("entry", [".", ""])
def test_git_is_the_installed_one(box, monkeypatch, entry):
    monkeypatch.setenv("PATH", f"{entry}:{SYSTEM_PATH}")
    assert git.ask(str(box.workspace), "--version").startswith("git version")


def test_windows_finds_an_exe_on_path_and_not_here(box, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert programs.find("git") is None
    box.write(box.tmp / "git.exe", "").chmod(0o755)
    assert programs.find("git", [".", str(box.tmp)]) == str(box.tmp / "git.exe")


def test_install_and_the_doctor_do_not_take_a_zenify_here_for_the_one_on_path(box):
    here = {"PATH": f".:{SYSTEM_PATH}"}
    assert "It is not on yours yet" in box.zenify("install", "--scope", "project", env=here).stdout
    assert "which is not on PATH" in box.zenify("doctor", "wiring", env=here, code=1).stdout


def test_python_m_imports_nothing_from_here(box):
    assert box.run(sys.executable, "-m", "zenify", "--version").stdout.startswith("zenify ")


def test_the_install_script_does_not_take_a_pip_here_for_the_real_one(box):
    script = runpy.run_path(str(machine.ROOT / "scripts/install.py"))
    box.run(sys.executable, "-P", "-m", "venv", "--without-pip", script["ENVIRONMENT"])
    assert not script["environment_works"]()
