"""A file of successive versions of one JSON object, a line each. The last whole line is the current one.

A kill or a full disk tears only the line being added, and appending is cheaper than replacing a file.
"""

import os

from zenify.core import fastjson, files
from zenify.core.fields import Fields

RESTART_BYTES = 64_000  # keeps a read as cheap at the 10,000th version as at the first


def latest(path: str) -> Fields | None:
    """The current version. It is None if there is no file, and empty if no line of the file is whole."""
    data = files.read_if_present(path)
    if data is None:
        return None
    end = len(data)
    while end > 0:
        start = data.rfind(b"\n", 0, end) + 1
        if start < end and (snapshot := Fields.parse(data[start:end])).raw:
            return snapshot
        end = start - 1
    return Fields(None)


def save(path: str, snapshot: dict[str, object]) -> None:
    """Add a version, while the caller holds the lock. The file never exists without a whole line in it."""
    line = fastjson.dumps(snapshot)
    if not os.path.exists(path) or os.path.getsize(path) >= RESTART_BYTES:
        try:
            return files.write_atomic(path, line)
        except PermissionError:  # on Windows a file that a reader holds cannot be replaced, but can grow
            if not os.path.exists(path):
                raise
    return files.append(path, b"\n" + line)
