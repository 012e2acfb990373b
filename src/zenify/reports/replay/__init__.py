"""The replay report. Its field names are the keys of `zenify replay --json`."""

import copy
import json
import os
from pathlib import Path

from msgspec import Struct

from zenify.core import folders
from zenify.core.config import Config
from zenify.core.fields import Fields
from zenify.core.host import limits, paths
from zenify.core.host.settings.setup import Setup
from zenify.history.selection import History
from zenify.reports import spend
from zenify.reports.replay import scenarios
from zenify.reports.replay.replica import Change

BUDGET_KEY = "meter.context_tokens"
SWEPT_TOKENS = (100_000, 150_000, 200_000, 250_000, 300_000, 400_000)
BASH_CAP_CHARS = 10_000  # a third of the host's default
READ_CAP_TOKENS = 10_000
NEGLIGIBLE_SHARE = 0.01  # of the total: a smaller difference is within the assumptions

BUDGET, AUTO_COMPACT, BASH_CAP, READ_CAP = "budget", "auto_compact", "bash_cap", "read_cap"
HOST_SETTINGS = {AUTO_COMPACT: limits.compact_at, BASH_CAP: limits.cap_bash, READ_CAP: limits.cap_read}


class BeforeAfter(Struct):
    before: float
    after: float

    @property
    def saved_share(self) -> float:
        return 1 - self.after / self.before if self.before else 0


class Option(Struct):
    kind: str  # only BUDGET is zenify's
    size: int  # in tokens, or for BASH_CAP in characters; a budget of 0 is off
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    restarts: int  # clears, or compactions
    cuts: int  # denials, or results over the cap


class Recommendation(Struct):
    option: Option | None  # None when nothing is worth changing
    file: str | None
    lines: list[str]  # none when the option is already in force


class Replay(Struct):
    budget: int
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    clears: int
    denials: int
    questions: int
    extra_requests: int
    sessions: int
    unattended_sessions: int  # which the meter does not ask
    unpriced_models: list[str]
    sweep: list[Option]
    recommendation: Recommendation
    damaged_lines: int


def report(history: History, cells: list[spend.Cell], config: Config) -> Replay:
    carried = sum([request.context for work in history.works for request, _ in work.counted()])
    totals, budget = spend.total(cells), config.number(BUDGET_KEY)
    changes = _sweep([scenarios.course(work) for work in history.works], config)
    options = {
        key: Option(
            *key,
            BeforeAfter(carried, carried + change.carried_tokens),
            BeforeAfter(totals.usd, totals.usd + change.usd),
            change.restarts,
            change.cuts,
        )
        for key, change in changes.items()
    }
    configured, change = options[BUDGET, budget], changes[BUDGET, budget]
    main = [work.thread for work in history.works if not work.thread.subagent]
    return Replay(
        budget=budget,
        carried_tokens=configured.carried_tokens,
        usd=configured.usd,
        clears=change.restarts,
        denials=change.cuts,
        questions=change.questions,
        extra_requests=change.extra_requests,
        sessions=len({work.session for work in history.works}),
        unattended_sessions=sum(not scenarios.may_be_asked(thread, config) for thread in main),
        unpriced_models=spend.unpriced_models(cells),
        sweep=list(options.values()),
        recommendation=_recommend(list(options.values()), configured, config.sources[BUDGET_KEY]),
        damaged_lines=history.damaged_lines,
    )


def _sweep(courses: list[scenarios.Course], config: Config) -> dict[tuple[str, int], Change]:
    changes = {}
    denials = scenarios.find_cuts(courses, scenarios.guard(config))
    for size in [*sorted({*SWEPT_TOKENS, config.number(BUDGET_KEY)} - {0}), 0]:
        varied = copy.deepcopy(config)
        varied.set(BUDGET_KEY, size, "replay")
        changes[BUDGET, size] = scenarios.with_zenify(courses, denials, varied)
        if size:
            changes[AUTO_COMPACT, size] = scenarios.with_auto_compact(courses, size)
    changes[BASH_CAP, BASH_CAP_CHARS] = scenarios.with_cap(courses, scenarios.bash_cap(BASH_CAP_CHARS))
    changes[READ_CAP, READ_CAP_TOKENS] = scenarios.with_cap(courses, scenarios.read_cap(READ_CAP_TOKENS))
    return changes


def saving(option: Option) -> float:
    """In dollars, unless nothing has a price."""
    return (option.usd if option.usd.before else option.carried_tokens).saved_share


def _recommend(options: list[Option], configured: Option, budget_source: str) -> Recommendation:
    """Of those that save about the most: the one in force, or else the one that interrupts least."""
    most = max(map(saving, options))
    if most < NEGLIGIBLE_SHARE and saving(configured) > -NEGLIGIBLE_SHARE:
        return Recommendation(None, None, [])
    if most < NEGLIGIBLE_SHARE:  # the configured budget loses money, and the host has nothing to offer
        options = [option for option in options if option.kind == BUDGET]
        most = max(map(saving, options))
    close = [option for option in options if saving(option) > most - NEGLIGIBLE_SHARE]
    best = min(close, key=lambda option: (option is not configured, option.restarts + option.cuts, -saving(option)))
    if best is configured or (best.kind != BUDGET and _in_force(HOST_SETTINGS[best.kind](best.size))):
        return Recommendation(best, None, [])
    if best.kind == BUDGET and budget_source in os.environ:  # it would override any file
        return Recommendation(best, "your environment", [f"export {budget_source}={best.size}"])
    if best.kind == BUDGET:
        file = budget_source if os.path.isabs(budget_source) else folders.config_file()
        return Recommendation(best, file, ["[meter]", f"context_tokens = {best.size}"])
    lines = json.dumps(HOST_SETTINGS[best.kind](best.size), indent=2).splitlines()
    return Recommendation(best, str(paths.settings_file("user", Path())), lines)


def _in_force(wanted: dict[str, object]) -> bool:
    setup = Setup(Path.cwd())
    if variables := Fields(wanted).child("env").raw:
        return all(setup.variable(name)[0] == value for name, value in variables.items())
    return all(setup.value(key) == value for key, value in wanted.items())
