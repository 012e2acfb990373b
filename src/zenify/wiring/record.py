"""What a settings file held before the install, so that uninstall can put back the very same bytes."""

import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, folders
from zenify.core.fields import Fields

VERSION = 1


class Record(NamedTuple):
    original: str | None  # None if there was no file
    installed: str  # the digest of the text that install wrote
    made_folder: bool


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def _path(settings: Path) -> str:
    return folders.state("installs", f"{digest(os.path.realpath(settings))[:16]}.json")


def load(settings: Path) -> Record | None:
    """None if it is missing or damaged, and uninstall then removes our entries one by one."""
    stored = Fields.parse(files.read_if_present(_path(settings)) or b"{}")
    original = stored.raw.get("original")
    if stored.count("version") != VERSION or not isinstance(original, str | None):
        return None
    if stored.text("original_digest") != digest(json.dumps(original)):
        return None
    return Record(original, stored.text("installed"), stored.flag("made_folder"))


def save(settings: Path, record: Record) -> None:
    about = {"version": VERSION, "settings": str(settings), "original_digest": digest(json.dumps(record.original))}
    files.make_private_folder(os.path.dirname(_path(settings)))
    files.write_atomic(_path(settings), json.dumps(about | record._asdict(), indent=2).encode(), files.PRIVATE_FILE)


def forget(settings: Path) -> None:
    Path(_path(settings)).unlink(missing_ok=True)


def back_up(settings: Path, text: str) -> str:
    """Into the private state folder: settings can hold keys, and a project's folder gets committed."""
    path = folders.state("backups", f"{settings.stem}-{digest(text)[:12]}.json")
    files.make_private_folder(os.path.dirname(path))
    files.write_atomic(path, text.encode(), files.PRIVATE_FILE)
    return path
