"""What the user is told when auto is turned on or off, by `zenify auto`, `install --auto` or `tune`."""

from pathlib import Path

from zenify.core import plugin_home
from zenify.core.errors import ZenifyError
from zenify.core.host import compaction
from zenify.core.host.settings.setup import Setup
from zenify.wiring import apply, auto, auto_status, merge, mod, plan, plugin

LIVE = "Open sessions that have the mod follow by their next prompt."
WHEN = "That applies from the next start of Claude Code; `claude --continue` keeps a conversation."
UNCHANGED = "Nothing needed changing."
NAMES = {
    "fold": "the fold",
    "recall": "the recall tool",
    "commands": "/znf",
    "notes": "notes",
    "idle": "folding after a break",
}


def turn_on(choice: auto.Choice, dry_run: bool, owner: str = auto.OWNER) -> list[str]:
    """Turn auto on as one step of another command, and return the lines that say what happened."""
    of_mod = mod_change(choice.fold)
    if dry_run:
        return planned(auto.plan_on(*choice), of_mod)
    earlier = auto.chosen()
    return [*done(auto.turn_on(*choice, owner), of_mod, earlier), *in_force(auto_status.find(Setup(Path.cwd())))]


def mod_change(wanted: bool) -> str:
    """What has to happen to the mod: `write`, `remove`, or nothing."""
    if mod.is_wanted(wanted):
        return "" if mod.is_installed() and mod.is_current() else "write"
    return "remove" if mod.is_installed() else ""


def window(settings: str | None) -> int | None:
    try:
        return merge.parsed(settings).count(compaction.WINDOW_KEY) or None
    except ZenifyError:  # the host ignores such a file
        return None


def _window_line(change: plan.FileChange) -> str:
    old, new = window(change.old), window(change.new)
    done = f"Set {compaction.WINDOW_KEY} to {new:,} in" if new else f"Removed {compaction.WINDOW_KEY} from"
    return f"{done} {change.path}" + (f" (it was {old:,})" if old else "")


def done(change: plan.FileChange, mod_change: str, earlier: auto.Choice | None = None) -> list[str]:
    """`earlier` is the choice before the change."""
    lines = [_window_line(change)] if change.new != change.old else []
    if mod_change:
        lines.append(f"{'Wrote' if mod_change == 'write' else 'Removed'} the mod that folds, {mod.folder()}")
    if change.new != change.old:
        return [*lines, WHEN, *([plugin.LEFT_BEHIND] if change.record and plugin_home.checkout() else [])]
    if mod_change == "write":
        return [*lines, f"{LIVE} Any other gets it when it restarts; `claude --continue` keeps a conversation."]
    return [*lines, LIVE] if lines or earlier != auto.chosen() else [UNCHANGED]


def planned(change: plan.FileChange, mod_change: str) -> list[str]:
    lines = [apply.diff(change)] if change.new != change.old else []
    if mod_change:
        lines.append(f"Would {mod_change} the mod that folds, {mod.folder()}")
    return lines or ["Nothing needs changing."]


def in_force(status: auto_status.Status) -> list[str]:
    lines = [f"Auto is {status.summary}."]
    if status.chosen and status.folds:
        lines.append(
            "A fold replaces the conversation with a record of the work, in the place of Claude Code's summary."
        )
        if "notes" in status.capabilities:
            lines.append("Before each, the session's model is asked for notes: one read of its cached context.")
        if status.host.version:
            found = [NAMES[name] for name in status.capabilities]
            lines.append(f"In force on Claude Code {status.host.version_text}: {', '.join(found)}.")
        else:
            since = mod.dotted(mod.CAPABILITIES["notes" if "notes" in status.capabilities else "fold"])
            lines.append(f"It needs Claude Code {since} or later. Run this again after a first session, to check that.")
    elif status.chosen and not status.problems:
        lines.append("zenify's note follows each summary.")
    elif not status.chosen and status.trigger.key:
        lines.append(f"{status.trigger.path or 'Your environment'} decides that, with {status.trigger.key}.")
    for problem in status.problems:
        lines.append(f"{'Note' if problem.level == 'info' else 'Warning'}: {problem}")
    return lines
