"""Making `zenify tune`'s changes, and taking them back."""

import json
from pathlib import Path

from zenify.auto import switch
from zenify.core import files, folders
from zenify.host import prefix
from zenify.host.settings.edits import SettingsEdit
from zenify.install import apply, config_edit, plan, undo_log
from zenify.reports.tune import tune_v1

OWNER = "tune"
TURNED_ON = "Turned the tools, skills and servers back on"
_PREFIX_KEYS = (prefix.DENIED_TOOLS_KEY[0], prefix.DENIED_SERVERS_KEY, prefix.SKILLS_KEY)


def change_settings(edits: list[SettingsEdit], done: str, dry_run: bool) -> list[str]:
    """Edit the user's settings, and return what to tell them. `done` starts that line, as in `Turned them off`."""

    def planner() -> plan.FileChange:
        return plan.checked(plan.edit(switch.settings_file(), OWNER, edits))

    if dry_run:
        return [apply.diff(planner())]
    change = apply.carry_out(planner)
    return [f"{done} in {change.path}. That applies from the next start of Claude Code."]


def change_config(key: str, value: int | list[str], dry_run: bool) -> list[str]:
    """Set a key in the user's configuration, and return what to tell them."""
    path = Path(folders.config_file())
    if not dry_run:
        before, after = config_edit.plan(key, value)
        files.make_private_folder(str(path.parent))
        apply.write(plan.rewrite(path, OWNER, before, after, [SettingsEdit((key,), value)]))
    return [f"{'Would set' if dry_run else 'Set'} {key} = {json.dumps(value)} in {path}"]


def undo(dry_run: bool) -> list[str]:
    """Take back every change of tune's, and return the lines that say what was done, or would be."""
    tune_v1.convert(OWNER, dry_run)
    return [*_restore_settings(dry_run), *_restore_auto(dry_run), *restore_config(dry_run)]


def _restore_settings(dry_run: bool) -> list[str]:
    path = switch.settings_file()
    if not (edits := [edit for saved in undo_log.load_all(path) if saved.owner == OWNER for edit in saved.edits]):
        return _if_damaged(path)
    if dry_run:
        return [apply.diff(plan.undo(path, OWNER)) or f"{path} no longer has anything that tune turned off."]
    with apply.tidying(path):
        apply.carry_out(lambda: plan.undo(path, OWNER))
    done = [TURNED_ON if edit.keys[0] in _PREFIX_KEYS else f"Put {'.'.join(edit.keys)} back" for edit in edits]
    return [f"{words} in {path}, from the next start of Claude Code." for words in dict.fromkeys(done)]


def _restore_auto(dry_run: bool) -> list[str]:
    change = plan.undo(switch.choice_file(), OWNER, switch.reverted)
    if not change.undone:
        return _if_damaged(change.path)
    before = switch.choice_in(change.new)
    if before not in [switch.choice_in(saved.original) for saved in change.undone]:
        if not dry_run:
            apply.write(change)
        return ["Kept auto as it is, since you have changed it."]
    state = "off" if not before else f"back to {f'{before.budget:,} tokens' if before.budget else 'the cheapest size'}"
    if dry_run:
        return [f"Would turn auto {state}."]
    of_window = switch.go_back(change)
    return [f"Turned auto {state}{', from the next start of Claude Code' if of_window.new != of_window.old else ''}."]


def restore_config(dry_run: bool) -> list[str]:
    path, lines = Path(folders.config_file()), tune_v1.convert(OWNER, dry_run)  # an uninstall does only this step
    if not undo_log.load_all(path):
        return lines or _if_damaged(path)
    change = plan.undo(path, OWNER, config_edit.reverted)
    if not dry_run:
        apply.carry_out(lambda: change)
    for key in dict.fromkeys(edit.keys[0] for saved in change.undone for edit in saved.edits):
        was, now = config_edit.value_in(change.old, key), config_edit.value_in(change.new, key)
        if now == was and now not in [config_edit.value_in(saved.original, key) for saved in change.undone]:
            lines.append(f"Kept {key} as it is, since you have changed it.")
        else:
            shown = "its default" if now is None else now
            lines.append(f"{'Would put' if dry_run else 'Put'} {key} back to {shown} in {path}")
    return lines


def _if_damaged(path: Path) -> list[str]:
    if undo_log.load_all(path) or not (own := undo_log.location(path)).exists():
        return []
    return [f"Nothing in {path} was put back, since its record is damaged or from a newer zenify. Delete {own}"]
