"""Proposes a way to restart contexts: auto, by cost or at some size, or the meter's question at some size."""

import json
import os
from collections.abc import Callable
from functools import partial

from zenify.auto import switch
from zenify.auto import wording as auto_wording
from zenify.auto.budget import BY_COST
from zenify.auto.restart import MOST_BUDGET_TOKENS, USUAL_BUDGET_TOKENS, Choice
from zenify.core import folders, text
from zenify.host import limits
from zenify.install import wiring
from zenify.reports.simulation import wording
from zenify.reports.simulation.scenarios import AUTO_COMPACT, BUDGET, BUDGET_KEY, FOLDS, Scenario
from zenify.reports.simulation.sweep import NEGLIGIBLE_SHARE, Option
from zenify.reports.tune import tuned
from zenify.reports.tune.outlook import Outlook, overriding
from zenify.reports.tune.proposal import Offer, Proposal, Recommendation
from zenify.reports.tune.tuner import Tuner

NAME = "auto"
SUMMARYS_CATCH = "Claude Code's summary drops old tool results, and each takes about a minute"
# The budget by cost also fits future sessions, so another has to save this much more, over at least so many restarts.
# With fewer, the best size is a matter of where each session happened to end.
CLEARLY_SHARE, EVIDENCE_RESTARTS = 0.02, 10


def propose(tuner: Tuner) -> Offer:
    default = tuner.options[tuner.outlook.default]
    option = best(_open_to(tuner), tuner.in_force, default)
    # A row of summaries leaves out the lighter start and the warm cache, which may be reason enough.
    may_start = not (tuner.outlook.auto or tuner.outlook.overridden) and option in (None, tuner.in_force)
    if may_start and default.kind == AUTO_COMPACT and tuner.outlook.auto_savings:
        gained = tuner.compare(following(default, tuner.outlook)(tuner.present)).saving()
        option = default if gained >= NEGLIGIBLE_SHARE else option
    if option is None or option is tuner.in_force:
        return Offer(None, _obstacles(tuner))
    proposal = _of_question(option, tuner) if option.kind == BUDGET else _of_auto(option, tuner, option is default)
    if not (tuner.outlook.hooks_run or tuner.outlook.silenced):
        proposal.recommendation.caveats.append("zenify is not installed here yet.")
    return Offer(proposal, _obstacles(tuner))


def _obstacles(tuner: Tuner) -> list[str]:
    found, outlook = [], tuner.outlook
    if outlook.overridden and (outlook.auto or best(_automatic(tuner))):
        state = f"is on {_budget(outlook.auto.budget)}" if outlook.auto else "would help"
        found.append(f"Auto {state}, but {outlook.overridden}.")
    if outlook.auto and outlook.auto.fold and outlook.no_fold:
        found.append(f"Auto uses Claude Code's summary, since {outlook.no_fold}.")
    if outlook.silenced:
        found.append(f"zenify's hooks do not run: {outlook.silenced}.")
    return found


def _automatic(tuner: Tuner) -> list[Option]:
    """The rows that `zenify auto on` can bring about."""
    outlook, options = tuner.outlook, tuner.options
    chosen = [(kind, size) for kind, size in options if kind == outlook.auto_kind and size in outlook.budgets]
    return [options[policy] for policy in (outlook.default, *chosen)]


def _open_to(tuner: Tuner) -> list[Option]:
    outlook, config = tuner.outlook, tuner.config
    can_ask = not (outlook.auto or outlook.silenced) and config.flag("meter.enabled")
    asking = [option for option in tuner.options.values() if option.kind == BUDGET]
    # A workspace's file sets the budget, and its team has agreed on that.
    if can_ask and os.path.isabs(overriding(config, BUDGET_KEY)):
        asking = [tuner.options[BUDGET, config.number(BUDGET_KEY)]]
    return [*([] if outlook.overridden else _automatic(tuner)), *(asking if can_ask else [])]


def best(candidates: list[Option], in_force: Option | None = None, default: Option | None = None) -> Option | None:
    """The best row of the sweep, among those that save about the most.

    The row in force comes first, then auto's `default`, then one that needs no answer from the user, then the one that
    restarts least.
    """
    options = [*candidates, *([in_force] if in_force else [])]
    if max((option.saving() for option in options), default=0) < NEGLIGIBLE_SHARE:
        # Nothing is worth turning on, but what is on may be losing at its size.
        options = [option for option in options if in_force and option.family == in_force.family]
    most = max((option.saving() for option in options), default=0)

    def is_near(option: Option) -> bool:
        if option is default and (option is in_force or option.saving() >= NEGLIGIBLE_SHARE):
            return option.restarts < EVIDENCE_RESTARTS or option.saving() > most - CLEARLY_SHARE
        return option.saving() > most - NEGLIGIBLE_SHARE

    def rank(option: Option) -> tuple[bool, bool, bool, int, float, int]:
        distance = abs(option.size - USUAL_BUDGET_TOKENS) if option.size else MOST_BUDGET_TOKENS
        kinds = option is not in_force, option is not default, option.kind == BUDGET
        return *kinds, option.restarts + option.cuts, -option.saving(), distance

    return min(filter(is_near, options), key=rank, default=None)


