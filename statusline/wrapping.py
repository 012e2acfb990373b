"""A statusline command of the user's own, which ours runs and extends. Whatever it does, our segments still print."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

from zenify.host import shell
from zenify.statusline import cells, segments

RUN_SECONDS = 3  # a line that starts Node and reads transcripts takes one or two
# The wait for the pipe to close once the command has ended. A child that it left may hold the pipe for ever.
DRAIN_SECONDS = 0.25
MAX_BYTES = 64_000  # many screenfuls, colour codes included
RESET = b"\x1b]8;;\x07\x1b[0m"  # ends a link and a colour


def run(command: str, payload: bytes) -> bytes:
    """Run the command, and return what it printed before it ended or ran out of time.

    If it ends in time, any child that it leaves running is left alone.
    """
    group, pipe = None if sys.platform == "win32" else 0, subprocess.PIPE
    try:  # with our standard error, a child would keep the host's pipe open
        process = subprocess.Popen(
            shell.argv(command), bufsize=0, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, process_group=group
        )
    except OSError as error:
        segments.log("--wrap", error)
        return b""
    printed = bytearray()
    _start(lambda: _feed(process, payload))
    reader, waiter = _start(lambda: _collect(process, printed)), _start(process.wait)
    # The host ends the statusline at each new event, and its signal does not reach the command's own process group.
    signal.signal(signal.SIGTERM, lambda *_: _stop(process))
    waiter.join(RUN_SECONDS)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if overran := waiter.is_alive():
        _stop(process)
    reader.join(DRAIN_SECONDS)
    line = bytes(printed).rstrip(b"\r\n")
    return line + RESET if overran and b"\x1b" in line else line


def _start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _feed(process: subprocess.Popen[bytes], payload: bytes) -> None:
    assert process.stdin
    with suppress(OSError), process.stdin:  # many commands never read it
        process.stdin.write(payload)


def _collect(process: subprocess.Popen[bytes], printed: bytearray) -> None:
    assert process.stdout
    with process.stdout:
        while block := process.stdout.read(MAX_BYTES - len(printed)):
            printed += block


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Kill the command and its children, or each redraw would leave another process behind."""
    with suppress(OSError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def width(printed: bytes) -> int:
    """The columns that its last line takes."""
    return cells.count(printed.decode(errors="replace").rpartition("\n")[2])
