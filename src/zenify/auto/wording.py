"""What the user is told when auto is turned on or off, by `zenify auto`, `install --auto` or `tune`."""

from zenify.auto import problems, switch
from zenify.auto.restart import Choice
from zenify.auto.survey import Survey, chosen
from zenify.core import plugin_home, text
from zenify.core.errors import ZenifyError
from zenify.host import compaction, settings
from zenify.install import apply, mod, plan, plugin

LIVE = "Open sessions that have the mod follow by their next prompt."
WHEN = "That applies from the next start of Claude Code; `claude --continue` keeps a conversation."
UNCHANGED = "Nothing needed changing."
NAMES = {
    "fold": "the fold",
    "recall": "the recall tool",
    "commands": "/znf",
    "notes": "notes",
    "idle": "folding after a break",
    "light_start": "a lighter start",
    "keep_warm": "a warm cache",
}


def turn_on(choice: Choice, dry_run: bool, owner: str = switch.OWNER) -> list[str]:
    """Turn auto on as one step of another command, and return the lines that say what happened."""
    of_mod = mod_change(choice.fold)
    if dry_run:
        return planned(switch.plan_on(choice), of_mod)
    earlier = chosen()
    return [*done(switch.turn_on(choice, owner), of_mod, earlier), *in_force(Survey())]


def mod_change(wanted: bool) -> str:
    """What has to happen to the mod: `write`, `remove`, or nothing."""
    if mod.is_wanted(wanted):
        return "" if mod.is_installed() and mod.is_current() else "write"
    return "remove" if mod.is_installed() else ""


def window(held: str | None) -> int | None:
    try:
        return settings.parse(held).count(compaction.WINDOW_KEY) or None
    except ZenifyError:  # the host ignores such a file
        return None


def done(change: plan.FileChange, mod_change: str, earlier: Choice | None = None) -> list[str]:
    """`earlier` is the choice before the change."""
    old, new = window(change.old), window(change.new)
    verb = f"Set {compaction.WINDOW_KEY} to {new:,} in" if new else f"Removed {compaction.WINDOW_KEY} from"
    lines = [f"{verb} {change.path}" + (f" (it was {old:,})" if old else "")] if change.new != change.old else []
    if mod_change:
        lines.append(f"{'Wrote' if mod_change == 'write' else 'Removed'} the mod that folds.")
    if change.new != change.old:
        return [*lines, WHEN, *([plugin.LEFT_BEHIND] if change.record and plugin_home.checkout() else [])]
    if mod_change == "write":
        return [*lines, f"{LIVE} Any other gets it when it restarts; `claude --continue` keeps a conversation."]
    return [*lines, LIVE] if lines or earlier != chosen() else [UNCHANGED]


def planned(change: plan.FileChange, mod_change: str) -> list[str]:
    lines = [apply.diff(change)] if change.new != change.old else []
    if mod_change:
        lines.append(f"Would {mod_change} the mod that folds, {mod.folder()}")
    return lines or ["Nothing needs changing."]


def summary(found: Survey) -> str:
    now, size = found.now, text.tokens(found.now.tokens)
    if not found.given.trigger.enabled:
        happens = "Claude Code never compacts by itself"
    elif now.no_fold:
        happens = f"Claude Code writes its summary at {size if now.tokens else 'its default window'}"
    elif now.point.why == "cost":
        happens = "each context is folded where that costs least"
        happens += f", about {size} here" if found.host.prefix_tokens else ""
    else:
        happens = f"the context is folded at {size}"
    if not found.choice:
        return f"off: {happens}"
    asked = found.choice.budget or found.budget
    return f"on at {text.tokens(asked)}, but {happens}" if now.tokens != asked else f"on: {happens}"


def in_force(found: Survey) -> list[str]:
    lines, trigger, trouble = [f"Auto is {summary(found)}."], found.given.trigger, list(problems.of(found))
    if not found.now.no_fold:
        notes = ", with the agent's own notes" if "notes" in found.capabilities else ""
        lines.append(f"A fold replaces the conversation with a record of the work{notes}.")
        if not found.host.version:
            since = mod.dotted(mod.CAPABILITIES["notes" if notes else "fold"])
            lines.append(f"It needs Claude Code {since} or later. `zenify auto` checks that after a first session.")
    elif found.choice and not trouble:
        lines.append("zenify's record follows each summary.")
    elif not found.choice and trigger.key:
        lines.append(f"{trigger.path or 'Your environment'} decides that, with {trigger.key}.")
    if "keep_warm" in found.capabilities:
        spends = "which spends a few cents while you are away"
        lines.append(f"A five-minute cache is kept warm, {spends}; `fold.keep_warm = false` stops that.")
    return [*lines, *(f"{'Note' if problem.level == 'info' else 'Warning'}: {problem}" for problem in trouble)]
