"""What `zenify auto on` has stored. The statusline can afford to load this."""

import os

from zenify.core import files, folders
from zenify.core.fields import Fields

VERSION = 2
_PRIME = 2**64 - 59  # a path modulo this prime serves as its hash, since hashlib is a slow import


def path() -> str:
    """Each of the host's config folders has its own settings, and so its own file here."""
    name = int.from_bytes(os.fsencode(os.path.realpath(folders.of_host()))) % _PRIME
    return folders.state("auto", f"{name:016x}.json")


def load() -> Fields:
    """`budget` and `fold` as they were chosen, `since` when, and the budget written as the host's `window`, or 0."""
    try:
        ever_on = os.path.isdir(folders.state("auto"))  # cheaper to ask than `path`, which resolves links
        data = files.read_if_present(path()) if ever_on else None
        return parse(data, int(os.path.getmtime(path()))) if data else Fields(None)
    except (OSError, ValueError):
        return Fields(None)


def parse(data: bytes, written: int = 0) -> Fields:
    """Version 1 always wrote a window, and stored no time."""
    stored = Fields.parse(data)
    if stored.count("version") == 1:
        return Fields({"since": written} | stored.raw | {"window": stored.count("budget")})
    return stored if stored.count("version") else Fields(None)
