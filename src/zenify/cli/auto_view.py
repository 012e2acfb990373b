"""What `zenify auto` and `zenify install --auto` say."""

from pathlib import Path

from zenify.cli import output
from zenify.core.host import compaction
from zenify.core.host.settings.setup import Setup
from zenify.wiring import apply, auto, auto_status, merge, mod, plan

WHEN = "That applies from the next start of Claude Code; `claude --continue` keeps a conversation."


def window(settings: str | None) -> int | None:
    return merge.parsed(settings).count(compaction.WINDOW_KEY) or None


def _window_line(change: plan.FileChange) -> str:
    old, new = window(change.old), window(change.new)
    done = f"Set {compaction.WINDOW_KEY} to {new:,} in" if new else f"Removed {compaction.WINDOW_KEY} from"
    return f"{done} {change.path}" + (f" (it was {old:,})" if old else "")


def say_done(change: plan.FileChange, mod_change: str) -> None:
    """`mod_change` is `write`, `remove` or empty."""
    if change.new != change.old:
        output.say(_window_line(change))
    if mod_change:
        output.say(f"{'Wrote' if mod_change == 'write' else 'Removed'} the mod that folds, {mod.folder()}")
    if mod_change == "remove":
        output.say("An open session stops folding now. Until it restarts, it keeps its window and writes summaries.")
    output.say(WHEN if mod_change or change.new != change.old else "Nothing needed changing.")


def say_planned(change: plan.FileChange, mod_change: str) -> None:
    if change.new != change.old:
        output.say(apply.diff(change))
    if mod_change:
        output.say(f"Would {mod_change} the mod that folds, {mod.folder()}")
    elif change.new == change.old:
        output.say("Nothing needs changing.")


def mod_change(wanted: bool) -> str:
    if wanted:
        return "" if mod.is_installed() and mod.is_current() else "write"
    return "remove" if mod.is_installed() else ""


def turn_on(choice: auto.Choice, dry_run: bool) -> None:
    """For commands that turn it on as one of their steps."""
    planned = mod_change(choice.fold)
    if dry_run:
        say_planned(auto.plan_on(choice.budget), planned)
    else:
        say_done(auto.turn_on(*choice), planned)
        say_status(auto_status.find(Setup(Path.cwd())))


def say_status(status: auto_status.Status) -> None:
    output.say(f"Auto is {status.summary}.")
    if status.chosen and status.folds:
        output.say("A fold replaces the conversation with its digest at once, in the place of Claude Code's summary.")
        if not status.host.version:
            since = ".".join(map(str, mod.SINCE))
            output.say(f"It needs Claude Code {since} or later; an older one writes its summary, with zenify's note.")
    elif status.chosen and not status.problems:
        output.say("zenify's note follows each summary.")
    elif not status.chosen and status.trigger.key:
        output.say(f"{status.trigger.path or 'Your environment'} decides that, with {status.trigger.key}.")
    for problem in status.problems:
        output.say(f"{'Note' if problem.level == 'info' else 'Warning'}: {problem}")


def as_json(status: auto_status.Status, smallest_budget: int) -> dict[str, object]:
    chosen, trigger = status.chosen, status.trigger
    return {
        "on": bool(chosen),
        "budget": chosen.budget if chosen else None,
        "mode": None if not chosen else "fold" if chosen.fold else "summary",
        "in_force": {
            "enabled": trigger.enabled,
            "tokens": trigger.tokens or None,
            "mode": "fold" if status.folds else "summary",
            "key": trigger.key or None,
            "path": trigger.path or None,
        },
        "host_version": status.host.version_text or None,
        "prefix_tokens": status.host.prefix_tokens or None,
        "smallest_budget": smallest_budget,
        "problems": [{**one._asdict(), "path": one.path and str(one.path)} for one in status.problems],
    }