def _budget(tokens: int) -> str:
    return f"at {text.tokens(tokens)}" if tokens else "at the size that costs least"


def _of_auto(option: Option, tuner: Tuner, by_cost: bool) -> Proposal:
    outlook, adjust = tuner.outlook, following(option, tuner.outlook)
    budget, now, zenify = BY_COST if by_cost else option.size, outlook.auto, wiring.command_line()
    flag = f" --budget {budget or 'auto'}" if budget or (now and now.budget) else ""
    command = f"{zenify} auto on{'' if outlook.wants_mod else ' --summary'}{flag}"
    if outlook.wants_mod and not (outlook.hooks_run or outlook.silenced):
        command = f"{zenify} install --auto{flag}"
    here = option.size or option.mean_budget
    how = _budget(budget) + (f" (about {text.tokens(here)})" if by_cost and here else "")
    how = f"at the {text.tokens(here)} of fold.budget" if outlook.pinned else how
    plainly = f"let long sessions restart at about {text.tokens(here)} tokens"
    if not (here and (now or option.restarts)):
        plainly = "let zenify lighten each session's start and keep its cache warm"
    if not now:
        change = f"turn auto on {how}" if outlook.pinned else plainly
    elif now.budget == budget:
        change = f"set auto {how} again, since it is no longer in force"
    else:
        change = f"run auto {how}, instead of {_budget(now.budget)}"
    drops = "a fold drops old tool results" if option.kind in FOLDS else SUMMARYS_CATCH
    (played,) = tuner.simulation.play([adjust(tuner.present)])
    catches = [f"{wording.happened(option)}, unasked: {drops}"] if option.restarts or not played.renewals else []
    if played.renewals:
        catches.append(f"{text.plural(played.renewals, 'renewal')} of the cache, each a few cents, while you are away")
    choice = Choice(budget, outlook.wants_mod)
    return Proposal(
        NAME,
        tuner.compare(adjust(tuner.present)),
        change,
        "; ".join(catches),
        command,
        adjust,
        apply=lambda dry_run: auto_wording.turn_on(choice, dry_run, tuned.OWNER),
        facts={"option": option, "keeps_summary": not choice.fold, "by_cost": by_cost},
        footnote=wording.FOLD_NOTE if option.kind in FOLDS else "",
        recommendation=_setting_of_auto(option, choice, outlook),
        plainly=plainly,
    )


def _setting_of_auto(option: Option, choice: Choice, outlook: Outlook) -> Recommendation:
    is_unsaid = option.kind == AUTO_COMPACT and not (outlook.auto and outlook.auto.fold)  # else it is an obstacle
    caveats = [f"That is with Claude Code's summary, since {outlook.no_fold}."] if is_unsaid else []
    if not (window := outlook.survey.supposing(choice)[1].window):  # the mod needs none
        return Recommendation(option, caveats=caveats)
    lines = json.dumps(limits.compact_at(window), indent=2).split("\n")
    return Recommendation(option, str(switch.settings_file()), lines, caveats=caveats)


def _of_question(option: Option, tuner: Tuner) -> Proposal:
    outlook, adjust = tuner.outlook, following(option, tuner.outlook)
    zenify, variable = wiring.command_line(), overriding(tuner.config, BUDGET_KEY)
    if variable in os.environ:
        setter = f"export {variable}={option.size}"
        file, lines = "your environment", [setter]
    else:
        setter = f"{zenify} config set {BUDGET_KEY} {option.size}"
        file, lines = folders.config_file(), ["[meter]", f"context_tokens = {option.size}"]
    steps = [] if outlook.hooks_run else [f"{zenify} install"]
    if option.size != tuner.config.number(BUDGET_KEY):
        steps.append(setter)
    return Proposal(
        NAME,
        tuner.compare(adjust(tuner.present)),
        f"be asked to clear at {text.tokens(option.size)}" if option.size else "turn the token budget off",
        f"{text.plural(option.questions, 'question')}, each taken to be answered yes",
        " && ".join(steps),
        adjust,
        apply=partial(tuned.change_config, BUDGET_KEY, option.size) if outlook.hooks_run and not variable else None,
        facts={"option": option},
        recommendation=Recommendation(option, file, lines),
    )


def following(option: Option, outlook: Outlook) -> Callable[[Scenario], Scenario]:
    savings = () if option.kind == BUDGET else outlook.auto_savings
    return lambda scenario: scenario._replace(policy=(option.kind, option.size), savings=savings)
