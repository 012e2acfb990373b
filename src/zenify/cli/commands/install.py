import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from zenify.auto import stored, survey, switch, wording
from zenify.auto.restart import Choice
from zenify.auto.survey import Survey
from zenify.cli import install_options, output
from zenify.core import files, plugin_home, programs
from zenify.core.errors import ZenifyError
from zenify.host import settings, shell
from zenify.host.settings.setup import MANAGED, Setup, layer_of
from zenify.host.transcript import recent
from zenify.install import apply, blockers, merge, mod, plan, plugin, skill, smoke_test, wiring


@click.command("install")
@install_options.scope
@install_options.dry_run
@click.option("--wrap-statusline", is_flag=True, help="Run your own statusline, and append zenify's segments.")
@click.option("--auto", "with_auto", is_flag=True, help="Also run `zenify auto on`.")
@install_options.budget
def command(scope: str, dry_run: bool, wrap_statusline: bool, with_auto: bool, budget: int | None) -> None:
    """Wire the hooks and the statusline into Claude Code's settings.

    Run it again after an upgrade or a move, to repair them. The plugin has its own hooks, and adds only the statusline.

    \b
    Example:
      zenify install --scope local --dry-run
    """
    if budget is not None and not with_auto:
        raise click.UsageError("--budget goes with --auto.")
    workspace, earlier = Path.cwd(), survey.chosen()
    change = plan.install(scope, workspace, wrap_statusline)
    _check_file(change, scope)
    choice = Choice(switch.budget_or_usual(budget), earlier.fold if earlier else True)
    if with_auto:
        switch.plan_on(choice)  # to refuse before anything is written
    if dry_run:
        output.say(apply.diff(change) or f"{change.path} is up to date.")
    else:
        change = _write(change, scope, lambda: plan.install(scope, workspace, wrap_statusline))
        if plugin_home.checkout() and merge.has_ours(settings.parse(change.new)):
            output.say(plugin.LEFT_BEHIND)
    _add_skills(scope, workspace, dry_run)
    if change.kept_statusline:
        _explain_statusline(change, scope)
    silenced, lines = _silenced(workspace), []
    if not dry_run and not silenced:
        lines.append(_try_out(change, scope))
    if not with_auto:
        _match_mod(scope, bool(earlier and earlier.fold), dry_run)
    lines += _auto_lines(choice, with_auto, dry_run) if with_auto or earlier else []
    if silenced:
        lines.append(silenced)
    elif not dry_run:
        lines.append(_next_step(is_on=with_auto or bool(earlier)))
    output.say("\n".join(lines))


def _auto_lines(choice: Choice, is_asked: bool, dry_run: bool) -> list[str]:
    """An earlier choice is made again only if the window that it needs has changed."""
    if is_asked or stored.load().count("window") != Survey().supposing(choice)[1].window:
        return [line for line in wording.turn_on(choice, dry_run) if line not in (wording.LIVE, wording.UNCHANGED)]
    return [] if dry_run else wording.in_force(Survey())


def _match_mod(scope: str, folds: bool, dry_run: bool) -> None:
    """It brings `/znf`, and adds nothing to a request while auto is off. The plugin has its own."""
    if scope != "user" and not folds and not mod.is_installed():
        return
    try:
        if dry_run and (change := wording.mod_change(wanted=True)):
            output.say(f"Would {change} the mod that folds, {mod.folder()}")
        elif not dry_run:
            is_stale = mod.is_installed() and wording.mod_change(wanted=True) == "write"
            mod.match(fold=True)
            if is_stale:
                output.say("Renewed the mod. A session that is open gets it when it restarts.")
    except (OSError, ZenifyError) as error:
        output.say(f"Could not write the mod, so there is no /znf: {error}")


def _next_step(is_on: bool) -> str:
    if is_on:
        return "Next: start Claude Code, and work as usual. `claude --continue` keeps a conversation."
    return f"Auto is off. Next: `{wiring.typed_line('auto', 'on')}` keeps every session small without asking."


def _check_file(change: plan.FileChange, scope: str) -> None:
    """Refuse to install into a settings file that the host ignores, since its hooks would never run."""
    for problem in blockers.of_file(layer_of(scope, change.path, change.new), recent.host_version()):
        if problem.level == "fail":
            raise ZenifyError(f"{problem.path} {problem.message}. Correct that, and run this again")
        output.say(str(problem))


