"""Work spread over all cores.

Each worker has a plain pipe. A process pool needs semaphores, which Claude Code's sandbox can forbid, and its workers
outlive a parent that is killed.
"""

from __future__ import annotations

import os
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, chdir, contextmanager, suppress
from typing import TYPE_CHECKING, BinaryIO, TypeVar

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # a fork server needs a socket, which a sandbox forbids
PIPE_BYTES = 1_048_576  # the most that Linux allows; with its usual 64 KB, workers wait while the parent saves

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def forks(most: int) -> int:
    """How many workers to use, up to `most`, for work on data in memory. Only a forked worker shares that data."""
    return max(min(cores(), most), 1) if START_METHOD == "fork" else 1


def forked_map(function: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """The outcome of each item. This process takes the first, and any that its fork fails to deliver.

    `forks` says how many items there may be. This needs no `multiprocessing`, whose import would add a thirtieth to a
    report.
    """
    with ExitStack() as children:
        pipes = [None, *(children.enter_context(_fork(function, item)) for item in items[1:])]
        return [_outcome(pipe, function, item) for pipe, item in zip(pipes, items, strict=False)]


@contextmanager
def _fork(function: Callable[[Item], Outcome], item: Item) -> Iterator[BinaryIO]:
    """A pipe that brings the pickled outcome, or nothing if the child fails or cannot start."""
    reading, writing = os.pipe()
    child = None
    with open(reading, "rb") as receiver:
        with open(writing, "wb") as sender, suppress(OSError):
            if not (child := os.fork()):
                try:
                    receiver.close()  # so that the pipe breaks when the parent dies
                    pickle.dump(function(item), sender)
                    sender.close()
                finally:
                    os._exit(0)
        yield receiver
    if child:
        with suppress(ChildProcessError):  # whoever started us may have SIGCHLD ignored
            os.waitpid(child, 0)


def _outcome(pipe: BinaryIO | None, function: Callable[[Item], Outcome], item: Item) -> Outcome:
    if pipe:
        with suppress(EOFError, pickle.UnpicklingError):
            delivered: Outcome = pickle.load(pipe)
            return delivered
    return function(item)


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
