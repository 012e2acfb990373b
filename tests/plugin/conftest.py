import compileall
import shutil
import sys
from pathlib import Path

import pytest

from tests.support import machine

NEEDED = (".claude-plugin", "bin", "plugin", "src", "hooks", "statusline", "doctor")


@pytest.fixture(scope="session")
def compiled_checkout(tmp_path_factory):
    """Compiled once for all tests. Git ignores the compiled files, so the client still installs the source alone."""
    root = tmp_path_factory.mktemp("checkout")
    for name in NEEDED:
        shutil.copytree(machine.ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    for name in ("pyproject.toml", ".gitignore"):
        shutil.copy(machine.ROOT / name, root)
    assert compileall.compile_dir(root, quiet=1)
    return root


@pytest.fixture
def checkout(box, compiled_checkout):
    """What the plugin runs from, with a plain Python on PATH and no zenify."""
    root = shutil.copytree(compiled_checkout, box.root / "Zoë's checkout")
    (box.root / "bin").mkdir()
    (box.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
    box.env["PATH"] = f"{box.root / 'bin'}:{box.env['PATH']}"
    return root
