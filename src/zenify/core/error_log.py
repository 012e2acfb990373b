"""The bounded log of errors that hooks swallowed, which `zenify doctor` reports."""

import os
import time

from zenify.core import fastjson, files, folders, text
from zenify.core.fields import Fields

MAX_BYTES = 64_000  # one older file of this size is kept beside it
MESSAGE_CHARS = 300


def path() -> str:
    return folders.state("errors.jsonl")


def record(source: str, error: BaseException) -> None:
    """Add an error to the log. This never raises, since there is nowhere else to report to."""
    from zenify.core import secrets

    message = text.shorten(secrets.masked(f"{type(error).__name__}: {error}"[: 20 * MESSAGE_CHARS]), MESSAGE_CHARS)
    entry = {"time": int(time.time()), "source": text.shorten(source, 40), "error": message}
    try:
        files.make_private_folder(folders.state())
        if os.path.exists(path()) and os.path.getsize(path()) > MAX_BYTES:
            os.replace(path(), path() + ".1")
        files.append(path(), b"\n" + fastjson.dumps(entry))  # the line end comes first, to close a torn entry
    except OSError:
        pass


def entries() -> list[Fields]:
    """The logged errors, the oldest first. Each has `time`, `source` and `error`."""
    data = b"".join(files.read_if_present(name) or b"" for name in (path() + ".1", path()))
    return [entry for entry in map(Fields.parse, data.splitlines()) if entry.text("error")]
