"""`zenify tune` in the terminal: the ranking, each change, and what was done."""

from zenify.cli import auto_view, output, reporting
from zenify.core import folders, text
from zenify.reports import wording
from zenify.reports.replay import wording as replay_wording
from zenify.reports.replay.sweep import BUDGET, BUDGET_KEY, FOLD, USD
from zenify.reports.tune import Combined, Tune, guard, prefix, sizes
from zenify.reports.tune.proposals import Proposal
from zenify.reports.wording import Grid
from zenify.wiring import apply, auto, tuned


def show(report: Tune) -> None:
    scope = (
        f"What each change would have saved on your {text.plural(report.sessions, 'session')}, net of its costs. "
        "These are estimates: the work is taken to go the same way."
    )
    folds = any(one.option and one.option.kind == FOLD for one in report.changes)
    remedies = dict.fromkeys(f"- {one.remedy}" for one in report.advice)
    said = report.recommendation.text
    reporting.show(
        scope * bool(report.changes),
        _ranking(report),
        *map(describe, report.changes),
        replay_wording.FOLD_NOTE * folds,
        _advice(report),
        "\n".join(remedies),
        "\n".join(note for note in report.notes if note not in said),
        replay_wording.headed(said),
    )
    if report.recommendation.command:
        output.say(f"\n  {report.recommendation.command}")


def _ranking(report: Tune) -> Grid:
    def row(name: str, figures: Proposal | Combined) -> tuple[str, ...]:
        dollars = replay_wording.change(figures.usd), wording.usd(figures.usd.before - figures.usd.after)
        return name, replay_wording.change(figures.carried_tokens), *(dollars if report.measure == USD else ())

    rows = [row(one.name, one) for one in report.changes]
    rows += [row("together", report.combined)] * (len(rows) > 1)
    return Grid(("change", ">carried tokens", *((">cost", ">saved") if report.measure == USD else ())), rows)


def describe(one: Proposal) -> str:
    lines = [f"{one.name}: {one.change}."]
    for kind, noun in sizes.NOUNS.items():
        if names := [thing.server or thing.name for thing in one.unused if thing.kind == kind]:
            lines.append(f"  {noun[0].upper()}{noun[1:]}{'s' * (len(names) > 1)}: {', '.join(names)}")
    if first := one.first_request:
        lines.append(
            f"  The first request falls from {first.before:,.0f} tokens to about {round(first.after, -2):,.0f} "
            f"({one.first_request_chars_saved:,} characters fewer)."
        )
    return "\n".join([*lines, f"  The catch: {one.inconvenience}."])


def _advice(report: Tune) -> Grid:
    priced = report.measure == USD
    rows = [(one.subject, text.tokens(one.tokens), *[wording.usd(one.usd)] * priced) for one in report.advice]
    return Grid(("what only you can change, and the most it saves", ">tokens", *[">cost"] * priced), rows)


def carry_out(one: Proposal, dry_run: bool) -> None:
    if one.unused:
        _edit_settings(one.unused, dry_run)
    elif one.option is None:
        _set(guard.KEY, one.image_tokens, dry_run)
    elif one.option.kind == BUDGET:
        _set(BUDGET_KEY, one.option.size, dry_run)
    else:
        choice = auto.Choice(one.option.size, not one.keeps_summary)
        if not dry_run:
            auto.plan_on(choice.budget)  # to refuse before anything is written
            tuned.note_auto(choice)
        auto_view.turn_on(choice, dry_run)


def _edit_settings(unused: list[sizes.Unused], dry_run: bool) -> None:
    edits = prefix.edits(unused)
    if dry_run:
        output.say(apply.diff(tuned.plan_settings(edits)))
    else:
        change, _ = apply.carry_out(lambda: tuned.plan_settings(edits))
        output.say(f"Turned them off in {change.path}. That applies from the next start of Claude Code.")


def _set(key: str, value: int, dry_run: bool) -> None:
    if not dry_run:
        tuned.set_config(key, value)
    output.say(f"{'Would set' if dry_run else 'Set'} {key} = {value} in {folders.config_file()}")
