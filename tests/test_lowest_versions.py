"""The tests that lean on each dependency, again with every dependency at the lowest version that is declared."""

import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import pytest

import zenify
from tests.support import machine

TESTS = (
    "tests/core/test_config_edit.py",  # tomlkit
    "tests/core/test_folders.py",  # platformdirs
    "tests/doctor/test_command.py",  # markdown-it-py, pyyaml, wcmatch, regex
    "tests/peek/test_image.py",  # pillow
    "tests/peek/test_pdf.py",  # pypdf
    "tests/reports/test_reader.py",  # msgspec
    "tests/test_command_line.py",  # click, rich
)


@pytest.mark.installer
def test_the_lowest_declared_versions(box):
    declared = tomllib.loads((machine.ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lowest = [requirement.replace(">=", "==") for requirement in declared]
    assert all("==" in requirement for requirement in lowest)
    environment = box.root / "lowest"
    python = environment / "bin" / "python"
    assert box.run(sys.executable, "-m", "venv", "--without-pip", environment).returncode == 0
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", *lowest, "pytest", "hypothesis"]
    subprocess.run(install, env=machine.OUTER, check=True)
    packages = sysconfig.get_path("purelib", "venv", {"base": environment})
    box.write(Path(packages, "zenify.pth"), str(Path(zenify.__file__).parent.parent))
    box.write(python.with_name("zenify"), f"#!{python}\nfrom zenify.entry import main\nmain()\n").chmod(0o755)
    outer_home = {"HOME": str(box.root / "outer-home")}
    tests = (python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not host", *TESTS)
    done = box.run(*tests, cwd=machine.ROOT, env=outer_home, timeout=900)
    assert done.returncode == 0, done.stdout[-5_000:]
