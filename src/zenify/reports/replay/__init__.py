"""The replay report. Its field names are the keys of `zenify replay --json`."""

from pathlib import Path

from msgspec import Struct

from zenify.core.config import Config
from zenify.history.selection import History
from zenify.reports import spend, tune
from zenify.reports.simulation import restarts, sweep
from zenify.reports.simulation.course import Courses
from zenify.reports.simulation.sweep import (
    AUTO_COMPACT,
    BASH_CAP,
    BUDGET,
    BUDGET_KEY,
    FOLD,
    FOLD_BY_COST,
    HOUR_CACHE,
    READ_CAP,
    BeforeAfter,
    Option,
    saving,
)
from zenify.reports.tune.proposal import Recommendation
from zenify.reports.tune.tuner import Tuner

__all__ = [
    "AUTO_COMPACT",
    "BASH_CAP",
    "BUDGET",
    "FOLD",
    "FOLD_BY_COST",
    "HOUR_CACHE",
    "READ_CAP",
    "BeforeAfter",
    "Option",
    "Recommendation",
    "Replay",
    "report",
    "saving",
]


class Replay(Struct):
    budget: int
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    clears: int
    denials: int
    questions: int
    extra_requests: int
    sessions: int
    unattended_sessions: int  # the meter does not ask these
    unpriced_models: list[str]
    sweep: list[Option]
    recommendation: Recommendation
    damaged_lines: int
    in_force: Option | None = None  # the row of the sweep that this user is set up for
    priced_as: str | None = None  # the model of `--as`; None for the prices that were paid


def report(history: History, cells: list[spend.Cell], config: Config, as_model: str = "") -> Replay:
    """The sweep is at the prices that were paid, and the recommendation at today's, unless `as_model` prices both."""
    tuner, budget = Tuner(history, config, Path.cwd(), cells, as_model, advice_only=True), config.number(BUDGET_KEY)
    if as_model or tuner.works is history.works:
        rows = sweep.run(tuner.courses, tuner.real, config, tuner.outlook.sizes, known=tuner.options)
    else:
        rows = sweep.run(Courses(history.works), sweep.load_of(history.works, cells), config, tuner.outlook.sizes)
    options = sweep.by_row(rows)
    configured = options[BUDGET, budget]
    unasked = (work for work in history.works if not restarts.may_be_asked(work.thread, config))
    return Replay(
        budget=budget,
        carried_tokens=configured.carried_tokens,
        usd=configured.usd,
        clears=configured.restarts,
        denials=configured.cuts,
        questions=configured.questions,
        extra_requests=configured.extra_requests,
        sessions=tuner.sessions,
        unattended_sessions=sum(not work.thread.subagent for work in unasked),
        unpriced_models=[] if as_model else spend.unpriced_models(cells),
        sweep=list(options.values()),
        recommendation=tune.recommendation(tuner),
        damaged_lines=history.damaged_lines,
        in_force=options[tuner.in_force.kind, tuner.in_force.size] if tuner.in_force else None,
        priced_as=tuner.priced_as if as_model else None,
    )
