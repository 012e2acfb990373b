"""Every transcript of the history folders: from the index where its file is unchanged or gone, else read again."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec

from zenify.history import index
from zenify.history.index import Index, IndexRow
from zenify.history.model import ContextPart, Outline, Request, SizedResult, Thread, Transcript, WithPackedThreads
from zenify.history.packed_list import PackedList
from zenify.history.sources import HistorySource

READER_VERSION = 3  # raise it when the reader learns something new, and files that still exist are read again
BATCH_BYTES = 250_000_000  # transcripts read between saves, and so the most that a killed run reads again
WORKER_BYTES = 16_000_000  # a smaller share is read in the time that a worker takes to start

Warn = Callable[[str], None]
# A progress bar takes the total bytes to read, and yields a function that takes each file's bytes.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]

_unpack = msgspec.msgpack.Decoder(Transcript).decode
_unpack_outline = msgspec.msgpack.Decoder(Outline).decode
_unpack_lightly = msgspec.msgpack.Decoder(WithPackedThreads).decode


class Packed(Sequence[Transcript]):
    """Transcripts that are unpacked each time they are used: packed, they take a fifth of the memory."""

    def __init__(self, rows: list[bytes]) -> None:
        self.rows = rows

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: int) -> Transcript:  # type: ignore[override]
        return _unpack(self.rows[place])

    def outlines(self) -> Iterator[Outline]:
        return map(_unpack_outline, self.rows)

    def light(self) -> list[Transcript]:
        """The transcripts, for a report that holds them all. Their requests, results and parts stay packed."""
        return list(map(_light, self.rows))

    def including(self, others: Sequence[Transcript]) -> "Packed":
        return Packed([*self.rows, *map(msgspec.msgpack.encode, others)])


def _light(row: bytes) -> Transcript:
    transcript = _unpack_lightly(row)
    for stored in transcript.threads:
        thread: Thread = stored
        thread.requests = PackedList(stored.requests, Request)
        thread.results = PackedList(stored.results, SizedResult)
        thread.parts = PackedList(stored.parts, ContextPart)
    return transcript


def load(projects: Path, warn: Warn, progress: Progress) -> list[Transcript]:
    return list(load_all([HistorySource(projects.absolute())], warn, progress))


def load_all(sources: list[HistorySource], warn: Warn, progress: Progress) -> Packed:
    return Packed([packed for source in sources for packed in _rows(source, warn, progress)])


def read_outside(path: Path, sources: list[HistorySource], warn: Warn) -> list[Transcript]:
    """A session's file and its subagents', unless the history folders hold them. They do not enter the index."""
    from zenify.history import reader

    if any(path.resolve().is_relative_to(source.root.resolve()) for source in sources):
        return []
    return [
        reader.read(str(path)),
        *(reader.read(file) for file, _ in transcript_files([path.with_suffix("") / "subagents"], warn)),
    ]


def _rows(source: HistorySource, warn: Warn, progress: Progress) -> list[bytes]:
    store = Index(index.location(source.root), warn)
    rows = {key: row for key, row in store.rows.items() if row.packed}
    prefix = os.path.join(source.root, "")
    changed = {}
    for path, status in transcript_files(source.folders(), warn):
        key = os.fsencode(path.removeprefix(prefix))
        if key not in rows or rows[key].stamp != _stamp(status):
            changed[path] = key, status
    for batch in _read(changed, warn, progress) if changed else ():
        batch |= {key: _keep_home(row, rows[key]) for key, row in batch.items() if key in rows}
        store.save(batch)
        rows.update(batch)
    store.report_losses()
    return [rows[key].packed for key in sorted(rows)]


def _keep_home(row: IndexRow, earlier: IndexRow) -> IndexRow:
    """Keep a row's repository when it is read again. Once a worktree is deleted, only the earlier row knows it."""
    before = _unpack(earlier.packed)
    if not before.home or (now := _unpack(row.packed)).home or now.project != before.project:
        return row
    now.home = before.home
    return IndexRow(row.stamp, msgspec.msgpack.encode(now))


def _stamp(status: os.stat_result) -> bytes:
    return f"{READER_VERSION} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


def _read(
    changed: dict[str, tuple[bytes, os.stat_result]], warn: Warn, progress: Progress
) -> Iterator[dict[bytes, IndexRow]]:
    """Each row has the stamp from before it was read, so a file that grows meanwhile is read again next time."""
    from zenify.history import parallel, reader

    sizes = {path: status.st_size for path, (_, status) in changed.items()}
    batch: dict[bytes, IndexRow] = {}
    unsaved_bytes = 0
    with progress(sum(sizes.values())) as advance:
        for path, outcome in parallel.each(reader.read_packed, sizes, WORKER_BYTES):
            key, status = changed[path]
            if isinstance(outcome, bytes):
                batch[key] = IndexRow(_stamp(status), outcome)
            else:
                warn(f"{path} was skipped: {outcome.strerror}")
            advance(status.st_size)
            if (unsaved_bytes := unsaved_bytes + status.st_size) > BATCH_BYTES:
                yield batch
                batch, unsaved_bytes = {}, 0
    yield batch


def transcript_files(folders: list[Path], warn: Warn) -> Iterator[tuple[str, os.stat_result]]:
    """Linked folders are followed, each once."""
    waiting, visited = list(map(str, folders)), set()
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
