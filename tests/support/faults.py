"""Kill a zenify command at each step of its writes in turn."""

import itertools
import os
import shutil
import signal
import sys
from pathlib import Path
from unittest import mock

# Audit events fire just before the call, and the profiler sees each write and close: between them, every state of the
# disk that a kill can leave is visited.
KILLER = """
import os, signal, sys
steps = int(sys.argv.pop(1))
def step():
    global steps
    steps -= 1
    if steps < 0:
        os.kill(os.getpid(), signal.SIGKILL)
def audit(event, arguments):
    changes = event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
    if changes or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
        if str(arguments[0]).startswith(os.environ["HOME"]):
            step()
def profile(frame, event, function):
    if event == "c_return" and function.__name__ == "write" and frame.f_code.co_filename.endswith("files.py"):
        step()
from zenify.entry import main
if sys.argv[1] != "hook":  # imports take twice as long under the profiler
    import zenify.cli.app, zenify.cli.dispatch
    __import__(f"zenify.cli.commands.{sys.argv[1]}")
sys.addaudithook(audit)
sys.setprofile(profile)
main()
"""


def killed_at_each_step(box, *arguments, stdin=lambda: b"", env=None):
    """Yield after each killed run, until a run gets to its end."""
    for steps in itertools.count():
        done = box.run(sys.executable, "-c", KILLER, steps, *arguments, stdin=stdin(), env=env)
        if done.returncode != -signal.SIGKILL:
            assert (done.returncode, steps > 0) == (0, True), done.stderr
            return
        yield steps


CHANGES = ("os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.chmod")
UNREAD = ("projects", "backups", "cache", "index.sqlite", "__pycache__")  # no undo reads these
NO_PROCESS = 2**22 + 1  # above the highest id of any system
_watchers = []


def _audit(event, arguments):
    if _watchers and (event in CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR))):
        _watchers[0](str(arguments[0]))


sys.addaudithook(_audit)


def disk(root):
    """Each file's bytes by its path, and None for each folder."""
    found = {}
    for entry in os.scandir(root):
        if not entry.name.startswith(UNREAD):
            path = Path(entry.path)
            found |= {path: None, **disk(path)} if entry.is_dir() else {path: path.read_bytes()}
    return found


def put_back(root, state):
    now = disk(root)
    for path in sorted(now.keys() - state.keys(), reverse=True):
        shutil.rmtree(path) if now[path] is None else path.unlink()
    for path, data in state.items():
        if data is None:
            path.mkdir(exist_ok=True)
        elif now.get(path) != data:
            path.write_bytes(data)


def left_by_a_kill(box, *arguments):
    """Every state of HOME that a kill of this command could leave, and its last, from one run in this process.

    The disk is copied just before each call that changes it, so no handler's tidying is in the copy.
    """
    states = []

    def copy(about_to_change):
        if about_to_change.startswith(str(box.home)):
            own, dead = f".{os.getpid()}.tmp", f".{NO_PROCESS}.tmp"
            state = {path.with_name(path.name.replace(own, dead)): data for path, data in disk(box.home).items()}
            if state not in states:
                states.append(state)

    _watchers.append(copy)
    try:
        box.zenify(*arguments)
    finally:
        _watchers.clear()
    copy(str(box.home))
    return states


def assert_undone_after_any_kill(box, command, undo, original, check=lambda: True):
    """`original` is the `disk` from which no file of the user's may differ after `undo`.

    Each state is undone as it is, and again after the user has edited their files, which rules out putting back a
    saved text.
    """

    def users(state):
        """An empty `skills` folder may stay, since nothing says who made it."""
        found = {path: data for path, data in state.items() if not path.is_relative_to(box.home / ".local")}
        return {path: data for path, data in found.items() if path != box.settings.with_name("skills")}

    def edited(state):
        own = (box.settings, box.config)
        return state | {path: state[path].replace(b"mine", b"edited") for path in own if path in state}

    states = left_by_a_kill(box, *command)
    assert len(states) > 3
    assert edited(original) != original
    for step, state in enumerate(states):
        for left, expected in ((state, original), (edited(state), edited(original))):
            put_back(box.home, left)
            with mock.patch("os.fsync"):  # it is slow, and matters only if the power fails
                box.zenify(*undo)
            differing = users(disk(box.home)).items() ^ users(expected).items()
            assert not differing, f"killed at step {step}: {differing}"
            assert check(), f"killed at step {step}"
