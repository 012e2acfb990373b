"""Read many transcripts on all cores.

Each worker has a plain pipe. A process pool needs semaphores, which Claude Code's sandbox can forbid, and its workers
outlive a parent that is killed.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import chdir, suppress
from typing import TYPE_CHECKING

import msgspec

from zenify.history import reader

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

WORKER_BYTES = 16_000_000  # less is read in the time that a worker takes to start
START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # a fork server needs a socket, which a sandbox forbids

Outcome = bytes | OSError  # a packed `Transcript`, or why there is none


def read_all(sizes: dict[str, int]) -> Iterator[tuple[str, Outcome]]:
    """Each path with its outcome, in no order. What a worker fails to deliver is read here."""
    waiting = dict(sizes)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    count = min(cores, len(sizes), sum(sizes.values()) // WORKER_BYTES)
    for path, outcome in _in_parallel(_shares(sizes, count)) if count > 1 else ():
        del waiting[path]
        yield path, outcome
    for path in waiting:
        yield path, _read(path)


def _shares(sizes: dict[str, int], count: int) -> list[list[str]]:
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(path)
        loads[lightest] += sizes[path]
    return shares


def _in_parallel(shares: list[list[str]]) -> Iterator[tuple[str, Outcome]]:
    import multiprocessing.connection

    process = multiprocessing.get_context(START_METHOD).Process  # type: ignore[attr-defined]
    pipes = []
    # A spawned Python imports from the folder that it starts in, which may be a stranger's repository. PYTHONSAFEPATH
    # would not do: pipx runs us with -E, which workers inherit.
    with suppress(OSError), chdir(os.path.dirname(os.__file__)):  # the error: no more processes may start
        for share in shares:
            receiver, sender = multiprocessing.Pipe(duplex=False)
            with sender:
                process(target=_work, args=(share, receiver, sender), daemon=True).start()
            pipes.append(receiver)
    while pipes:
        ready = multiprocessing.connection.wait(pipes)
        for pipe in [pipe for pipe in pipes if pipe in ready]:
            try:
                yield pipe.recv()
            except (EOFError, OSError):
                pipes.remove(pipe)


def _work(share: list[str], receiver: Connection, sender: Connection) -> None:
    receiver.close()  # so that the pipe breaks when the parent dies
    with suppress(BrokenPipeError, KeyboardInterrupt):
        for path in share:
            sender.send((path, _read(path)))


def _read(path: str) -> Outcome:
    try:
        return msgspec.msgpack.encode(reader.read(path))
    except OSError as error:
        return error
