from pathlib import Path

import click

from zenify.cli import auto_view, install_options, output
from zenify.core import config
from zenify.core.host.settings.setup import Setup
from zenify.wiring import auto, auto_status, plan


@click.command("auto")
@click.argument("switch", type=click.Choice(["on", "off"]), required=False)
@install_options.budget
@click.option("--summary", is_flag=True, help="Keep Claude Code's summary, followed by zenify's note.")
@install_options.dry_run
@output.json_option
def command(switch: str | None, budget: int | None, summary: bool, dry_run: bool, as_json: bool) -> None:
    """Keep the context under a budget without asking.

    When on, reaching the budget folds the conversation: a record of the work and the agent's own notes take its
    place, where Claude Code would write a summary. `off` restores your own settings. Alone, it
    shows what is in force in this folder.

    \b
    Example:
      zenify auto on --budget 150k
    """
    if switch != "on" and (budget is not None or summary):
        raise click.UsageError("--budget and --summary go with `on`.")
    changed, earlier = None, auto.chosen()
    if switch:
        mod_change = auto_view.mod_change(wanted=switch == "on" and not summary)
        change = _switch(auto.Choice(auto.budget_or_usual(budget), not summary) if switch == "on" else None, dry_run)
        windows = {"window_before": auto_view.window(change.old), "window_after": auto_view.window(change.new)}
        changed = {"dry_run": dry_run, "settings": str(change.path), **windows, "mod": mod_change or None}
        if not as_json:
            auto_view.say_planned(change, mod_change) if dry_run else auto_view.say_done(change, mod_change, earlier)
    status = auto_status.find(Setup(Path.cwd()))
    smallest = auto.smallest_budget(status.host.prefix_tokens, config.load(str(Path.cwd())))
    if as_json:
        output.print_json({**auto_view.as_json(status, smallest), "change": changed})
    elif not (switch and dry_run):
        auto_view.say_status(status)
        if not switch and not status.chosen:
            output.say("`zenify auto on` restarts each session by itself, at the size where that costs least.")


def _switch(choice: auto.Choice | None, dry_run: bool) -> plan.FileChange:
    if choice:
        return auto.plan_on(*choice) if dry_run else auto.turn_on(*choice)
    return auto.plan_off() if dry_run else auto.turn_off()
