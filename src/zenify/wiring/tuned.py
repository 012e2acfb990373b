"""Making `zenify tune`'s changes, and taking them back.

Edits to the host's settings have their own records. This one holds the rest: our configuration, and auto's state.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import msgspec

from zenify.core import config_edit, files, folders
from zenify.core.errors import ZenifyError
from zenify.core.host import prefix
from zenify.core.host.settings import setup
from zenify.core.host.settings.edits import SettingsEdit
from zenify.wiring import apply, auto, plan, record

OWNER = "tune-prefix"  # of every setting that tune edits, whatever the proposal; stored records have this name
_PREFIX_KEYS = (prefix.DENIED_TOOLS_KEY[0], prefix.DENIED_SERVERS_KEY, prefix.SKILLS_KEY)
VERSION = 1


class Switch(msgspec.Struct):
    before: auto.Choice | None  # the user's own choice
    after: auto.Choice


class TuneRecord(msgspec.Struct):
    version: int = VERSION
    config: list[config_edit.ConfigEdit] = []  # the earliest first
    auto: dict[str, Switch] = {}  # one for each settings file, by the digest of its path


def _path() -> Path:
    return Path(folders.state("tune.json"))


def _load() -> TuneRecord:
    try:
        saved = msgspec.json.decode(files.read_if_present(str(_path())) or b"{}", type=TuneRecord)
    except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        saved = TuneRecord(version=0)
    if saved.version != VERSION:
        raise ZenifyError(
            f"{_path()} is damaged or from a newer zenify; check `zenify config` and `zenify auto`, then delete it"
        )
    return saved


def _save(saved: TuneRecord) -> None:
    if saved == TuneRecord():
        _path().unlink(missing_ok=True)
    else:
        files.make_private_folder(folders.state())
        files.write_atomic(str(_path()), msgspec.json.encode(saved), files.PRIVATE_FILE)


def plan_settings(edits: Iterable[SettingsEdit]) -> plan.FileChange:
    change = plan.edit(auto.settings_file(), OWNER, edits)
    if problem := setup.layer_of("user", change.path, change.new).problem:
        raise ZenifyError(f"{change.path} {problem}")
    return change


def change_settings(edits: list[SettingsEdit], done: str, dry_run: bool) -> list[str]:
    """Edit the user's settings, and return what to tell them. `done` starts that line, as in `Turned them off`."""
    if dry_run:
        return [apply.diff(plan_settings(edits))]
    change, _ = apply.carry_out(lambda: plan_settings(edits))
    return [f"{done} in {change.path}. That applies from the next start of Claude Code."]


def change_config(key: str, value: int, dry_run: bool) -> list[str]:
    """Set a key in the user's configuration, and return what to tell them."""
    if not dry_run:
        set_config(key, value)
    return [f"{'Would set' if dry_run else 'Set'} {key} = {value} in {folders.config_file()}"]


def set_config(key: str, value: int) -> None:
    """The record is written first, so that a killed run leaves no change that cannot be undone."""
    saved = _load()
    _save(msgspec.structs.replace(saved, config=[*saved.config, config_edit.plan(key, value)]))
    try:
        config_edit.put(key, value)
    except (ZenifyError, OSError):
        _save(saved)
        raise


def _auto_key() -> str:
    return record.digest(os.path.realpath(auto.settings_file()))


def note_auto(choice: auto.Choice) -> None:
    """Record that tune is about to turn auto on. The user's own choice survives any number of changes by tune."""
    saved, now = _load(), auto.chosen()
    earlier = saved.auto.get(_auto_key())
    saved.auto[_auto_key()] = Switch(earlier.before if earlier and earlier.after == now else now, choice)
    _save(saved)


def undo(dry_run: bool) -> list[str]:
    """Take back every change of tune's, and return the lines that say what was done, or would be."""
    return [*_restore_settings(dry_run), *_restore_auto(dry_run), *restore_config(dry_run)]


def _restore_settings(dry_run: bool) -> list[str]:
    path = auto.settings_file()
    if not (saved := record.load(path, OWNER)):
        return []
    if dry_run:
        return [apply.diff(plan.undo(path, OWNER)) or f"{path} no longer has anything that tune turned off."]
    with apply.tidying(path):
        apply.carry_out(lambda: plan.undo(path, OWNER))
    done = dict.fromkeys(map(_undone, saved.edits))
    return [f"{words} in {path}, from the next start of Claude Code." for words in done]


def _undone(edit: SettingsEdit) -> str:
    is_prefix = edit.keys[0] in _PREFIX_KEYS
    return "Turned the tools, skills and servers back on" if is_prefix else f"Put {'.'.join(edit.keys)} back"


def _restore_auto(dry_run: bool) -> list[str]:
    saved = _load()
    if not (switch := saved.auto.pop(_auto_key(), None)):
        return []
    before, now = switch.before, auto.chosen()
    state = f"back to {before.budget:,} tokens" if before else "off"
    if now != switch.after:
        lines = [] if now == before else ["Kept auto as it is, since you have changed it."]
    elif dry_run:
        lines = [f"Would turn auto {state}."]
    else:
        auto.turn_on(*before) if before else auto.turn_off()
        lines = [f"Turned auto {state}, from the next start of Claude Code."]
    if not dry_run:
        _save(saved)
    return lines


def restore_config(dry_run: bool) -> list[str]:
    """Put the configuration back, and forget tune's change to auto too. `uninstall` calls this once auto is off."""
    saved, lines = _load(), {}
    for edit in reversed(saved.config):
        old = "its default" if edit.old is None else edit.old
        if dry_run:
            lines[edit.key] = f"Would put {edit.key} back to {old}, unless you have changed it."
        elif config_edit.undo(edit):
            lines[edit.key] = f"Put {edit.key} back to {old} in {folders.config_file()}"
        else:
            lines.setdefault(edit.key, f"Kept {edit.key} as it is, since you have changed it.")
    if not dry_run:
        saved.auto.pop(_auto_key(), None)
        _save(TuneRecord(auto=saved.auto))
    return list(lines.values())


Record = TuneRecord  # its released name