def _silenced(workspace: Path) -> str:
    """A note to print if the user's own settings silence the hooks. If anything else silences them, this raises."""
    setup = Setup(workspace)
    problems = list(blockers.of_hooks(setup))
    own_files = [layer.path for layer in setup.layers if layer.scope != MANAGED]
    for problem in problems:
        if problem.path not in own_files:
            raise ZenifyError(f"no hook will run: {problem}")
    return f"No hook runs yet: {problems[0]}" if problems else ""


def _write(change: plan.FileChange, scope: str, planner: Callable[[], plan.FileChange]) -> plan.FileChange:
    try:
        change = apply.carry_out(planner, skill.SHARED_FILE if plan.is_plain(scope) else files.PRIVATE_FILE)
    except OSError as error:
        snippet = wiring.settings(plan.is_plain(scope))
        if change.kept_statusline:
            del snippet["statusLine"]
        output.say(json.dumps(snippet, indent=2, ensure_ascii=False))
        remedy = f"paste the entries above into {change.path}"
        raise ZenifyError(f"{error.filename}: {error.strerror}. Nothing was changed; {remedy}") from error
    what = "zenify's statusline" if plugin_home.checkout() else "zenify"
    output.say(f"{change.path} is up to date." if change.new == change.old else f"Wired {what} into {change.path}")
    return change


def _add_skills(scope: str, workspace: Path, dry_run: bool) -> None:
    if plugin_home.checkout():  # the plugin has its own skills
        return
    if plugin.enabled_folder(Setup(workspace)):
        output.say(f"The plugin is on too. Nothing counts twice, but each hook runs twice until `{plugin.REMOVE}`.")
    for name in skill.SKILLS:
        file = skill.path(scope, workspace, name)
        with suppress(OSError):  # writing the file will fail too, and that is reported
            if skill.is_users_own(file):
                output.say(f"Kept your own {file}")
            elif dry_run and not file.exists():
                output.say(f"Would add the skill {file}")
    if not dry_run and (failed := skill.follow_settings(scope, workspace)):
        output.say(f"{install_options.failed_skills('add', failed)} The hooks work without them.")


def _explain_statusline(change: plan.FileChange, scope: str) -> None:
    if plan.SEGMENT_COMMAND in change.kept_statusline:
        output.say("Kept your statusline, which already shows zenify's segments.")
        return
    personal = plan.is_plain(scope) and "statusLine" not in settings.parse(change.new).raw
    wrap = wiring.command_line("install", "--scope", "local" if personal else scope, "--wrap-statusline")
    give = "$json" if shell.is_powershell() else 'printf %s "$input"'
    # The plugin's `zenify` is only on the agent's PATH, so a script needs its whole path.
    program = wiring.absolute_program() if plugin_home.checkout() else wiring.command_line()
    output.say(
        "Kept your statusline. To add zenify's segments, give the same input to this in your script:\n"
        f"  {give} | {program} {plan.SEGMENT_COMMAND}\n"
        f"or let zenify run yours and append them:\n  {wrap}"
    )


def _try_out(change: plan.FileChange, scope: str) -> str:
    plain = plan.is_plain(scope)
    if plain:
        missing = "" if programs.find("zenify") else " It is not on yours yet."
        output.say(f"Everyone who opens this project needs `zenify` on their PATH.{missing}")
    lines = {name: wiring.command(name, plain) for name in (*wiring.WIRED, wiring.STATUSLINE)}
    if not change.kept_statusline:
        lines[wiring.STATUSLINE] = settings.parse(change.new).child("statusLine").text("command")
    folder = os.path.dirname(sys.executable) if plain else ""
    for name, line in lines.items():
        if plugin_home.checkout() and name in wiring.WIRED:
            plugin.answer(name, Path(plugin_home.checkout()))
        else:
            smoke_test.answer_in_shell(name, line, wiring.Ours(name, wiring.fast_program(), "").argv, folder)
    if not smoke_test.has_shell():
        output.say(f"{smoke_test.NO_SHELL}, so they were tried without a shell.")
    statusline = "" if change.kept_statusline else ", the statusline"
    return f"On: the read-guard, the meter{statusline} and the hand-off across /clear. Every hook answered."
