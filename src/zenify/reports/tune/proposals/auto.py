"""Proposes a way to restart contexts: auto, by cost or at some size, or the meter's question at some size."""

import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from zenify.auto import survey, switch
from zenify.auto import wording as auto_wording
from zenify.auto.budget import BY_COST
from zenify.auto.restart import MOST_BUDGET_TOKENS, USUAL_BUDGET_TOKENS, Choice
from zenify.core import folders, text
from zenify.core.config import Config
from zenify.host import limits
from zenify.install import wiring
from zenify.reports.simulation import wording
from zenify.reports.simulation.sweep import (
    AUTO_COMPACT,
    BUDGET,
    BUDGET_KEY,
    FOLDS,
    NEGLIGIBLE_SHARE,
    USD,
    Option,
    SweepRow,
    saving,
)
from zenify.reports.tune import tuned
from zenify.reports.tune.outlook import Outlook, overriding
from zenify.reports.tune.proposal import Proposal, Recommendation
from zenify.reports.tune.tuner import Figures, Scenario, Tuner

NAME = "auto"
SUMMARYS_CATCH = "Claude Code's summary drops old tool results, and each takes about a minute"
# The budget by cost also fits future sessions, so another has to save this much more, over at least so many restarts.
# With fewer, the best size is a matter of where each session happened to end.
CLEARLY_SHARE, EVIDENCE_RESTARTS = 0.02, 10


@dataclass
class RestartProposal(Proposal):
    option: Option

    def adjust(self, scenario: Scenario) -> Scenario:
        return scenario._replace(restarts=self.option)


@dataclass
class AutoProposal(RestartProposal):
    keeps_summary: bool
    by_cost: bool = False

    @property
    def choice(self) -> Choice:
        return Choice(BY_COST if self.by_cost else self.option.size, not self.keeps_summary)

    def apply(self, dry_run: bool) -> list[str]:
        return auto_wording.turn_on(self.choice, dry_run, tuned.OWNER)

    def footnote(self) -> str:
        return wording.FOLD_NOTE if self.option.kind in FOLDS else ""

    def recommendation(self, tuner: Tuner) -> Recommendation:
        caveats = _not_installed(tuner.outlook)
        if self.option.kind == AUTO_COMPACT:
            caveats.insert(0, f"That is with Claude Code's summary, since {tuner.outlook.no_fold}.")
        window = survey.Survey(tuner.setup, tuner.config).supposing(self.choice)[1].window  # the mod needs none
        lines = json.dumps(limits.compact_at(window), indent=2).splitlines() if window else []
        return Recommendation(
            self.option, str(switch.settings_file()) if window else None, lines, text=" ".join(caveats)
        )


class QuestionProposal(RestartProposal):
    def apply(self, dry_run: bool) -> list[str]:
        return tuned.change_config(BUDGET_KEY, self.option.size, dry_run)

    def recommendation(self, tuner: Tuner) -> Recommendation:
        if (source := overriding(tuner.config, BUDGET_KEY)) in os.environ:
            file, lines = "your environment", [f"export {source}={self.option.size}"]
        else:
            file, lines = folders.config_file(), ["[meter]", f"context_tokens = {self.option.size}"]
        return Recommendation(self.option, file, lines, text=" ".join(_not_installed(tuner.outlook)))


def propose(tuner: Tuner) -> Proposal | None:
    default = tuner.options[tuner.outlook.default] if tuner.outlook.default else None
    option = best(open_to(tuner.options, tuner.outlook, tuner.config), tuner.in_force, USD, default)
    if option is None or option is tuner.in_force:
        return None
    figures = tuner.compare(tuner.present._replace(restarts=option))
    if option.kind == BUDGET:
        return _of_question(option, figures, tuner.outlook, tuner.config)
    return _of_auto(option, figures, tuner.outlook, by_cost=option is default)


def obstacles(tuner: Tuner) -> list[str]:
    found, outlook = [], tuner.outlook
    if outlook.overridden and (outlook.auto or best(automatic(tuner.options, outlook), None, USD)):
        state = f"is on {_budget(outlook.auto.budget)}" if outlook.auto else "would help"
        found.append(f"Auto {state}, but {outlook.overridden}.")
    if outlook.auto and outlook.auto.fold and outlook.no_fold:
        found.append(f"Auto uses Claude Code's summary, since {outlook.no_fold}.")
    if outlook.silenced:
        found.append(f"zenify's hooks do not run: {outlook.silenced}.")
    return found


