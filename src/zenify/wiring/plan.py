"""What a command would change in a settings file, worked out without writing anything."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from zenify import wiring
from zenify.core import plugin_home
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.host import paths, settings
from zenify.core.host.settings import edits
from zenify.core.host.settings.edits import SettingsEdit
from zenify.wiring import merge, record
from zenify.wiring.record import INSTALL, Records, UndoRecord

SEGMENT_COMMAND = "observe statusline --segment"


class FileChange(NamedTuple):
    path: Path
    old: str | None  # None if there is no file
    new: str | None
    record: UndoRecord | None  # the installer's record; None once the hooks are removed
    kept_statusline: str = ""  # the user's own command, where ours was not written
    others: Mapping[str, UndoRecord] = MappingProxyType({})  # the records of the other owners that remain


def _change(path: Path, old: str | None, new: str | None, records: Records, kept_statusline: str = "") -> FileChange:
    others = {owner: saved for owner, saved in records.items() if owner != INSTALL}
    return FileChange(path, old, new, records.get(INSTALL), kept_statusline, others)


def _made_folder(path: Path, records: Records) -> bool:
    """Whether zenify made the settings' folder. Every owner records that, since any of them may be undone last."""
    return any(saved.made_folder for saved in records.values()) or not path.parent.exists()


def edit(path: Path, owner: str, wanted: Iterable[SettingsEdit]) -> FileChange:
    """Add to what `owner`, a name of letters and dashes, has changed. No two owners may share a key or an entry."""
    old, records, wanted = settings.read_text(path), record.load_all(path), tuple(wanted)
    new = edits.applied(old, wanted, path)
    original, others = _without_edits(owner, old, records)
    keys = {change.keys for change in wanted if not change.is_entry}
    earlier = [change for change in edits_of(path, owner) if change not in wanted and change.keys not in keys]
    saved = UndoRecord(original, record.digest(new), _made_folder(path, records), (*earlier, *wanted))
    return _change(path, old, new, others | {owner: saved})


def edits_of(path: Path, owner: str) -> tuple[SettingsEdit, ...]:
    saved = record.load(path, owner)
    return saved.edits if saved else ()


def undo(path: Path, *owners: str) -> FileChange:
    """Take back what `edit` did for these owners."""
    old = new = settings.read_text(path)
    settings.parse(old, path)
    records = record.load_all(path)
    for owner in owners:
        new, records = _without_edits(owner, new, records)
    return _change(path, old, new, records)


def _without_edits(owner: str, text: str | None, records: Records) -> tuple[str | None, Records]:
    if not (saved := records.get(owner)):
        return text, records
    return record.without(owner, text, records, lambda version: edits.reverted(version, saved.edits, saved.original))


def is_plain(scope: str) -> bool:
    """A project's settings are committed and shared, so they hold no path of this user's."""
    return scope == "project"


def settings_of(scope: str, workspace: Path) -> Fields:
    """Another scope's settings. The host ignores a file it cannot read, and so do we."""
    try:
        return settings.read(paths.settings_file(scope, workspace))
    except ZenifyError:
        return Fields(None)


def install(scope: str, workspace: Path, wrap: bool) -> FileChange:
    path = paths.settings_file(scope, workspace)
    if is_plain(scope) and os.path.realpath(path) == os.path.realpath(paths.settings_file("user", workspace)):
        raise ZenifyError(f"{path} is your own settings file; run this in a project, or leave out --scope")
    if is_plain(scope) and plugin_home.checkout():
        raise ZenifyError("the plugin's statusline holds your own paths, so it cannot be shared; use --scope local")
    old = settings.read_text(path)
    file = settings.parse(old, path)
    merge.check_shape(file, path)
    inherited = _inherited(scope, workspace)
    hooked = edits.as_object(old) if plugin_home.checkout() else merge.with_hooks(old, is_plain(scope))
    new, kept = _with_statusline(hooked, scope, inherited, wrap)
    records = record.load_all(path)
    original, others = _without_hooks(old, records, inherited)
    saved = UndoRecord(original, record.digest(new), _made_folder(path, records))
    return _change(path, old, new, others | {INSTALL: saved}, kept)


def _inherited(scope: str, workspace: Path) -> Fields:
    """The statusline that a wider scope sets, and that one in this scope would hide."""
    wider = reversed(paths.SCOPES[: paths.SCOPES.index(scope)])
    entries = (settings_of(other, workspace).child("statusLine") for other in wider)
    return next((entry for entry in entries if entry.raw), Fields(None))


def _users_command(entry: Fields) -> str:
    ours = wiring.recognise(entry)
    return ours.wrapped if ours else entry.text("command")


def _with_statusline(text: str, scope: str, inherited: Fields, wrap: bool) -> tuple[str, str]:
    """The new text, and the user's command if it was kept instead."""
    own = merge.parsed(text).child("statusLine")
    entry = own if own.raw else inherited
    theirs = _users_command(entry)
    if not theirs:
        return merge.with_statusline(text, wiring.command(wiring.STATUSLINE, is_plain(scope)), own), ""
    would_publish = is_plain(scope) and entry is inherited
    if would_publish or SEGMENT_COMMAND in theirs or not (wrap or wiring.recognise(entry)):
        return text, theirs
    return merge.with_statusline(text, wiring.command(wiring.STATUSLINE, is_plain(scope), theirs), entry), ""


def uninstall(scope: str, workspace: Path) -> FileChange:
    """Take back what every owner did."""
    path = paths.settings_file(scope, workspace)
    change = undo(path, *sorted(record.load_all(path).keys() - {INSTALL}))
    records = {INSTALL: change.record} if change.record else {}
    new, _ = _without_hooks(change.new, records, _inherited(scope, workspace))
    return FileChange(path, change.old, new, None)


def _without_hooks(text: str | None, records: Records, inherited: Fields) -> tuple[str | None, Records]:
    original = merge.parsed(records[INSTALL].original if INSTALL in records else None)
    command = _users_command(inherited)
    return record.without(INSTALL, text, records, lambda version: merge.without_ours(version, original, command))


Change = FileChange  # its released name
