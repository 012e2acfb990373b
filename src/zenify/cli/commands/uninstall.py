import os
import sys
from collections.abc import Callable
from pathlib import Path

import click

from zenify.auto import survey, switch, wording
from zenify.cli import install_options, output
from zenify.core import folders, plugin_home
from zenify.core.errors import ZenifyError
from zenify.host import paths
from zenify.host.settings.setup import Setup
from zenify.install import apply, merge, mod, plan, plugin, skill


@click.command("uninstall")
@install_options.scope
@install_options.dry_run
def command(scope: str, dry_run: bool) -> None:
    """Remove zenify's entries from Claude Code's settings, and nothing else.

    That includes what `zenify auto` and `zenify tune` changed.

    \b
    Example:
      zenify uninstall --dry-run
    """
    from zenify.reports.tune import tuned  # `zenify --help` imports every command

    workspace = Path.cwd()
    change = plan.uninstall(scope, workspace)
    ends_auto = scope == "user" and switch.has_traces()
    if dry_run:
        output.say(apply.diff(change) or f"zenify is not in {change.path}")
        if ends_auto:
            output.say("Would turn auto off.")
    else:
        with apply.tidying(change.path):
            if ends_auto:
                _end_auto()
            _write(change, lambda: plan.uninstall(scope, workspace))
            if failed := skill.follow_settings(scope, workspace):
                output.say(install_options.failed_skills("remove", failed))
            _remove_mod(scope)
    for line in tuned.restore_config(dry_run) if scope == "user" else ():
        output.say(line)
    _say_where_it_stays(scope, workspace, change)
    if scope == "user" and not dry_run:
        _say_what_is_left()


def _say_where_it_stays(scope: str, workspace: Path, change: plan.FileChange) -> None:
    for other in paths.SCOPES:
        if paths.settings_file(other, workspace) != change.path and merge.has_ours(plan.settings_of(other, workspace)):
            output.say(f"It is still in the {other} settings: `zenify uninstall --scope {other}` removes it there.")
    if scope != "user" and survey.chosen():
        output.say("Auto is still on, for every folder: `zenify auto off` ends that.")
    if plugin.enabled_folder(Setup(workspace)):
        output.say(f"The plugin's hooks and skills stay until you type `{plugin.REMOVE}` in Claude Code.")


def _remove_mod(scope: str) -> None:
    try:
        if scope == "user" or not mod.is_wanted(fold=bool(survey.chosen())):
            mod.remove()
    except OSError as error:
        output.say(install_options.failed("remove the mod", error))


def _say_what_is_left() -> None:
    """The environment may hold other programs too, so it is not called safe to delete."""
    left = {
        folders.state(): "counts, the reports' index and backups of your settings; safe to delete",
        folders.config_file(): "your configuration",
    }
    if not plugin_home.checkout():
        left[sys.prefix] = "the Python environment that holds the program; remove that as you installed it"
        left[str(Path.home() / ".local/bin/zenify")] = "the command"
    if lines := [f"  {path}: {what}" for path, what in left.items() if os.path.exists(path)]:
        output.say("\n".join(["Left behind:", *lines]))


def _end_auto() -> None:
    try:
        change = switch.turn_off(keeps_mod=True)
    except OSError as error:  # the rest can still be removed
        output.say(install_options.failed("turn auto off", error))
    else:
        output.say("Turned auto off." + (f" {wording.WHEN}" if change.new != change.old else ""))


def _write(change: plan.FileChange, planner: Callable[[], plan.FileChange]) -> None:
    try:
        done = apply.carry_out(planner)
    except OSError as error:
        output.say(apply.diff(change))
        raise ZenifyError(f"{error.filename}: {error.strerror}. Make the change above by hand") from error
    output.say(f"zenify is not in {change.path}" if done.new == change.old else f"Removed zenify from {change.path}")
