"""Setting a key or adding a list entry in the text of a settings file, and taking that back."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.host import settings
from zenify.host.settings import json_edit

_ABSENT = object()


class SettingsEdit(NamedTuple):
    keys: tuple[str, ...]  # from the top of the file, such as ("permissions", "deny")
    value: object
    is_entry: bool = False  # if so, `value` is added to the list at `keys`; if not, it is that key's value


def as_object(text: str | None) -> str:
    """The text, with an empty object in the place of a missing or blank file."""
    text = text or ""
    return text if text.strip(settings.BOM + " \t\r\n") else text + "{}\n"


def applied(text: str | None, edits: Iterable[SettingsEdit], path: Path) -> str:
    """Apply edits to the text of the file at `path`. A value that is already right is left as it is written."""
    text = as_object(text)
    for edit in edits:
        text = _apply(text, edit, path)
    return text


def _apply(text: str, edit: SettingsEdit, path: Path) -> str:
    found: object = settings.parse(text, path).raw
    for depth, key in enumerate(edit.keys):
        if not isinstance(found, dict):
            raise ZenifyError(f'{path}: "{".".join(edit.keys[:depth])}" must be an object; correct or remove it')
        if key not in found:
            return json_edit.add(text, edit.keys[: depth + 1], _nested(edit, depth + 1))
        found = found[key]
    if not edit.is_entry:
        return text if found == edit.value else json_edit.replace(text, edit.keys, edit.value)
    if not isinstance(found, list):
        raise ZenifyError(f'{path}: "{".".join(edit.keys)}" must be a list; correct or remove it')
    return text if edit.value in found else json_edit.add(text, (*edit.keys, -1), edit.value)


def _nested(edit: SettingsEdit, depth: int) -> object:
    if edit.keys[depth:]:
        return {edit.keys[depth]: _nested(edit, depth + 1)}
    return [edit.value] if edit.is_entry else edit.value


def reverted(text: str, edits: Iterable[SettingsEdit], original: str | None) -> str:
    """Each edit goes back to what `original` had, unless someone has changed that key since."""
    for edit in reversed(list(edits)):
        text = _revert(text, edit, as_object(original))
    return text


def _revert(text: str, edit: SettingsEdit, original: str) -> str:
    now, before = _value(text, edit.keys), _value(original, edit.keys)
    if edit.is_entry:
        if not isinstance(now, list) or edit.value not in now or (isinstance(before, list) and edit.value in before):
            return text
        text = json_edit.remove(text, (*edit.keys, now.index(edit.value)))
    elif now != edit.value:
        return text
    elif before is _ABSENT:
        text = json_edit.remove(text, edit.keys)
    else:
        return json_edit.copy(text, edit.keys, original)
    for depth in range(len(edit.keys), 0, -1):  # the containers that were made for it, and now hold nothing
        if _value(text, keys := edit.keys[:depth]) in ([], {}) and _value(original, keys) is _ABSENT:
            text = json_edit.remove(text, keys)
    return text


def _value(text: str, keys: tuple[str, ...]) -> object:
    found: object = settings.parse(text).raw
    for key in keys:
        found = Fields(found).raw.get(key, _ABSENT)
    return found
