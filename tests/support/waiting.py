"""Wait for a condition, since no fixed sleep is both short enough and safe on a busy machine."""

import time


def until(condition, seconds=60, describe=lambda: "the condition never held"):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(describe())
        time.sleep(0.03)
