"""The record that release 0.2 kept of tune's changes to the configuration and to auto, moved into the undo log."""

import json
import os
from pathlib import Path
from typing import Literal

import msgspec

from zenify.auto import switch
from zenify.auto.restart import Choice
from zenify.auto.survey import chosen
from zenify.core import files, folders
from zenify.core.errors import ZenifyError
from zenify.host.settings.edits import SettingsEdit
from zenify.install import undo_log
from zenify.install.undo_log import UndoRecord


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


def convert(owner: str, dry_run: bool) -> list[str]:
    """A dry run gets a line to say instead. What is for the host's other config folders stays until it is needed."""
    if not (path := Path(folders.state("tune.json"))).exists():
        return []
    if dry_run:
        return [f"Would take back the older changes of tune's that {path} lists."]
    try:
        old = msgspec.json.decode(path.read_bytes(), type=TuneRecord)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError) as error:
        raise ZenifyError(f"{path} is damaged; check `zenify config` and `zenify auto`, then delete it") from error

    def put_first(file: Path, original: str | None, digest: str, *edits: SettingsEdit) -> None:
        undo_log.save_all(file, (UndoRecord(original, digest, False, edits, owner), *undo_log.load_all(file)))

    for edit in reversed(old.config):
        digest = undo_log.fingerprint(edit.after or "")
        put_first(Path(folders.config_file()), edit.before, digest, SettingsEdit((edit.key,), edit.new))
    if (made := old.auto.pop(undo_log.fingerprint(os.path.realpath(switch.settings_file())), None)) and chosen():
        original = made.before and json.dumps({"version": 1, **made.before._asdict()})
        put_first(switch.choice_file(), original, "", *switch.edits_for(made.after))
    if old.auto:
        files.write_atomic(str(path), msgspec.json.encode(TuneRecord(auto=old.auto)), files.PRIVATE_FILE)
    else:
        path.unlink()
    return []
