"""The gain report as text and JSON."""

import math
from pathlib import Path

import msgspec

from zenify.cli import output, reporting
from zenify.core import text
from zenify.core.config import Config
from zenify.core.host.settings.setup import Setup
from zenify.history.selection import History
from zenify.reports import coverage, wording
from zenify.reports.gain import Gain, outcomes
from zenify.reports.gain import wording as words
from zenify.reports.simulation.sweep import BUDGET
from zenify.reports.tune import standing


def print_json(gain: Gain) -> None:
    marks = {"measured": outcomes.MEASURED, "estimated": outcomes.ESTIMATED, "assumed": outcomes.ASSUMED}
    output.print_json({**msgspec.to_builtins(gain), **marks, "assumptions": words.ASSUMPTIONS})


def print_text(gain: Gain, history: History, config: Config, from_install: bool, last: int) -> None:
    filters = coverage.filters(history.selection._replace(since=-math.inf) if from_install else history.selection)
    if not (filters or (from_install and gain.installed)):
        filters = ["in all of your history"]
    opening = ", ".join([words.start(gain), *filters] if from_install else filters)
    happened = words.happened(gain) if history.works else "no request"
    listed = gain.restarts[-last:]
    shown = {restart.session for restart in listed}
    left_out = len(gain.restarts) - len(listed)
    reporting.show(
        f"{opening[0].upper()}{opening[1:]}: {happened}.",
        words.verdict(gain) if history.works else "",
        words.totals(gain),
        f"The latest {len(listed):,}; `--last {len(gain.restarts)}` lists all." if left_out else "",
        words.restarts(listed),
        words.LEGEND if listed else "",
        wording.sessions(session for session in gain.sessions if session.id in shown),
        "\n".join(words.notes(gain)),
        "\n- ".join(["Assumptions", *words.ASSUMPTIONS]) if listed else "",
        "" if gain.net.count else _outlook(gain, config),
    )


def _outlook(gain: Gain, config: Config) -> str:
    """Why there is nothing to credit yet, and what would change that."""
    setup = standing.find(Setup(Path.cwd()), config)
    more = "`zenify replay` estimates what it would save on your history, and `zenify tune` sets it up."
    if setup.silenced:
        return f"zenify's hooks do not run: {setup.silenced}. `zenify doctor` has the remedy."
    if setup.auto and setup.overridden:
        return f"Auto is on, but {setup.overridden}. `zenify auto` has the remedy."
    row = setup.automatic if setup.auto else setup.question
    if not row:
        return f"zenify {'restarts no context' if setup.hooks_run else 'is not installed'} here. {more}"
    kind, budget = row
    if not budget:
        return f"The meter has no token budget, and auto is off. {more}"
    largest = f" The largest context was {text.tokens(gain.largest_context)}." if gain.largest_context else ""
    if kind != BUDGET:
        return f"Auto restarts a context at {text.tokens(budget)}, in sessions begun since it was turned on.{largest}"
    return (
        f"The meter asks at {text.tokens(budget)}, and a /clear after its question is a hand-off.{largest} "
        "With `zenify auto on`, a context restarts by itself."
    )
