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
PIPE_BYTES = 1_048_576  # the most that Linux allows; with its usual 64 KB, workers wait while the parent saves

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def each(
    function: Callable[[Item], Outcome], sizes: dict[Item, int], worker_size: int, in_memory: bool = False
) -> Iterator[tuple[Item, Outcome]]:
    """Run `function` on every item of `sizes`, and yield each item and its outcome in any order.

    A worker is started for each `worker_size` of the total. Only a forked worker shares data that is `in_memory`. An
    item that no worker delivers is done in this process.
    """
    waiting, count = dict(sizes), min(cores(), len(sizes), sum(sizes.values()) // worker_size)
    if count > 1 and (START_METHOD == "fork" or not in_memory):
        for item, outcome in _delivered(function, _shares(sizes, count)):
            del waiting[item]
            yield item, outcome
    for item in waiting:
        yield item, function(item)


def _shares(sizes: dict[Item, int], count: int) -> list[list[Item]]:
    shares: list[list[Item]] = [[] for _ in range(count)]
    loads = [0] * count
    for item in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(item)
        loads[lightest] += sizes[item]
    return shares


def _delivered(function: Callable[[Item], Outcome], shares: list[list[Item]]) -> Iterator[tuple[Item, Outcome]]:
    import multiprocessing.connection

    process = multiprocessing.get_context(START_METHOD).Process  # type: ignore[attr-defined]
    pipes = []
    # A spawned Python imports from the folder that it starts in, which may be a stranger's repository. PYTHONSAFEPATH
    # would not do: pipx runs us with -E, which workers inherit.
    with suppress(OSError), chdir(os.path.dirname(os.__file__)):  # an OSError means that no more processes may start
        for share in shares:
            receiver, sender = multiprocessing.Pipe(duplex=False)
            _widen(sender)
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


def _widen(pipe: Connection) -> None:
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe.fileno(), fcntl.F_SETPIPE_SZ, PIPE_BYTES)


def _work(function: Callable[[Item], Outcome], share: list[Item], receiver: Connection, sender: Connection) -> None:
    receiver.close()  # so that the pipe breaks when the parent dies
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for item in share:
            sender.send((item, function(item)))
