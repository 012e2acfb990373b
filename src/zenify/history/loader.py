"""Every transcript of the history folders: from the index where its file is unchanged or gone, else read again."""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

import msgspec

from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import index, sources
from zenify.history.catalogue import Catalogue
from zenify.history.index import Index, IndexRow
from zenify.history.model import Transcript
from zenify.history.selection import History
from zenify.host.settings.setup import Setup

READER_VERSION = 4  # raise it when the reader learns something new, and files that still exist are read again
BATCH_BYTES = 250_000_000  # transcripts read between saves, and so the most that a killed run reads again
WORKER_BYTES = 16_000_000  # a smaller share is read in the time that a worker takes to start

Warn = Callable[[str], None]
# A progress bar takes the total bytes to read, and yields a function that takes each file's bytes.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None]]]

_decode = msgspec.msgpack.Decoder(Transcript).decode


def history(
    config: Config,
    folders: Sequence[str] = (),
    files: Sequence[Path] = (),
    warn: Warn = lambda _: None,
    progress: Progress = lambda _: nullcontext(lambda _: None),
) -> History:
    """The user's whole history, with these other history `folders`, and the sessions in these `files`."""
    roots = sources.chosen(config, folders)
    outside = [transcript for path in files for transcript in _read_outside(path, roots, warn)]
    prices = Prices(config, Setup(Path.cwd()).regional_ids())
    indexed = [_decode(row.packed) for root in roots for row in _rows(root, warn, progress) if row.packed]
    return History(Catalogue([*indexed, *outside]), prices, roots, files)


def _read_outside(path: Path, roots: list[Path], warn: Warn) -> list[Transcript]:
    """A session's file and its subagents', unless the history folders hold them. They do not enter the index."""
    from zenify.history import reader

    if any(path.resolve().is_relative_to(root.resolve()) for root in roots):
        return []
    subagents = [file for file, _ in transcript_files([path.with_suffix("") / "subagents"], warn)]
    return list(map(reader.read, [str(path), *subagents]))


def _rows(root: Path, warn: Warn, progress: Progress) -> list[IndexRow]:
    store, prefix, changed = Index(index.location(root), warn), os.path.join(root, ""), {}
    for path, status in transcript_files(sources.folders_in(root), warn):
        key = os.fsencode(path.removeprefix(prefix))
        if key not in store.rows or store.rows[key].stamp != _stamp(status):
            changed[path] = key, status
    if changed:
        _read(changed, store, warn, progress)
    store.report_losses()
    return [store.rows[key] for key in sorted(store.rows)]


def _read(changed: dict[str, tuple[bytes, os.stat_result]], store: Index, warn: Warn, progress: Progress) -> None:
    """Each row has the stamp from before it was read, so a file that grows meanwhile is read again next time."""
    from zenify.history import parallel, reader

    sizes = {path: status.st_size for path, (_, status) in changed.items()}
    batch: dict[bytes, IndexRow] = {}
    unsaved_bytes = 0
    with progress(sum(sizes.values())) as advance:
        for path, outcome in parallel.each(reader.read_packed, sizes, WORKER_BYTES):
            key, status = changed[path]
            if isinstance(outcome, bytes):
                batch[key] = IndexRow(_stamp(status), _with_known_home(outcome, store.rows.get(key)))
            else:
                warn(f"{path} was skipped: {outcome.strerror}")
            advance(status.st_size)
            if (unsaved_bytes := unsaved_bytes + status.st_size) > BATCH_BYTES:
                store.save(batch)
                batch, unsaved_bytes = {}, 0
    store.save(batch)


def _with_known_home(packed: bytes, earlier: IndexRow | None) -> bytes:
    """Keep a row's repository when it is read again. Once a worktree is deleted, only the earlier row knows it."""
    if not (earlier and earlier.packed):
        return packed
    before, now = _decode(earlier.packed), _decode(packed)
    if now.project == before.project:
        now.home = now.home or before.home
    return msgspec.msgpack.encode(now)


def _stamp(status: os.stat_result) -> bytes:
    return f"{READER_VERSION} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}".encode()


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
