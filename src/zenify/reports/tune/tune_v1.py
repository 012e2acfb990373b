"""The record that release 0.2 kept of tune's changes to the configuration and to auto, read as today's records."""

import json
import os
from pathlib import Path
from typing import Literal

import msgspec

from zenify.auto import switch
from zenify.auto.restart import Choice
from zenify.core import files, folders
from zenify.core.errors import ZenifyError
from zenify.host.settings.edits import SettingsEdit
from zenify.install import undo_log
from zenify.install.undo_log import Records, UndoRecord


class ConfigEdit(msgspec.Struct, array_like=True):
    key: str
    old: object
    new: object
    before: str | None  # the file's text
    after: str | None


class Switch(msgspec.Struct):
    before: Choice | None  # the user's own choice
    after: Choice


class TuneRecord(msgspec.Struct):
    version: Literal[1] = 1
    config: list[ConfigEdit] = []  # the earliest first
    auto: dict[str, Switch] = {}  # one for each settings file, by the digest of its path


def _load() -> TuneRecord:
    path = folders.state("tune.json")
    try:
        return msgspec.json.decode(files.read_if_present(path) or b"{}", type=TuneRecord)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise ZenifyError(f"{path} is damaged; check `zenify config` and `zenify auto`, then delete it") from error


def _key() -> str:
    return undo_log.fingerprint(os.path.realpath(switch.settings_file()))


def of_config(owner: str) -> Records:
    return tuple(
        UndoRecord(
            edit.before, undo_log.fingerprint(edit.after or ""), False, (SettingsEdit((edit.key,), edit.new),), owner
        )
        for edit in _load().config
    )


def of_auto(owner: str) -> Records:
    if not (made := _load().auto.get(_key())):
        return ()
    original = json.dumps({"version": 1, **made.before._asdict()}) if made.before else None
    return (UndoRecord(original, "", False, switch.edits_for(made.after), owner),)


def forget() -> None:
    """What it holds for the host's other config folders stays."""
    if others := {key: switch for key, switch in _load().auto.items() if key != _key()}:
        files.write_atomic(folders.state("tune.json"), msgspec.json.encode(TuneRecord(auto=others)), files.PRIVATE_FILE)
    else:
        Path(folders.state("tune.json")).unlink(missing_ok=True)
