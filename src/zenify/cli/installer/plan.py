"""What install and uninstall would change, worked out without writing anything."""

from pathlib import Path
from typing import NamedTuple

from zenify.cli.installer import merge, record
from zenify.cli.installer.record import Record
from zenify.core import wiring
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.host import paths, settings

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
    old = settings.read_text(path)
    file = settings.parse(old, path)
    merge.check_shape(file, path)
    new = merge.with_hooks(old, is_plain(scope))

    inherited = (settings_of(lower, workspace) for lower in reversed(paths.SCOPES[: paths.SCOPES.index(scope)]))
    holder = next((found for found in (file, *inherited) if found.child("statusLine").raw), file)
    entry = holder.child("statusLine")
    ours = wiring.recognise(entry)
    theirs = ours.wrapped if ours else entry.text("command")
    personal = is_plain(scope) and holder is not file  # must not be copied into a shared file
    wraps = (wrap or ours) and not personal and SEGMENT_COMMAND not in theirs
    if wraps or not theirs:
        command = wiring.command(wiring.STATUSLINE, is_plain(scope), theirs)
        new, theirs = merge.with_statusline(new, command, Fields(None) if personal else entry), ""

    saved = record.load(path) if merge.has_ours(file) else None
    made_folder = saved.made_folder if saved else not path.parent.exists()
    return Change(path, old, new, Record(_without_zenify(old, file, saved), record.digest(new), made_folder), theirs)


def uninstall(scope: str, workspace: Path) -> Change:
    path = paths.settings_file(scope, workspace)
    old = settings.read_text(path)
    return Change(path, old, _without_zenify(old, settings.parse(old, path), record.load(path)), None)


def _without_zenify(text: str | None, file: Fields, saved: Record | None) -> str | None:
    if text is None or not merge.has_ours(file):
        return text
    if saved and saved.installed == record.digest(text):
        return saved.original
    return merge.without_ours(text, saved and merge.parsed(saved.original))
