"""The gain report as text and JSON."""

import math
from pathlib import Path

import msgspec

from zenify.cli import output, reporting
from zenify.core import text
from zenify.core.config import Config
from zenify.history.selection import History
from zenify.host.settings.setup import Setup
from zenify.reports import coverage, wording
from zenify.reports.gain import Gain, outcomes
from zenify.reports.gain import wording as words
from zenify.reports.simulation.scenarios import BUDGET
from zenify.reports.tune.outlook import Outlook

TUNE = "zenify tune", "to see what zenify would save"
TUNE_AGAIN = "zenify tune", "to see what else would save"


def print_json(gain: Gain) -> None:
    marks = {"measured": outcomes.MEASURED, "estimated": outcomes.ESTIMATED, "assumed": outcomes.ASSUMED}
    output.print_json({**msgspec.to_builtins(gain), **marks, "assumptions": words.ASSUMPTIONS})


def print_text(
    gain: Gain, history: History, config: Config, from_install: bool, last: int, details: bool = True
) -> None:
    filters = coverage.filters(history.selection._replace(since=-math.inf) if from_install else history.selection)
    if not (filters or (from_install and gain.installed)):
        filters = ["in all of your history"]
    opening = ", ".join([words.start(gain), *filters] if from_install else filters)
    happened = words.happened(gain) if history.works else "no request"
    listed = gain.restarts[-last:]
    shown = {restart.session for restart in listed}
    answer = f"{opening[0].upper()}{opening[1:]}: {happened}. {words.verdict(gain) if history.works else ''}".strip()
    outlook, *next_step = ("", *TUNE_AGAIN) if gain.net.count else _outlook(gain, config)
    if details:
        reporting.show(
            answer,
            words.totals(gain),
            words.restarts(listed),
            words.LEGEND if listed else "",
            wording.sessions(session for session in gain.sessions if session.id in shown),
            "\n".join(words.notes(gain)),
            "\n- ".join(["Assumptions", *words.ASSUMPTIONS]) if listed else "",
            outlook,
        )
    else:
        totals = words.totals(gain)
        notes = " ".join([*([words.SAME_STEPS] if totals.rows else []), *words.notes(gain)])
        reporting.show(answer, totals, words.restarts_in_brief(listed), notes, outlook)
    more = [f"`--last {len(gain.restarts)}` lists every restart."] if len(listed) < len(gain.restarts) else []
    more += ["`--details` has the method."] if listed and not details else []
    reporting.end(" ".join(more), *next_step)


def _outlook(gain: Gain, config: Config) -> tuple[str, str, str]:
    """Why there is nothing to credit yet, the command that would change that, and its purpose."""
    setup = Outlook(Setup(Path.cwd()), config)
    if setup.silenced:
        return f"zenify's hooks do not run: {setup.silenced}.", "zenify doctor", "for the remedy"
    if setup.auto and setup.overridden:
        return f"Auto is on, but {setup.overridden}.", "zenify auto", "for the remedy"
    row = setup.automatic if setup.auto else setup.question
    if not row:
        return f"zenify {'restarts no context' if setup.hooks_run else 'is not installed'} here.", *TUNE
    kind, budget = row
    if kind == BUDGET and not budget:
        return "The meter has no token budget, and auto is off.", *TUNE
    largest = f" The largest context was {text.tokens(gain.largest_context)}." if gain.largest_context else ""
    if kind != BUDGET:
        size = (
            text.tokens(budget)
            if budget
            else f"its own budget by cost, about {text.tokens(setup.survey.now.tokens)} here"
        )
        return f"Auto restarts a context at {size}.{largest}", *TUNE_AGAIN
    asks = f"The meter asks at {text.tokens(budget)}, and a /clear after its question is a hand-off.{largest}"
    return asks, "zenify auto on", "to have a context restart by itself"
