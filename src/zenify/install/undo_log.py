"""The one record of what zenify has changed in a file, from which any change can be taken back to the very same bytes.

The files are the host's settings, zenify's configuration and auto's choice. Each has a list of changes, saved whole.
A change is listed before it is made, and stays listed until after it is undone. So the list may hold a change that the
file lacks, whose reverse does nothing, but the file never holds one that the list lacks.
"""

import hashlib
import itertools
import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zenify.core import files, folders
from zenify.core.fields import Fields
from zenify.host.settings.edits import SettingsEdit

VERSION = 2
INSTALL = "install"
KEPT_BACKUPS = 20  # this many are kept however old; an undo uses the record's text, not a backup
BACKUP_SECONDS = 30 * 86_400  # time enough to notice that a change went wrong


class UndoRecord(NamedTuple):
    """One change to a file."""

    original: str | None  # None if there was no file
    installed: str  # the digest of the text that took its place
    made_folder: bool
    edits: tuple[SettingsEdit, ...] = ()  # the installer lists none: it knows its entries by their commands
    owner: str = INSTALL  # whatever can be undone on its own: the install, `auto` or `tune`
    time: int = 0


Records = tuple[UndoRecord, ...]  # the earliest first
# Takes a change's edits out of a text, given the text before that change.
Revert = Callable[[str, Iterable[SettingsEdit], str | None], str | None]


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()


def location(path: Path) -> Path:
    return Path(folders.state("installs", f"{fingerprint(os.path.realpath(path))[:16]}.json"))


def _beside(own: Path) -> list[Path]:
    """Version 1 kept only the install in the record, and each other owner in a file of its own."""
    return sorted(own.parent.glob(f"{own.stem}.*.json"))


def load_all(path: Path) -> Records:
    """The changes to a file. A damaged one is left out, and uninstall then removes our entries one by one."""
    own = location(path)
    if _stored(own).count("version") == VERSION:
        return tuple(_read(own))
    found = [saved for file in (own, *_beside(own)) for saved in _read(file)]
    # Version 1 stored no order, but each change began with the text that the one before it wrote.
    return max(
        itertools.permutations(found),
        key=lambda order: sum(a.installed == fingerprint(b.original or "") for a, b in itertools.pairwise(order)),
    )


def _stored(file: Path) -> Fields:
    return Fields.parse(files.read_if_present(str(file)) or b"")


def _read(file: Path) -> Iterator[UndoRecord]:
    stored = _stored(file)
    for entry in {1: [stored], VERSION: stored.children("changes")}.get(stored.count("version"), []):
        original = entry.raw.get("original")
        if isinstance(original, str | None) and entry.text("original_digest") == fingerprint(json.dumps(original)):
            edits = tuple(
                SettingsEdit(tuple(map(str, edit.items("keys"))), edit.raw.get("value"), edit.flag("is_entry"))
                for edit in entry.children("edits")
            )
            owner = entry.text("owner") or file.stem.partition(".")[2].removesuffix("-prefix") or INSTALL
            made = entry.count("time") or int(file.stat().st_mtime)  # the first release stored no time
            yield UndoRecord(original, entry.text("installed"), entry.flag("made_folder"), edits, owner, made)


def _entry(saved: UndoRecord) -> dict[str, object]:
    edits = [edit._asdict() for edit in saved.edits]
    return saved._asdict() | {"edits": edits, "original_digest": fingerprint(json.dumps(saved.original))}


def save_all(path: Path, records: Records) -> None:
    if records == load_all(path):
        return
    own = location(path)
    if records:
        stored = json.dumps({"version": VERSION, "file": str(path), "changes": list(map(_entry, records))}, indent=2)
        files.make_private_folder(str(own.parent))
        files.write_atomic(str(own), stored.encode(), files.PRIVATE_FILE)
    for file in _beside(own) + ([] if records else [own]):
        file.unlink(missing_ok=True)


def first_time() -> float | None:
    """When zenify first changed a file, among the changes that are not undone."""
    stored = Path(folders.state("installs")).glob("*.json")
    return min((saved.time for file in stored if file.is_file() for saved in _read(file)), default=None)


def back_up(settings: Path, text: str) -> None:
    """It goes into the private state folder, since settings can hold keys, and a project's folder gets committed."""
    path = folders.state("backups", f"{settings.stem}-{fingerprint(text)[:12]}.json")
    files.make_private_folder(os.path.dirname(path))
    files.write_atomic(path, text.encode(), files.PRIVATE_FILE)
    with suppress(OSError):  # tidying must not stop the change
        backups = sorted((file.stat().st_mtime, file) for file in Path(path).parent.glob(f"*-{'[0-9a-f]' * 12}.json"))
        for made, file in backups[:-KEPT_BACKUPS]:
            if made < time.time() - BACKUP_SECONDS:
                file.unlink()


def without(undone: Records, text: str | None, kept: Records, revert: Revert) -> tuple[str | None, Records]:
    """The file's text and its other changes, as if those in `undone` had never been made. Nothing is validated.

    The text that a change wrote becomes the text that it found; any other goes through `revert`. Doing the same to the
    texts in the other changes is what lets owners be undone in any order, and still end at the first bytes.
    """

    def before(version: str | None) -> str | None:
        for saved in reversed(undone):
            if version is not None:
                is_untouched = saved.installed == fingerprint(version)
                version = saved.original if is_untouched else revert(version, saved.edits, saved.original)
        return version

    def rebased(saved: UndoRecord) -> UndoRecord:
        installed = fingerprint(before(known[saved.installed]) or "") if saved.installed in known else saved.installed
        return saved._replace(original=before(saved.original), installed=installed)

    known = {fingerprint(one): one for one in (text, *(saved.original for saved in kept + undone)) if one}
    return before(text), tuple(map(rebased, kept))
