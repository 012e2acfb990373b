"""Read many transcripts on all cores."""

from collections.abc import Iterator

import msgspec

from zenify.history import parallel, reader

WORKER_BYTES = 16_000_000  # a smaller share is read in the time that a worker takes to start

Outcome = bytes | OSError  # a packed `Transcript`, or why there is none


def read_all(sizes: dict[str, int]) -> Iterator[tuple[str, Outcome]]:
    """Each path with its outcome, in no order."""
    count = min(parallel.cores(), len(sizes), sum(sizes.values()) // WORKER_BYTES)
    return parallel.each(_read, _shares(sizes, max(count, 1)))


def _shares(sizes: dict[str, int], count: int) -> list[list[str]]:
    shares: list[list[str]] = [[] for _ in range(count)]
    loads = [0] * count
    for path in sorted(sizes, key=sizes.__getitem__, reverse=True):
        lightest = loads.index(min(loads))
        shares[lightest].append(path)
        loads[lightest] += sizes[path]
    return shares


def _read(path: str) -> Outcome:
    try:
        return msgspec.msgpack.encode(reader.read(path))
    except OSError as error:
        return error
