"""The SQLite index: one row for each transcript ever read from one projects folder.

It outlives the transcripts, so it is the user's data: no row is deleted, and a damaged file is kept beside the
one rebuilt from it. Trouble with the index is reported, and never costs the figures of a transcript that exists.
"""

import hashlib
import os
import sqlite3
import time
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from zenify.core import files, folders, text
from zenify.history import migration

VERSION = 4
BUSY_SECONDS = 5  # another run holds the lock for one batch, a fraction of a second
# The last of these errors means that the table is not ours.
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
UNNAMED = b""  # the key for lost rows whose paths were lost too
ALL_ROWS = "SELECT path, stamp, checksum, packed FROM transcripts"
SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS transcripts (path BLOB PRIMARY KEY, stamp BLOB, checksum INTEGER, packed BLOB);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class IndexRow(NamedTuple):
    stamp: bytes  # changes when the file does
    packed: bytes  # a `Transcript` in MessagePack


def location(projects: Path) -> str:
    name = hashlib.sha256(os.fsencode(os.path.realpath(projects))).hexdigest()[:16]
    return folders.state("index", f"{name}.sqlite3")


class Index:
    """Rows are keyed by the transcript's path within the projects folder.

    A row that damage destroyed leaves one with nothing packed, whose stamp is the name of the damaged file.
    """

    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        self.path, self.warn = path, warn
        self.writable = True
        self.rows: dict[bytes, IndexRow] = {}
        try:
            if os.path.exists(path):
                self._load()
        except (sqlite3.Error, OSError) as error:
            self.writable = False
            warn(f"the index {path} cannot be used ({_cause(error)}); deleted transcripts are not counted")
        old = {key: row for key, row in self.rows.items() if migration.is_old(row.packed)}
        self.save({key: IndexRow(row.stamp, migration.upgraded(row.packed)) for key, row in old.items()})

    def save(self, rows: dict[bytes, IndexRow]) -> None:
        self.rows |= rows
        if not (rows and self.writable):
            return
        try:
            files.make_private_folder(os.path.dirname(self.path))
            _write(self.path, rows)
        except (sqlite3.Error, OSError) as error:
            if _is_damage(error):  # the damage is in a page that only writing uses
                self._rebuild()
            else:
                self.writable = False
                self.warn(f"the index {self.path} cannot be updated ({_cause(error)}); existing files are all counted")

    def report_losses(self) -> None:
        """Warn of rows that damage lost, until the user deletes the damaged file.

        Call it once every existing transcript has been saved.
        """
        folder = os.path.dirname(self.path)
        marks = {key: os.path.join(folder, os.fsdecode(row.stamp)) for key, row in self.rows.items() if not row.packed}
        if lost := {key: file for key, file in marks.items() if os.path.exists(file)}:
            named = len(lost.keys() - {UNNAMED})
            count = text.plural(named, "deleted transcript")
            count = f"at least {count}" if UNNAMED in lost else count
            amount = count if named else "any deleted transcript that it held"
            remedy = f"; to stop this notice, delete {', '.join(sorted(set(lost.values())))}" if self.writable else ""
            self.warn(f"the figures are incomplete: damage to the index lost {amount}{remedy}")

    def _load(self) -> None:
        """Take every sound row. The table's own list of paths tells which are missing, and leads past a bad page."""
        with closing(_connect(self.path)) as database:
            database.executescript("PRAGMA writable_schema = ON; BEGIN")  # SQLite then reads a file that is cut short
            tables, readable = _fetch(database, "SELECT * FROM sqlite_master")
            if readable and not (_version(database) or tables):  # a run was killed while creating it
                return
            records, all_scanned = _fetch(database, ALL_ROWS)
            listed, all_listed = _fetch(database, "SELECT path FROM transcripts")
            keys = {key for (key,) in listed if isinstance(key, bytes)}
            for key in () if all_scanned else keys - {record[0] for record in records}:
                records += _fetch(database, f"{ALL_ROWS} WHERE path = ?", key)[0]
        self.rows = {record[0]: row for record in records if (row := _sound_row(record))}
        all_sound = all_scanned and len(self.rows) == len(records)
        if not (all_sound and all_listed and keys == self.rows.keys()):
            unnamed = () if all_listed else (UNNAMED,)
            self._rebuild(() if all_sound and len(keys) <= len(records) else [*keys - self.rows.keys(), *unnamed])

    def _rebuild(self, lost: Collection[bytes] = ()) -> None:
        """The damaged file stays in place until both its copy and the new one are whole."""
        mark = f"{int(time.time())}-{os.getpid()}"
        aside, fresh = f"{self.path}.damaged-{mark}", f"{self.path}.new-{mark}"
        try:
            self._mark(lost, aside)
            _write(fresh, self.rows)
            with files.open_regular(self.path) as file:
                files.write_atomic(aside, file.read(), files.PRIVATE_FILE)
            os.replace(fresh, self.path)
            self.warn(f"the index was damaged, and is rebuilt from what is left; the old file is now {aside}")
        except (sqlite3.Error, OSError) as error:
            for unfinished in (fresh, f"{fresh}-journal", aside):
                with suppress(OSError):
                    os.unlink(unfinished)
            self.writable = False
            self._mark(lost, self.path)
            self.warn(f"the index {self.path} is damaged, and cannot be rebuilt ({_cause(error)}); it is left as it is")

    def _mark(self, lost: Collection[bytes], damaged_file: str) -> None:
        self.rows |= dict.fromkeys(lost, IndexRow(os.fsencode(os.path.basename(damaged_file)), b""))


def _fetch(database: sqlite3.Connection, query: str, *values: bytes) -> tuple[list[Any], bool]:
    """A query's records as far as damage lets it get, and whether it got to the end."""
    records: list[Any] = []
    try:
        records.extend(database.execute(query, values))
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:  # SQLite's complaint quotes the damaged bytes
        if not _is_damage(error):
            raise
        return records, False
    return records, True


def _connect(path: str) -> sqlite3.Connection:
    if not os.path.isfile(path):
        raise OSError(0, "Not a regular file")
    database = sqlite3.connect(path, timeout=BUSY_SECONDS)
    database.text_factory = bytes
    return database


def _write(path: str, rows: dict[bytes, IndexRow]) -> None:
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, files.PRIVATE_FILE))
    with closing(_connect(path)) as database, database:
        if _version(database) < VERSION:
            database.executescript(SCHEMA)
        values = [(key, row.stamp, _checksum(key, row), row.packed) for key, row in rows.items()]
        database.executemany("REPLACE INTO transcripts VALUES (?, ?, ?, ?)", values)


def _sound_row(record: Sequence[object]) -> IndexRow | None:
    match record:
        case [bytes(path), bytes(stamp), checksum, bytes(packed)]:
            row = IndexRow(stamp, packed)
            return row if checksum == _checksum(path, row) else None
    return None


def _is_damage(error: Exception) -> bool:
    return isinstance(error, UnicodeDecodeError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in DAMAGE


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise sqlite3.Error("a newer zenify wrote it")
    return version


def _checksum(path: bytes, row: IndexRow) -> int:
    """A row's checksum, which is needed because SQLite does not notice damage inside a value."""
    return zlib.crc32(row.packed, zlib.crc32(path + row.stamp))


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
