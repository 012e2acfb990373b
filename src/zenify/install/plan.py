"""What a command would change in a file, worked out without writing anything."""

import os
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from zenify.core import plugin_home
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.host import paths, settings
from zenify.host.settings import edits, setup
from zenify.host.settings.edits import SettingsEdit
from zenify.install import merge, undo_log, wiring
from zenify.install.undo_log import INSTALL, Records, UndoRecord

SEGMENT_COMMAND = "observe statusline --segment"


class FileChange(NamedTuple):
    path: Path
    old: str | None  # None if there is no file
    new: str | None
    record: UndoRecord | None  # of this change; None for an undo, or where there is nothing new to record
    kept_statusline: str = ""  # the user's own command, where ours was not written
    kept: Records = ()  # the earlier changes that remain
    undone: Records = ()

    @property
    def records(self) -> Records:
        """The file's changes once this one is made."""
        return (*self.kept, self.record) if self.record else self.kept


def rewrite(path: Path, owner: str, old: str | None, new: str | None, made: Iterable[SettingsEdit] = ()) -> FileChange:
    """A change by `owner`, whose edits are `made`."""
    kept = undo_log.load_all(path)
    if new == old and any(saved.owner == owner for saved in kept):
        return FileChange(path, old, new, None, kept=kept)
    # Every change says whether zenify made the folder, since any of them may be undone last.
    made_folder = any(saved.made_folder for saved in kept) or not path.parent.exists()
    saved = UndoRecord(old, undo_log.fingerprint(new or ""), made_folder, tuple(made), owner, int(time.time()))
    return FileChange(path, old, new, saved, kept=kept)


def edit(path: Path, owner: str, wanted: Iterable[SettingsEdit]) -> FileChange:
    """Edits to a settings file. No two owners may share a key or an entry."""
    old, wanted = settings.read_text(path), tuple(wanted)
    return rewrite(path, owner, old, edits.applied(old, wanted, path), wanted)


def checked(change: FileChange) -> FileChange:
    """Refuse an edit whose result the host would ignore. An undo is never checked."""
    if change.new and (problem := setup.layer_of("user", change.path, change.new).problem):
        raise ZenifyError(f"{change.path} {problem}")
    return change


def undo(path: Path, owner: str | None, revert: undo_log.Revert = edits.reverted) -> FileChange:
    """Take back an owner's changes, or with None everyone's."""
    old, records = settings.read_text(path), undo_log.load_all(path)
    undone = tuple(saved for saved in records if owner in (None, saved.owner))
    try:
        new, kept = undo_log.without(undone, old, tuple(saved for saved in records if saved not in undone), revert)
    except settings.UnusableError as error:
        raise settings.UnusableError(path, error.problem) from error
    return FileChange(path, old, new, None, kept=kept, undone=undone)


def is_plain(scope: str) -> bool:
    """A project's settings are committed and shared, so they hold no path of this user's."""
    return scope == "project"


def settings_of(scope: str, workspace: Path) -> Fields:
    """A scope's settings. A file that the host ignores holds none."""
    return setup.read_layer(scope, paths.settings_file(scope, workspace)).values


def install(scope: str, workspace: Path, wrap: bool) -> FileChange:
    path = paths.settings_file(scope, workspace)
    if is_plain(scope) and os.path.realpath(path) == os.path.realpath(paths.settings_file("user", workspace)):
        raise ZenifyError(f"{path} is your own settings file; run this in a project, or leave out --scope")
    if is_plain(scope) and plugin_home.checkout():
        raise ZenifyError("the plugin's statusline holds your own paths, so it cannot be shared; use --scope local")
    old = settings.read_text(path)
    if not isinstance(settings.parse(old, path).raw.get("statusLine"), dict | None):
        raise ZenifyError(f'{path}: "statusLine" must be an object; correct or remove it')
    inherited = _inherited(scope, workspace)
    hooked = edits.as_object(old) if plugin_home.checkout() else merge.with_hooks(old, is_plain(scope), path)
    new, kept = _with_statusline(hooked, scope, inherited, wrap)
    return rewrite(path, INSTALL, old, new)._replace(kept_statusline=kept)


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
    own = settings.parse(text).child("statusLine")
    entry = own if own.raw else inherited
    theirs = _users_command(entry)
    if not theirs:
        return merge.with_statusline(text, wiring.command(wiring.STATUSLINE, is_plain(scope)), own), ""
    would_publish = is_plain(scope) and entry is inherited
    if would_publish or SEGMENT_COMMAND in theirs or not (wrap or wiring.recognise(entry)):
        return text, theirs
    return merge.with_statusline(text, wiring.command(wiring.STATUSLINE, is_plain(scope), theirs), entry), ""


def uninstall(scope: str, workspace: Path) -> FileChange:
    """Take back what every owner did, and remove any of our entries that are left."""
    change = undo(paths.settings_file(scope, workspace), None)
    if change.new is None:
        return change
    settings.parse(change.new, change.path)  # to name the file, if it cannot be edited
    first = next((saved.original for saved in change.undone if saved.owner == INSTALL), None)
    original = settings.parse(merge.without_ours(first or "", Fields(None)))
    return change._replace(new=merge.without_ours(change.new, original, _users_command(_inherited(scope, workspace))))
