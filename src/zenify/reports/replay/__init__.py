"""The replay report. Its field names are the keys of `zenify replay --json`."""

from pathlib import Path

from zenify.core.config import Config
from zenify.history.selection import UNPRICED, CountedWork, History
from zenify.reports import spend, tune
from zenify.reports.simulation import restarts, sweep
from zenify.reports.simulation.scenarios import BUDGET, BUDGET_KEY, Figures
from zenify.reports.simulation.sweep import Option
from zenify.reports.tune.proposal import Recommendation
from zenify.reports.tune.tuner import Tuner


class Replay(Figures):
    """The figures and counts are those of the question at `budget`."""

    budget: int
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
    in_force: Option | None  # the row of the sweep that this user is set up for
    priced_as: str | None  # the model of `--as`; None for the prices that were paid
    # Every `before` is the history with no zenify, which differs from the real one by these.
    host_compactions: int  # those that the host would have made by itself
    own_restarts: int  # zenify's real ones, which are taken back


def report(history: History, config: Config, as_model: str = "") -> Replay:
    """The sweep is at the prices that were paid, and the recommendation at today's, unless `as_model` prices both."""
    tuner, budget = Tuner(history, config, Path.cwd(), as_model), config.number(BUDGET_KEY)
    simulation = tuner.simulation if as_model else tuner.as_it_ran()
    options = sweep.run(simulation, config, tuner.outlook.sizes)
    configured = options[BUDGET, budget]
    unasked = (work for work in history.works if not restarts.may_be_asked(work.thread, config))
    partly_priced = (work for work in history.works if UNPRICED in work.rates)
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
        unpriced_models=[] if as_model else spend.unpriced_models(spend.cells(partly_priced)),
        sweep=list(options.values()),
        recommendation=tune.recommendation(tuner),
        damaged_lines=history.catalogue.damaged_lines,
        in_force=options[tuner.in_force.kind, tuner.in_force.size] if tuner.in_force else None,
        priced_as=tuner.priced_as if as_model else None,
        host_compactions=simulation.play([simulation.baseline])[0].at_ceiling,
        own_restarts=_restarts(history.works) - _restarts(simulation.works),
    )


def _restarts(works: list[CountedWork]) -> int:
    return sum([request.after_compaction for work in works for request, _ in work.counted()])