def automatic(options: Mapping[SweepRow, Option], outlook: Outlook) -> list[Option]:
    """The rows that `zenify auto on` can bring about."""
    sizes = range(0) if outlook.pinned else range(outlook.smallest_budget, outlook.largest_budget + 1)
    return [
        option
        for (kind, size), option in options.items()
        if (kind, size) == outlook.default or (kind == outlook.auto_kind and size in sizes)
    ]


def open_to(options: Mapping[SweepRow, Option], outlook: Outlook, config: Config) -> list[Option]:
    can_ask = not (outlook.auto or outlook.silenced) and config.flag("meter.enabled")
    asking = [option for option in options.values() if option.kind == BUDGET]
    # A workspace's file sets the budget, and its team has agreed on that.
    if can_ask and os.path.isabs(overriding(config, BUDGET_KEY)):
        asking = [options[BUDGET, config.number(BUDGET_KEY)]]
    return [*([] if outlook.overridden else automatic(options, outlook)), *(asking if can_ask else [])]


def best(
    candidates: Iterable[Option], in_force: Option | None, measure: str, default: Option | None = None
) -> Option | None:
    """The best row of the sweep, among those that save about the most.

    The row in force comes first, then auto's `default`, then one that needs no answer from the user, then the one that
    restarts least.
    """
    options = [*candidates, *([in_force] if in_force else [])]
    if max((saving(option, measure) for option in options), default=0) < NEGLIGIBLE_SHARE:
        # Nothing is worth turning on, but what is on may be losing at its size.
        options = [option for option in options if in_force and _family(option) == _family(in_force)]
    most = max((saving(option, measure) for option in options), default=0)

    def is_near(option: Option) -> bool:
        if option is default and (option is in_force or saving(option, measure) >= NEGLIGIBLE_SHARE):
            return option.restarts < EVIDENCE_RESTARTS or saving(option, measure) > most - CLEARLY_SHARE
        return saving(option, measure) > most - NEGLIGIBLE_SHARE

    def rank(option: Option) -> tuple[bool, bool, bool, int, float, int]:
        distance = abs(option.size - USUAL_BUDGET_TOKENS) if option.size else MOST_BUDGET_TOKENS
        kinds = option is not in_force, option is not default, option.kind == BUDGET
        return *kinds, option.restarts + option.cuts, -saving(option, measure), distance

    return min(filter(is_near, options), key=rank, default=None)


def _family(option: Option) -> str:
    return FOLDS[0] if option.kind in FOLDS else option.kind


def _budget(tokens: int) -> str:
    return f"at {text.tokens(tokens)}" if tokens else "with the budget by cost"


def _of_auto(option: Option, figures: Figures, outlook: Outlook, by_cost: bool) -> Proposal:
    budget, now, zenify = BY_COST if by_cost else option.size, outlook.auto, wiring.program()
    flag = f" --budget {budget or 'auto'}" if budget or (now and now.budget) else ""
    command = f"{zenify} auto on{'' if outlook.wants_mod else ' --summary'}{flag}"
    if outlook.wants_mod and not (outlook.hooks_run or outlook.silenced):
        command = f"{zenify} install --auto{flag}"
    here = option.size or option.mean_budget
    how = _budget(budget) + (f" (about {text.tokens(here)})" if by_cost and here else "")
    how = f"at the {text.tokens(here)} of fold.budget" if outlook.pinned else how
    if not now:
        change = f"turn auto on {how}"
    elif now.budget == budget:
        change = f"set auto {how} again, since it is no longer in force"
    else:
        change = f"run auto {how}, instead of {_budget(now.budget)}"
    drops = "a fold drops old tool results" if option.kind in FOLDS else SUMMARYS_CATCH
    inconvenience = f"{wording.happened(option)}, unasked: {drops}"
    return AutoProposal(NAME, *figures, change, inconvenience, command, True, option, not outlook.wants_mod, by_cost)


def _of_question(option: Option, figures: Figures, outlook: Outlook, config: Config) -> Proposal:
    zenify, variable = wiring.program(), overriding(config, BUDGET_KEY)
    steps = [] if outlook.hooks_run else [f"{zenify} install"]
    if option.size != config.number(BUDGET_KEY):
        setter = f"export {variable}=" if variable else f"{zenify} config set {BUDGET_KEY} "
        steps.append(f"{setter}{option.size}")
    change = f"be asked to clear at {text.tokens(option.size)}" if option.size else "turn the token budget off"
    inconvenience = f"{text.plural(option.questions, 'question')}, each taken to be answered yes"
    applicable = outlook.hooks_run and not variable
    return QuestionProposal(NAME, *figures, change, inconvenience, " && ".join(steps), applicable, option)


def _not_installed(outlook: Outlook) -> list[str]:
    return [] if outlook.hooks_run or outlook.silenced else ["zenify is not installed here yet."]
