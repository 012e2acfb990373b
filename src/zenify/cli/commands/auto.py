import click

from zenify.auto import problems, switch, wording
from zenify.auto.restart import Choice
from zenify.auto.survey import Survey, chosen
from zenify.cli import install_options, output
from zenify.core import findings
from zenify.install import mod


@click.command("auto")
@click.argument("state", type=click.Choice(["on", "off"]), required=False)
@install_options.budget
@click.option("--summary", is_flag=True, help="Keep Claude Code's summary, followed by zenify's record.")
@install_options.dry_run
@output.json_option
def command(state: str | None, budget: int | None, summary: bool, dry_run: bool, as_json: bool) -> None:
    """Keep the context under a budget without asking.

    When on, reaching the budget folds the conversation: a record of the work and the agent's own notes take its
    place, where Claude Code would write a summary. `off` restores your own settings. Alone, it
    shows what is in force in this folder.

    \b
    Example:
      zenify auto on --budget 150k
    """
    if state != "on" and (budget is not None or summary):
        raise click.UsageError("--budget and --summary go with `on`.")
    changed, lines, earlier = None, [], chosen()
    if state:
        of_mod = wording.mod_change(wanted=state == "on" and not summary)
        if state == "on":
            choice = Choice(switch.budget_or_usual(budget), not summary)
            change = switch.plan_on(choice) if dry_run else switch.turn_on(choice)
        else:
            change = switch.plan_off() if dry_run else switch.turn_off()
        windows = {"window_before": wording.window(change.old), "window_after": wording.window(change.new)}
        changed = {"dry_run": dry_run, "settings": str(change.path), **windows, "mod": of_mod or None}
        lines = wording.planned(change, of_mod) if dry_run else wording.done(change, of_mod, earlier)
    found = Survey()
    if as_json:
        return output.print_json({**_as_json(found), "change": changed})
    lines += [] if state and dry_run else wording.in_force(found)
    if not state and not found.choice:
        lines.append("`zenify auto on` restarts each session by itself, at the size where that costs least.")
    return output.say("\n".join(lines))


def _as_json(found: Survey) -> dict[str, object]:
    choice, trigger = found.choice, found.given.trigger
    return {
        "on": bool(choice),
        "budget": (choice.budget or found.budget) if choice else None,
        "by_cost": bool(choice and not choice.budget),
        "mode": None if not choice else "fold" if choice.fold else "summary",
        "in_force": {
            "enabled": trigger.enabled,
            "tokens": found.now.tokens or None,
            "mode": "summary" if found.now.no_fold else "fold",
            "key": trigger.key or None,
            "path": trigger.path and str(trigger.path),
        },
        "capabilities": found.capabilities,
        "host_version": mod.dotted(found.host.version) or None,
        "prefix_tokens": found.host.prefix_tokens or None,
        "smallest_budget": found.now.smallest_budget,
        "problems": findings.as_json(problems.of(found)),
    }
