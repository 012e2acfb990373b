"""Earlier releases, from this checkout's own history."""

import pytest

from tests.support import machine


def unpack(box, commit, folder):
    archive = box.root / f"{commit}.tar"
    if box.run("git", "-c", "safe.directory=*", "archive", "-o", archive, commit, cwd=machine.ROOT).returncode:
        pytest.skip(f"this checkout's history does not reach {commit}")
    folder.mkdir(exist_ok=True)
    assert box.run("tar", "xf", archive, cwd=folder).returncode == 0
    return folder
