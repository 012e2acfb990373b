"""Changing one key of the user's configuration file, and undoing that. The rest of the file stays as it was."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, MutableMapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from zenify.core import config, config_file, config_keys, files, folders
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.text import token_count
from zenify.host.settings import BOM
from zenify.host.settings.edits import SettingsEdit
from zenify.install import apply, undo_log
from zenify.install.plan import FileChange

_PRICE = re.compile(r"""prices\.(?P<quote>["']?)(?P<model>[^"']+)(?P=quote)\.(?P<field>\w+)""")

Table = MutableMapping[str, Any]


def put(key: str, value: object) -> object:
    """Set a key, or with None remove it, and return the value that it had in the file."""
    if value is not None and (expected := config_keys.expectation(key, value)):
        raise ZenifyError(f"{key} must be {expected}, not {value!r:.60}")
    path, (before, after) = Path(folders.config_file()), plan(key, value)
    if after != before:
        files.make_private_folder(str(path.parent))
        apply.write(FileChange(path, before, after, None, kept=undo_log.load_all(path)))
    return value_in(before, key)


def reverted(text: str, edits: Iterable[SettingsEdit], original: str | None) -> str:
    """Each key goes back to the value that it has in `original`, unless the user has changed it since."""
    _read()  # to name the cause, if the file cannot be edited
    for (key,), value, _ in edits:
        if value_in(text, key) == value != (old := value_in(original, key)):
            text = _edited(text, _steps(key), old)
    return text


def value_in(text: str | None, key: str) -> object:
    return _lookup((text or "").removeprefix(BOM), _steps(key))


def plan(key: str, value: object) -> tuple[str | None, str | None]:
    """The file's text before and after setting `key`. A key that we do not know can be removed too."""
    old = value_in(before := _read(), key)
    if old is None and value is None:
        _check_key(key)
    is_same = old == value and type(old) is type(value)
    return before, before if is_same else _edited(before or "", _steps(key), value)


def parse_value(key: str, words: list[str]) -> object:
    """The value that someone means by typing `words`: a list's items, or one word as in TOML or the environment."""
    _check_key(key)
    default = config_keys.DEFAULTS.get(key)
    typed = " ".join(words).strip()
    if isinstance(default, list) and len(words) > 1:
        return words
    try:
        value = tomllib.loads(f"value = {typed}")["value"]
    except (ValueError, RecursionError):
        value = None
    if key == "fold.budget" and (tokens := token_count(typed)):
        return tokens
    if default is None:
        return typed if value is None else value
    if isinstance(default, list) and (isinstance(value, list) or typed.startswith(('["', "['"))):
        return typed if value is None else value
    return config.from_text(typed, default)


def priced_model(key: str) -> str:
    """The model in `prices.MODEL.FIELD`; empty for any other key."""
    return _steps(key)[1] if _PRICE.fullmatch(key) else ""


def _steps(key: str) -> list[str]:
    """Split a key into its tables and its name. The dots in a model's id do not split it."""
    price = _PRICE.fullmatch(key)
    return ["prices", price["model"], price["field"]] if price else key.split(".")


def _check_key(key: str) -> None:
    if key.startswith("prices"):
        if not _PRICE.fullmatch(key) or _steps(key)[-1] not in config_keys.PRICE_FIELDS:
            fields = ", ".join(config_keys.PRICE_FIELDS)
            raise ZenifyError(f"{key} is not a key; a price is prices.MODEL.FIELD, with a FIELD of {fields}")
    elif key not in config_keys.DEFAULTS:
        similar = [known for known in config_keys.DEFAULTS if known.endswith(f".{key}")]
        similar = similar or difflib.get_close_matches(key, config_keys.DEFAULTS, n=1)
        advice = f"did you mean {' or '.join(similar)}?" if similar else "`zenify config` lists them"
        raise ZenifyError(f"{key} is not a key; {advice}")


def _read() -> str | None:
    path = folders.config_file()
    if not os.path.exists(path):
        return None
    if problem := config_file.parse(path).text("problem"):
        raise ZenifyError(f"{path} {problem}")
    return (files.read_if_present(path) or b"").decode()


def _lookup(text: str, steps: list[str]) -> object:
    """The value at a key, read by the parser that the hooks use, so that an edit is checked as they will see it."""
    found: object = tomllib.loads(text)
    for step in steps:
        found = Fields(found).raw.get(step)
    return found


def _edited(text: str, steps: list[str], value: object) -> str:
    mark, text = BOM * text.startswith(BOM), text.removeprefix(BOM)
    try:
        document = tomlkit.parse(text)
        _change(document, steps, value)
        edited = document.as_string()
        if value is None and not re.search(r"\n\r?\n\Z", text):  # a last table leaves the blank line before it
            edited = re.sub(r"(?<=\n)\r?\n\Z", "", edited)
        if "\r\n" in text and text.count("\n") == text.count("\r\n"):  # tomlkit ends new lines with LF
            edited = re.sub(r"(?<!\r)\n", "\r\n", edited)
        if _lookup(edited, steps) == value and _others(edited, steps) == _others(text, steps):
            return mark + edited
    except (TOMLKitError, ValueError):
        pass
    raise ZenifyError(f"{'.'.join(steps)} does not fit the layout of {folders.config_file()}; edit it there")


def _change(table: Table, steps: list[str], value: object) -> None:
    step, *rest = steps
    if not rest:
        if value is None:
            del table[step]
        else:
            table[step] = value
        return
    if step not in table:
        table[step] = {rest[0]: {rest[1]: value} if rest[1:] else value}
    elif isinstance(table[step], MutableMapping):
        _change(table[step], rest, value)
        # Deleting a table would delete its comments too.
        if not table[step] and "#" not in tomlkit.dumps({step: table[step]}):
            del table[step]


def _others(text: str, steps: list[str]) -> dict[tuple[str, ...], str]:
    """Every other value in the file, by its path."""
    return {path: repr(value) for path, value in _leaves(tomllib.loads(text)) if list(path[: len(steps)]) != steps}


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, (*path, name))
    else:
        yield path, value
