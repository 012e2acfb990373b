import shutil
import sys
from pathlib import Path

import pytest

from tests.support import machine

NEEDED = (".claude-plugin", "bin", "plugin", "src", "hooks", "statusline", "doctor")


@pytest.fixture
def checkout(box):
    """What the plugin runs from, with a plain Python on PATH and no zenify."""
    root = box.root / "Zoë's checkout"
    for name in NEEDED:
        shutil.copytree(machine.ROOT / name, root / name, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    shutil.copy(machine.ROOT / "pyproject.toml", root)
    (box.root / "bin").mkdir()
    (box.root / "bin/python3").symlink_to(Path(sys.executable).resolve())
    box.env["PATH"] = f"{box.root / 'bin'}:{box.env['PATH']}"
    return root
