"""Timing that survives a noisy machine: medians of interleaved runs, to be read as ratios."""

import statistics
import tempfile
import time
from contextlib import contextmanager

from tests.support.sandbox import Sandbox


@contextmanager
def sandbox():
    """A temporary HOME and workspace. Run everything through it."""
    with tempfile.TemporaryDirectory(prefix="zenify-benchmark-") as root:
        yield Sandbox(root)


def medians(cases, rounds):
    """The median seconds of each function in `cases`, which take turns."""
    seconds = {name: [] for name in cases}
    for _ in range(rounds):
        for name, case in cases.items():
            start = time.perf_counter()
            case()
            seconds[name].append(time.perf_counter() - start)
    return {name: statistics.median(runs) for name, runs in seconds.items()}
