"""Work spread over all cores.

Each worker has a plain pipe. A process pool needs semaphores, which Claude Code's sandbox can forbid, and its workers
outlive a parent that is killed.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # a fork server needs a socket, which a sandbox forbids

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def forks(most: int) -> int:
    """How many workers to use, up to `most`, for work on data in memory. Only a forked worker shares that data."""
    return max(min(cores(), most), 1) if START_METHOD == "fork" else 1


def each(function: Callable[[Item], Outcome], shares: list[list[Item]]) -> Iterator[tuple[Item, Outcome]]:
    """Run `function` on every item, with a worker for each share, and yield each item and its outcome in any order.

    An item that a worker fails to deliver is done in this process.
    """
    waiting = dict.fromkeys(item for share in shares for item in share)
    for item, outcome in _delivered(function, shares) if len(shares) > 1 else ():
        del waiting[item]
        yield item, outcome
    for item in waiting:
        yield item, function(item)


def _delivered(function: Callable[[Item], Outcome], shares: list[list[Item]]) -> Iterator[tuple[Item, Outcome]]:
    import multiprocessing.connection

    process = multiprocessing.get_context(START_METHOD).Process  # type: ignore[attr-defined]
    pipes = []
    # A spawned Python imports from the folder that it starts in, which may be a stranger's repository. PYTHONSAFEPATH
    # would not do: pipx runs us with -E, which workers inherit.
    with suppress(OSError), chdir(os.path.dirname(os.__file__)):  # an OSError means that no more processes may start
        for share in shares:
            receiver, sender = multiprocessing.Pipe(duplex=False)
            with sender:
                process(target=_work, args=(function, share, receiver, sender), daemon=True).start()
            pipes.append(receiver)
    while pipes:
        ready = multiprocessing.connection.wait(pipes)
        for pipe in [pipe for pipe in pipes if pipe in ready]:
            try:
                yield pipe.recv()
            except (EOFError, OSError):
                pipes.remove(pipe)


def _work(function: Callable[[Item], Outcome], share: list[Item], receiver: Connection, sender: Connection) -> None:
    receiver.close()  # so that the pipe breaks when the parent dies
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for item in share:
            sender.send((item, function(item)))
