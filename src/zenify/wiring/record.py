"""What a settings file held before each owner changed it, so that undoing can put back the very same bytes.

An owner is whatever can be undone on its own: the install, `auto`, or one of `tune`'s changes. Each has one file.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, folders
from zenify.core.fields import Fields
from zenify.core.host.settings.edits import SettingsEdit

VERSION = 1
INSTALL = "install"
KEPT_BACKUPS = 20  # this many are kept however old; an undo uses the record's text, not a backup
BACKUP_SECONDS = 30 * 86_400  # time enough to notice that a change went wrong


class UndoRecord(NamedTuple):
    original: str | None  # None if there was no file
    installed: str  # the digest of the text that the owner wrote
    made_folder: bool
    edits: tuple[SettingsEdit, ...] = ()  # the installer lists none: it knows its entries by their commands


Records = dict[str, UndoRecord]  # by owner


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def _path(settings: Path, owner: str) -> Path:
    name = digest(os.path.realpath(settings))[:16]
    return Path(folders.state("installs", f"{name}.json" if owner == INSTALL else f"{name}.{owner}.json"))


def load(settings: Path, owner: str = INSTALL) -> UndoRecord | None:
    """An owner's record, or None if it is missing or damaged. Uninstall then removes our entries one by one."""
    stored = Fields.parse(files.read_if_present(str(_path(settings, owner))) or b"{}")
    original = stored.raw.get("original")
    if stored.count("version") != VERSION or not isinstance(original, str | None):
        return None
    if stored.text("original_digest") != digest(json.dumps(original)):
        return None
    edits = (
        SettingsEdit(tuple(map(str, edit.items("keys"))), edit.raw.get("value"), edit.flag("is_entry"))
        for edit in stored.children("edits")
    )
    return UndoRecord(original, stored.text("installed"), stored.flag("made_folder"), tuple(edits))


def load_all(settings: Path) -> Records:
    pattern = _path(settings, "*")
    owners = [INSTALL, *sorted(file.name.split(".")[1] for file in pattern.parent.glob(pattern.name))]
    return {owner: saved for owner in owners if (saved := load(settings, owner))}


def save(settings: Path, record: UndoRecord, owner: str = INSTALL) -> None:
    about = {"version": VERSION, "settings": str(settings), "original_digest": digest(json.dumps(record.original))}
    stored = about | record._asdict() | {"edits": [edit._asdict() for edit in record.edits]}
    stored["time"] = _made(_path(settings, owner)) or int(time.time())
    files.make_private_folder(str(_path(settings, owner).parent))
    files.write_atomic(str(_path(settings, owner)), json.dumps(stored, indent=2).encode(), files.PRIVATE_FILE)


def first_time() -> float | None:
    """When zenify first changed a settings file, among the changes that are not undone."""
    return min(filter(None, map(_made, Path(folders.state("installs")).glob("*.json"))), default=None)


def _made(file: Path) -> float | None:
    """When a record was made. The first release's records hold no time, so the file's own time stands in."""
    try:
        return Fields.parse(file.read_bytes()).count("time") or int(file.stat().st_mtime)
    except OSError:
        return None


def forget(settings: Path, owner: str = INSTALL) -> None:
    _path(settings, owner).unlink(missing_ok=True)


def back_up(settings: Path, text: str) -> str:
    """Save a backup, and return its path.

    It goes into the private state folder, since settings can hold keys, and a project's folder gets committed.
    """
    path = folders.state("backups", f"{settings.stem}-{digest(text)[:12]}.json")
    files.make_private_folder(os.path.dirname(path))
    files.write_atomic(path, text.encode(), files.PRIVATE_FILE)
    with suppress(OSError):  # tidying must not stop the change
        _prune_backups(Path(path).parent)
    return path


def _prune_backups(folder: Path) -> None:
    backups = sorted((file.stat().st_mtime, file) for file in folder.glob(f"*-{'[0-9a-f]' * 12}.json"))
    for made, file in backups[:-KEPT_BACKUPS]:
        if made < time.time() - BACKUP_SECONDS:
            file.unlink()


def without(owner: str, text: str | None, records: Records, revert: Callable[[str], str]) -> tuple[str | None, Records]:
    """The file's text and the others' records, as if `owner` had never changed it.

    The text that it wrote becomes the text that it found; any other goes through `revert`. Doing the same to the texts
    in the others' records is what lets owners be undone in any order, and still end at the first bytes.
    """
    saved = records.get(owner)

    def undone(version: str | None) -> str | None:
        if version is None:
            return None
        return saved.original if saved and saved.installed == digest(version) else revert(version)

    versions = filter(None, (text, *(theirs.original for theirs in records.values())))
    renamed = {digest(version): digest(undone(version) or "") for version in versions}
    return undone(text), {
        other: theirs._replace(
            original=undone(theirs.original), installed=renamed.get(theirs.installed, theirs.installed)
        )
        for other, theirs in records.items()
        if other != owner
    }


Record = UndoRecord  # its released name
