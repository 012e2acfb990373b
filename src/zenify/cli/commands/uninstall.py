from contextlib import suppress
from pathlib import Path

import click

from zenify.cli import install_options, output
from zenify.core import files
from zenify.core.errors import ZenifyError
from zenify.core.host import paths
from zenify.wiring import apply, merge, plan, record, skill


@click.command("uninstall")
@install_options.scope
@install_options.dry_run
def command(scope: str, dry_run: bool) -> None:
    """Remove zenify's entries from Claude Code's settings, and nothing else.

    \b
    Example:
      zenify uninstall --dry-run
    """
    workspace = Path.cwd()
    change = plan.uninstall(scope, workspace)
    saved = record.load(change.path)
    if change.new == change.old:
        output.say(f"zenify is not in {change.path}")
    elif dry_run:
        output.say(apply.diff(change))
    else:
        _write(change)
    if not dry_run:
        if failed := skill.follow_settings(scope, workspace):
            output.say(install_options.failed_skills("remove", failed))
        if saved and saved.made_folder:
            with suppress(OSError):  # it holds something else by now
                change.path.parent.rmdir()
    for other in paths.SCOPES:
        if paths.settings_file(other, workspace) != change.path and merge.has_ours(plan.settings_of(other, workspace)):
            output.say(f"It is still in the {other} settings: `zenify uninstall --scope {other}` removes it there.")


def _write(change: plan.Change) -> None:
    try:
        apply.write(change, files.PRIVATE_FILE)
    except OSError as error:
        output.say(apply.diff(change))
        raise ZenifyError(f"{error.filename}: {error.strerror}. Make the change above by hand") from error
    output.say(f"Removed zenify from {change.path}")
