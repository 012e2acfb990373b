"""The SQLite index: one row for each transcript ever read from one projects folder.

It outlives the transcripts, so it is the user's data: no row is deleted, and a damaged file is set aside. Trouble with
the index costs time and is reported, but never costs the answer.
"""

import hashlib
import os
import sqlite3
import tempfile
import zlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, folders

VERSION = 1
BUSY_SECONDS = 5  # another run holds the lock for one batch, a fraction of a second
DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)  # the last: a table that is not ours
SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS transcripts (path BLOB PRIMARY KEY, stamp BLOB, checksum INTEGER, packed BLOB);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Row(NamedTuple):
    stamp: bytes  # changes when the file does
    packed: bytes  # a `Transcript` in MessagePack


class NewerIndexError(sqlite3.Error):
    pass


def location(projects: Path) -> str:
    name = hashlib.sha256(os.fsencode(os.path.realpath(projects))).hexdigest()[:16]
    return folders.state("index", f"{name}.sqlite3")


class Index:
    """Rows are keyed by the transcript's path within the projects folder."""

    def __init__(self, path: str, warn: Callable[[str], None]) -> None:
        self.path, self.warn = path, warn
        self.writable = True

    def load(self) -> dict[bytes, Row]:
        rows: dict[bytes, Row] = {}
        try:
            if os.path.exists(self.path) and not self._load_into(rows):
                self._set_aside(rows)
        except (sqlite3.Error, OSError) as error:
            self.writable = False
            self.warn(f"the index {self.path} cannot be used ({_cause(error)}); deleted transcripts are not counted")
        return rows

    def save(self, rows: dict[bytes, Row]) -> None:
        if not (rows and self.writable):
            return
        try:
            files.make_private_folder(os.path.dirname(self.path))
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, files.PRIVATE_FILE))
            with closing(self._connect()) as database, database:
                if not _version(database):
                    database.executescript(SCHEMA)
                values = [(path, row.stamp, _checksum(path, row), row.packed) for path, row in rows.items()]
                database.executemany("REPLACE INTO transcripts VALUES (?, ?, ?, ?)", values)
        except (sqlite3.Error, OSError) as error:
            self.writable = False
            self.warn(f"the index {self.path} cannot be updated ({_cause(error)}); the figures are complete")

    def _connect(self) -> sqlite3.Connection:
        if not os.path.isfile(self.path):
            raise OSError(0, "Not a regular file")
        database = sqlite3.connect(self.path, timeout=BUSY_SECONDS)
        database.text_factory = bytes
        return database

    def _load_into(self, rows: dict[bytes, Row]) -> bool:
        """Take every sound row, and say whether all were."""
        sound = True
        try:
            with closing(self._connect()) as database:
                query = "SELECT path, stamp, checksum, packed FROM transcripts"
                for path, stamp, checksum, packed in database.execute(query) if _version(database) else ():
                    row = Row(stamp, packed)
                    if type(path) is type(stamp) is type(packed) is bytes and checksum == _checksum(path, row):
                        rows[path] = row
                    else:
                        sound = False
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF not in DAMAGE:
                raise
            return False
        except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes
            return False
        return sound

    def _set_aside(self, saved: dict[bytes, Row]) -> None:
        folder, name = os.path.split(self.path)
        descriptor, aside = tempfile.mkstemp(prefix=f"{name}.damaged-", dir=folder)
        os.close(descriptor)
        os.replace(self.path, aside)
        self.warn(f"the index was damaged, and is rebuilt from what is left; the old file is now {aside}")
        self.save(saved)


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    if version > VERSION:
        raise NewerIndexError("a newer zenify wrote it")
    return version


def _checksum(path: bytes, row: Row) -> int:
    """SQLite does not notice damage inside a value."""
    return zlib.crc32(row.packed, zlib.crc32(path + row.stamp))


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
