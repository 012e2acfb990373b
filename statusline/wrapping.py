"""A statusline command of the user's own, which ours runs and extends."""

import re
import subprocess

from zenify.wiring import SHELL


def run(command: str, payload: bytes) -> bytes:
    return subprocess.run([SHELL, "-c", command], input=payload, stdout=subprocess.PIPE).stdout.rstrip(b"\r\n")


def width(printed: bytes) -> int:
    """The characters in its last line, without colour codes."""
    return len(re.sub(r"\x1b\[[0-9;]*m", "", printed.decode(errors="replace").rpartition("\n")[2]))
