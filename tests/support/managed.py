"""Managed settings that only one test's host sees. The machine's own /etc is never written."""

import shlex
import sys

import pytest

from tests.support import machine


def folder(box, host, monkeypatch):
    """The folder that the host, and zenify in this process, take for the managed one."""
    etc = box.root / "etc"
    (etc / "claude-code").mkdir(parents=True)
    mount = shlex.join(["mount", "-t", "overlay", "overlay", "-o", f"lowerdir={etc}:/etc", "/etc"])
    if sys.platform != "linux" or box.run(machine.program("unshare"), "-rm", "sh", "-c", mount).returncode:
        pytest.skip("needs a private mount namespace")
    inside = [machine.program("unshare"), "-rm", "sh", "-c", f'{mount} && exec "$0" "$@"', str(host.binary)]
    host.binary = box.write(box.root / "managed-host", f'#!/bin/sh\nexec {shlex.join(inside)} "$@"\n')
    host.binary.chmod(0o755)
    monkeypatch.setattr("zenify.host.settings.setup.MANAGED_FOLDERS", {sys.platform: str(etc / "claude-code")})
    return etc / "claude-code"
