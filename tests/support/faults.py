"""Kill a zenify process at each step of its writes in turn."""

import itertools
import signal
import sys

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
