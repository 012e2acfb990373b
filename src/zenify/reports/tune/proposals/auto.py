"""Proposes a way to restart contexts: auto at some size, or the meter's question at some size."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from zenify import wiring
from zenify.core import folders, policy, text
from zenify.core.config import Config
from zenify.core.host import limits
from zenify.reports.simulation import wording
from zenify.reports.simulation.sweep import (
    AUTO_COMPACT,
    BUDGET,
    BUDGET_KEY,
    FOLD,
    NEGLIGIBLE_SHARE,
    USD,
    Option,
    saving,
)
from zenify.reports.tune.proposal import Proposal, Recommendation
from zenify.reports.tune.standing import RestartSetup, SweepRow, overriding
from zenify.reports.tune.tuner import Figures, Scenario, Tuner
from zenify.wiring import auto, auto_messages, tuned

NAME = "auto"


@dataclass
class RestartProposal(Proposal):
    option: Option

    def adjust(self, scenario: Scenario) -> Scenario:
        return scenario._replace(restarts=self.option)


@dataclass
class AutoProposal(RestartProposal):
    keeps_summary: bool

    def apply(self, dry_run: bool) -> list[str]:
        choice = auto.Choice(self.option.size, not self.keeps_summary)
        if not dry_run:
            auto.plan_on(choice.budget)  # this raises before anything is written
            tuned.note_auto(choice)
        return auto_messages.turn_on(choice, dry_run)

    def footnote(self) -> str:
        return wording.FOLD_NOTE if self.option.kind == FOLD else ""

    def recommendation(self, tuner: Tuner) -> Recommendation:
        caveats = _not_installed(tuner.standing)
        if self.option.kind == AUTO_COMPACT:
            caveats.insert(0, f"That is with Claude Code's summary, since {tuner.standing.no_fold}.")
        lines = json.dumps(limits.compact_at(self.option.size), indent=2).splitlines()
        return Recommendation(self.option, str(auto.settings_file()), lines, text=" ".join(caveats))


class QuestionProposal(RestartProposal):
    def apply(self, dry_run: bool) -> list[str]:
        return tuned.change_config(BUDGET_KEY, self.option.size, dry_run)

    def recommendation(self, tuner: Tuner) -> Recommendation:
        if (source := overriding(tuner.config, BUDGET_KEY)) in os.environ:
            file, lines = "your environment", [f"export {source}={self.option.size}"]
        else:
            file, lines = folders.config_file(), ["[meter]", f"context_tokens = {self.option.size}"]
        return Recommendation(self.option, file, lines, text=" ".join(_not_installed(tuner.standing)))


def propose(tuner: Tuner) -> Proposal | None:
    option = best(open_to(tuner.options, tuner.standing, tuner.config), tuner.in_force, USD)
    if option is None or option is tuner.in_force:
        return None
    figures = tuner.compare(tuner.present._replace(restarts=option))
    if option.kind == BUDGET:
        return _of_question(option, figures, tuner.standing, tuner.config)
    return _of_auto(option, figures, tuner.standing)


def obstacles(tuner: Tuner) -> list[str]:
    found, standing = [], tuner.standing
    if standing.overridden and (standing.auto or best(automatic(tuner.options, standing), None, USD)):
        state = f"is on at {text.tokens(standing.auto.budget)}" if standing.auto else "would help"
        found.append(f"Auto {state}, but {standing.overridden}.")
    if standing.silenced:
        found.append(f"zenify's hooks do not run: {standing.silenced}.")
    return found


def automatic(options: Mapping[SweepRow, Option], standing: RestartSetup) -> list[Option]:
    """The rows that `zenify auto on` accepts."""
    sizes = range(standing.smallest_budget, auto.MOST_BUDGET_TOKENS + 1)
    return [option for option in options.values() if option.kind == standing.auto_kind and option.size in sizes]


def open_to(options: Mapping[SweepRow, Option], standing: RestartSetup, config: Config) -> list[Option]:
    can_ask = not (standing.auto or standing.silenced) and config.flag("meter.enabled")
    asking = [option for option in options.values() if option.kind == BUDGET]
    # A workspace's file sets the budget, and its team has agreed on that.
    if os.path.isabs(overriding(config, BUDGET_KEY)):
        asking = [options[BUDGET, config.number(BUDGET_KEY)]]
    return [*([] if standing.overridden else automatic(options, standing)), *(asking if can_ask else [])]


def best(candidates: Iterable[Option], in_force: Option | None, measure: str) -> Option | None:
    """The best row of the sweep, among those that save about the most.

    The row in force comes first, then one that needs no answer from the user, then the one that restarts least.
    """
    options = [*candidates, *([in_force] if in_force else [])]
    if max((saving(option, measure) for option in options), default=0) < NEGLIGIBLE_SHARE:
        # Nothing is worth turning on, but what is on may be losing at its size.
        options = [option for option in options if in_force and option.kind == in_force.kind]
    most = max((saving(option, measure) for option in options), default=0)

    def rank(option: Option) -> tuple[bool, bool, int, float, int]:
        distance = abs(option.size - policy.AUTO_BUDGET_TOKENS) if option.size else auto.MOST_BUDGET_TOKENS
        return (
            option is not in_force,
            option.kind == BUDGET,
            option.restarts + option.cuts,
            -saving(option, measure),
            distance,
        )

    return min(
        (option for option in options if saving(option, measure) > most - NEGLIGIBLE_SHARE), key=rank, default=None
    )


def _of_auto(option: Option, figures: Figures, standing: RestartSetup) -> Proposal:
    size, zenify = text.tokens(option.size), wiring.program()
    command = f"{zenify} auto on{'' if standing.wants_mod else ' --summary'} --budget {option.size}"
    if standing.wants_mod and not (standing.hooks_run or standing.silenced):
        command = f"{zenify} install --auto --budget {option.size}"
    how = "a fold" if option.kind == FOLD else "Claude Code's summary"
    if not standing.auto:
        change = f"turn auto on at {size}"
    elif standing.auto.budget == option.size:
        change = f"set auto at {size} again, since it is no longer in force"
    else:
        change = f"move auto from {text.tokens(standing.auto.budget)} to {size}"
    wait = "" if option.kind == FOLD else ", and each takes about a minute"
    inconvenience = f"{wording.happened(option)}, unasked: {how} drops old tool results{wait}"
    return AutoProposal(NAME, *figures, change, inconvenience, command, True, option, not standing.wants_mod)


def _of_question(option: Option, figures: Figures, standing: RestartSetup, config: Config) -> Proposal:
    zenify, variable = wiring.program(), overriding(config, BUDGET_KEY)
    steps = [] if standing.hooks_run else [f"{zenify} install"]
    if option.size != config.number(BUDGET_KEY):
        setter = f"export {variable}=" if variable else f"{zenify} config set {BUDGET_KEY} "
        steps.append(f"{setter}{option.size}")
    change = f"be asked to clear at {text.tokens(option.size)}" if option.size else "turn the token budget off"
    inconvenience = f"{text.plural(option.questions, 'question')}, each taken to be answered yes"
    applicable = standing.hooks_run and not variable
    return QuestionProposal(NAME, *figures, change, inconvenience, " && ".join(steps), applicable, option)


def _not_installed(standing: RestartSetup) -> list[str]:
    return [] if standing.hooks_run or standing.silenced else ["zenify is not installed here yet."]
