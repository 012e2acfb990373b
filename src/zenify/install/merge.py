"""The text of a settings file with our entries, and without them."""

from pathlib import Path

from zenify.core.fields import Fields
from zenify.host import settings
from zenify.host.settings import edits, json_edit
from zenify.host.settings.edits import SettingsEdit
from zenify.install import wiring


def has_ours(file: Fields) -> bool:
    return bool(any(wiring.wired_hooks(file)) or wiring.recognise(file.child("statusLine")))


def with_hooks(text: str | None, plain: bool, path: Path) -> str:
    """The settings with zenify's hooks. Those already in the right place stay, with whatever the user added to them."""
    text = edits.as_object(text)
    missing = list(wiring.PLACES)
    for hook in reversed(list(wiring.wired_hooks(settings.parse(text)))):
        if (place := (hook.command.name, hook.event, hook.matcher)) in missing:
            missing.remove(place)
            text = _repair(text, hook, plain)
        else:
            text = _drop(text, hook, Fields(None))
    groups = wiring.hook_groups(lambda name: wiring.command(name, plain), missing)
    added = [SettingsEdit(("hooks", event), group, is_entry=True) for event in groups for group in groups[event]]
    return edits.applied(text, added, path)


def _repair(text: str, hook: wiring.Wired, plain: bool) -> str:
    entry = settings.parse(text).child("hooks").children(hook.event)[hook.group].children("hooks")[hook.position]
    path, command = ("hooks", hook.event, hook.group, "hooks", hook.position), wiring.command(hook.command.name, plain)
    if "args" in entry.raw:
        text = json_edit.remove(text, (*path, "args"))
    return text if entry.text("command") == command else json_edit.replace(text, (*path, "command"), command)


def with_statusline(text: str, command: str, like: Fields) -> str:
    """A new entry takes its other keys, such as `padding`, from `like`."""
    file = settings.parse(text)
    if current := file.child("statusLine").text("command"):
        return text if current == command else json_edit.replace(text, ("statusLine", "command"), command)
    whole = {key: int(own) if isinstance(own, float) and own.is_integer() else own for key, own in like.raw.items()}
    edit = json_edit.replace if "statusLine" in file.raw else json_edit.add
    return edit(text, ("statusLine",), {**whole, "type": "command", "command": command})


def without_ours(text: str, original: Fields, inherited_command: str = "") -> str:
    """The settings without zenify's entries, and with a wrapped statusline unwrapped.

    A container that was in `original`, the file before the install, stays even if it is now empty.
    """
    for hook in reversed(list(wiring.wired_hooks(settings.parse(text)))):
        text = _drop(text, hook, original)
    if ours := wiring.recognise(settings.parse(text).child("statusLine")):
        borrowed = ours.wrapped == inherited_command and "statusLine" not in original.raw
        if ours.wrapped and not borrowed:
            return json_edit.replace(text, ("statusLine", "command"), ours.wrapped)
        return json_edit.remove(text, ("statusLine",))
    return text


def _drop(text: str, hook: wiring.Wired, original: Fields) -> str:
    """Remove a hook, with each container that held nothing else."""
    events = settings.parse(text).child("hooks")
    groups = events.children(hook.event)
    path: json_edit.Path = ("hooks", hook.event, hook.group, "hooks", hook.position)
    if len(groups[hook.group].items("hooks")) == 1:
        path = path[:3]
        if len(groups) == 1 and hook.event not in original.child("hooks").raw:
            path = path[:1] if len(events.raw) == 1 and "hooks" not in original.raw else path[:2]
    return json_edit.remove(text, path)
