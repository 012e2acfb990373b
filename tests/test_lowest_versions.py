"""The tests that lean on each dependency, again with every dependency at the lowest version that is declared."""

import sys
import sysconfig
from pathlib import Path

import zenify
from tests.support import machine, wheels

TESTS = (
    "tests/core/test_config_edit.py",  # tomlkit
    "tests/core/test_folders.py",  # platformdirs
    "tests/doctor/test_command.py",  # markdown-it-py, pyyaml, wcmatch, regex
    "tests/peek/test_image.py",  # pillow
    "tests/peek/test_pdf.py",  # pypdf
    "tests/reports/test_reader.py",  # msgspec
    "tests/test_command_line.py",  # click, rich
)


def test_the_lowest_declared_versions(box, offline):
    lowest = [requirement.replace(">=", "==") for requirement in wheels.DEPENDENCIES]
    assert all("==" in requirement for requirement in lowest)
    environment = box.root / "lowest"
    python = environment / "bin" / "python"
    assert box.run(sys.executable, "-m", "venv", "--without-pip", environment).returncode == 0
    needs, uv = (*lowest, "pytest", "hypothesis"), Path(sys.executable).with_name("uv")
    installed = box.run(uv, "pip", "install", "--python", python, *needs, env=offline(needs=needs))
    assert installed.returncode == 0, installed.stderr
    packages = sysconfig.get_path("purelib", "venv", {"base": environment})
    box.write(Path(packages, "zenify.pth"), str(Path(zenify.__file__).parent.parent))
    box.write(python.with_name("zenify"), f"#!{python}\nfrom zenify.entry import main\nmain()\n").chmod(0o755)
    outer_home = {"HOME": str(box.root / "outer-home")}
    tests = (python, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-m", "not host", *TESTS)
    done = box.run(*tests, cwd=machine.ROOT, env=outer_home, timeout=900)
    assert done.returncode == 0, done.stdout[-5_000:]
