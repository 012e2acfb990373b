"""Every transcript of a projects folder: from the index where the file is unchanged or gone, and read again if not."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from zenify.history import index
from zenify.history.index import Index, Row
from zenify.history.model import Transcript

READER_VERSION = 1  # raise it when the reader learns something new, and files that still exist are read again
BATCH_BYTES = 250_000_000  # of transcripts between saves: the most that a killed run has to read again

Warn = Callable[[str], None]
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]  # given the bytes to read; told of each file

_unpack = msgspec.msgpack.Decoder(Transcript).decode


def load(projects: Path, warn: Warn, progress: Progress) -> list[Transcript]:
    projects = projects.absolute()
    store = Index(index.location(projects), warn)
    rows = store.load()
    prefix = os.path.join(projects, "")
    changed = {}
    for path, status in _files(projects, warn):
        key = os.fsencode(path.removeprefix(prefix))
        if key not in rows or rows[key].stamp != _stamp(status):
            changed[path] = key, status
    for batch in _read(changed, warn, progress) if changed else ():
        store.save(batch)
        rows.update(batch)
    store.report_losses()
    return [_unpack(rows.pop(key).packed) for key in sorted(rows)]


def _stamp(status: os.stat_result) -> bytes:
    return f"{READER_VERSION} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


def _read(
    changed: dict[str, tuple[bytes, os.stat_result]], warn: Warn, progress: Progress
) -> Iterator[dict[bytes, Row]]:
    """Each row has the stamp from before it was read, so a file that grows meanwhile is read again next time."""
    from zenify.history import workers

    sizes = {path: status.st_size for path, (_, status) in changed.items()}
    batch: dict[bytes, Row] = {}
    unsaved_bytes = 0
    with progress(sum(sizes.values())) as advance:
        for path, outcome in workers.read_all(sizes):
            key, status = changed[path]
            if isinstance(outcome, bytes):
                batch[key] = Row(_stamp(status), outcome)
            else:
                warn(f"{path} was skipped: {outcome.strerror}")
            advance(status.st_size)
            if (unsaved_bytes := unsaved_bytes + status.st_size) > BATCH_BYTES:
                yield batch
                batch, unsaved_bytes = {}, 0
    yield batch


def _files(projects: Path, warn: Warn) -> Iterator[tuple[str, os.stat_result]]:
    """Linked folders are followed, each once."""
    waiting, visited = [str(projects)], set()
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode) and path.endswith(".jsonl"):
                yield path, status
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in visited:
                visited.add((status.st_dev, status.st_ino))
                waiting += [found.path for found in os.scandir(path) if found.name.endswith(".jsonl") or found.is_dir()]
        except FileNotFoundError:  # the host has just deleted it, or has never run
            pass
        except OSError as error:
            warn(f"{path} was skipped: {error.strerror}")
