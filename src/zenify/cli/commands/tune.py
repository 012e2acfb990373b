from __future__ import annotations

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zenify.auto import survey
from zenify.cli import install_options, output, reporting
from zenify.install import wiring

if TYPE_CHECKING:
    from zenify.reports.tune import Tune
    from zenify.reports.tune.proposal import Proposal

NO_HISTORY = "there is no history to judge by yet"
Words = tuple[str, ...]


@click.command("tune")
@click.option("--apply", "wanted", metavar="NAME...", multiple=True, help="Make these: auto, prefix, guard, cache.")
@click.argument("more", nargs=-1, metavar="")
@click.option("--undo", is_flag=True, help="Take back every change that tune has made.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask before making the changes of --apply.")
@install_options.dry_run
@reporting.since_option
@reporting.details_option
@output.json_option
def command(
    wanted: Words, more: Words, undo: bool, yes: bool, dry_run: bool, since: float, details: bool, as_json: bool
) -> None:
    """Rank the changes that would save you most, and apply them.

    Each is replayed on your own history, at the prices of the model that you run now.

    On a terminal it offers them one by one. Elsewhere it changes nothing without --apply and --yes.

    \b
    Example:
      zenify tune --since 30d
      zenify tune --apply auto prefix --yes
    """
    names = _names(wanted, more)
    if undo and names:
        raise click.UsageError("--undo takes back every change, so it does not go with --apply.")
    if undo:
        return _undo(dry_run, as_json)
    from zenify.reports import tune
    from zenify.reports.tune import view
    from zenify.reports.tune.tuner import Tuner

    history, settings = reporting.load(since)
    if not history.works:
        reporting.warn(reporting.nothing_found(history))
    report = tune.report(Tuner(history, settings, Path.cwd()))
    can_ask = sys.stdin.isatty() and sys.stdout.isatty() and not (as_json or yes or dry_run)
    with redirect_stdout(sys.stderr if as_json else sys.stdout):
        if not (names or as_json):
            reporting.show(*view.page(report, details))
        chosen = _chosen(report, names) if names or dry_run or can_ask else []
        applied = _apply(chosen, bool(names), yes, can_ask, dry_run)
        if not (names or as_json or applied or dry_run):
            reporting.show(view.next_step(report, details))
    if as_json:
        output.print_json({**view.as_json(report), "applied": applied, "dry_run": dry_run})
    return None


def _names(wanted: Words, more: Words) -> list[str]:
    from zenify.reports.tune import proposals

    names = [name.strip() for word in (*wanted, *more) for name in word.split(",")]
    if unknown := [name for name in names if name not in proposals.NAMES]:
        raise click.UsageError(f"{unknown[0]!r} is not a change; they are {', '.join(proposals.NAMES)}.")
    if more and not wanted:
        raise click.UsageError(f"To make that change, run `zenify tune --apply {' '.join(names)}`.")
    return list(dict.fromkeys(names))


def _chosen(report: Tune, names: list[str]) -> list[Proposal]:
    offered = [proposal.name for proposal in report.changes]
    if missing := " or ".join(name for name in names if name not in offered):
        why = "no change that is open to you would have saved enough" if report.sessions else NO_HISTORY
        lines = [f"There is nothing to apply for {missing}: {why}."]
        if "auto" in names and "auto" not in offered and not survey.chosen():
            lines.append(f"`{wiring.typed_line('auto', 'on')}` turns auto on anyway.")
        reporting.show("\n".join([*lines, *report.notes]))
    return [proposal for proposal in report.changes if proposal.name in names or not names]


def _apply(chosen: list[Proposal], describe: bool, yes: bool, can_ask: bool, dry_run: bool) -> list[str]:
    from zenify.reports.tune import view

    applied = []
    for number, proposal in enumerate(chosen):
        if number or not describe:
            output.say("")
        if describe or proposal.details:  # nobody is asked about a change without seeing what it touches
            reporting.show(view.describe(proposal))
        if not proposal.apply:
            output.say(f"No setting of tune's makes this change. Run it yourself:\n  {proposal.command}")
        elif dry_run:
            output.say("\n".join(proposal.apply(dry_run)))
        elif yes or (can_ask and click.confirm(f"Apply {proposal.name} ({proposal.change})?")):
            output.say("\n".join(proposal.apply(dry_run)))
            applied.append(proposal.name)
    if applied:
        output.say("\n`zenify tune --undo` takes it back.")
    elif chosen and (describe or dry_run):
        output.say("\nNothing was changed." + ("" if yes or can_ask or dry_run else " Add --yes to apply it."))
    return applied


def _undo(dry_run: bool, as_json: bool) -> None:
    from zenify.reports.tune import tuned

    done = tuned.undo(dry_run)
    if as_json:
        output.print_json({"undone": done, "dry_run": dry_run})
    else:
        output.say("\n".join(done) or "There is nothing to undo: no change of tune's is in force.")
