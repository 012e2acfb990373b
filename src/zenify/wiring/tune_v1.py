"""The record that release 0.2 kept of tune's changes to the configuration and to auto, read as today's records."""

import json
import os
from pathlib import Path
from typing import Literal

import msgspec

from zenify.core import config_edit, files, folders
from zenify.core.errors import ZenifyError
from zenify.core.host.settings.edits import SettingsEdit
from zenify.wiring import auto, record
from zenify.wiring.record import Records, UndoRecord


class Switch(msgspec.Struct):
    before: auto.Choice | None  # the user's own choice
    after: auto.Choice


class TuneRecord(msgspec.Struct):
    version: Literal[1] = 1
    config: list[config_edit.ConfigEdit] = []  # the earliest first
    auto: dict[str, Switch] = {}  # one for each settings file, by the digest of its path


def _load() -> TuneRecord:
    path = folders.state("tune.json")
    try:
        return msgspec.json.decode(files.read_if_present(path) or b"{}", type=TuneRecord)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise ZenifyError(f"{path} is damaged; check `zenify config` and `zenify auto`, then delete it") from error


def _key() -> str:
    return record.digest(os.path.realpath(auto.settings_file()))


def of_config(owner: str) -> Records:
    return tuple(
        UndoRecord(edit.before, record.digest(edit.after or ""), False, (SettingsEdit((edit.key,), edit.new),), owner)
        for edit in _load().config
    )


def of_auto(owner: str) -> Records:
    if not (switch := _load().auto.get(_key())):
        return ()
    original = json.dumps({"version": 1, **switch.before._asdict()}) if switch.before else None
    return (UndoRecord(original, "", False, auto.edits_for(switch.after), owner),)


def forget() -> None:
    """What it holds for the host's other config folders stays."""
    if others := {key: switch for key, switch in _load().auto.items() if key != _key()}:
        files.write_atomic(folders.state("tune.json"), msgspec.json.encode(TuneRecord(auto=others)), files.PRIVATE_FILE)
    else:
        Path(folders.state("tune.json")).unlink(missing_ok=True)
