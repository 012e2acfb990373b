"""What install and uninstall would change, worked out without writing anything."""

import os
from pathlib import Path
from typing import NamedTuple

from zenify import wiring
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.host import paths, settings
from zenify.wiring import merge, record
from zenify.wiring.record import Record

SEGMENT_COMMAND = "observe statusline --segment"


class Change(NamedTuple):
    path: Path
    old: str | None  # None is no file
    new: str | None
    record: Record | None  # None once zenify is out
    kept_statusline: str = ""  # the user's own command, where ours was not written


def is_plain(scope: str) -> bool:
    """A project's settings are committed and shared, so they hold no path of this user's."""
    return scope == "project"


def settings_of(scope: str, workspace: Path) -> Fields:
    """Another scope's settings. The host ignores a file it cannot read, and so do we."""
    try:
        return settings.read(paths.settings_file(scope, workspace))
    except ZenifyError:
        return Fields(None)


def install(scope: str, workspace: Path, wrap: bool) -> Change:
    path = paths.settings_file(scope, workspace)
    if is_plain(scope) and os.path.realpath(path) == os.path.realpath(paths.settings_file("user", workspace)):
        raise ZenifyError(f"{path} is your own settings file; run this in a project, or leave out --scope")
    old = settings.read_text(path)
    file = settings.parse(old, path)
    merge.check_shape(file, path)
    inherited = _inherited(scope, workspace)
    new, kept = _with_statusline(merge.with_hooks(old, is_plain(scope)), scope, inherited, wrap)
    saved = record.load(path) if merge.has_ours(file) else None
    original = _without_zenify(old, file, saved, inherited)
    made_folder = saved.made_folder if saved else not path.parent.exists()
    return Change(path, old, new, Record(original, record.digest(new), made_folder), kept)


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


def uninstall(scope: str, workspace: Path) -> Change:
    path = paths.settings_file(scope, workspace)
    old = settings.read_text(path)
    new = _without_zenify(old, settings.parse(old, path), record.load(path), _inherited(scope, workspace))
    return Change(path, old, new, None)


def _without_zenify(text: str | None, file: Fields, saved: Record | None, inherited: Fields) -> str | None:
    if text is None or not merge.has_ours(file):
        return text
    if saved and saved.installed == record.digest(text):
        return saved.original
    return merge.without_ours(text, merge.parsed(saved and saved.original), _users_command(inherited))
