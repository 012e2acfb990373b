"""The changes that `zenify tune` offers, in words and as commands."""

from collections import Counter

from msgspec import Struct

from zenify import wiring
from zenify.core import text
from zenify.core.config import Config
from zenify.history.model import Thread
from zenify.reports.replay import wording
from zenify.reports.replay.sweep import BUDGET_KEY, FOLD, USD, BeforeAfter, Option
from zenify.reports.tune import budget, guard, sizes
from zenify.reports.tune.standing import RestartSetup

AUTO, PREFIX, GUARD = "auto", "prefix", "guard"

Figures = tuple[BeforeAfter, BeforeAfter]  # carried tokens, and dollars


class Proposal(Struct):
    name: str
    carried_tokens: BeforeAfter
    usd: BeforeAfter
    change: str
    inconvenience: str
    command: str
    applicable: bool = True  # by `--apply`; else the command has to be run
    option: Option | None = None  # AUTO's
    keeps_summary: bool = False
    image_tokens: int = 0  # GUARD's
    unused: list[sizes.Unused] = []  # PREFIX's
    first_request: BeforeAfter | None = None  # of the latest session, in tokens
    first_request_chars_saved: int = 0

    def saving(self, measure: str) -> float:
        return (self.usd if measure == USD else self.carried_tokens).saved_share


def of_auto(option: Option, figures: Figures, standing: RestartSetup) -> Proposal:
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
    return Proposal(AUTO, *figures, change, inconvenience, command, option=option, keeps_summary=not standing.wants_mod)


def of_question(option: Option, figures: Figures, standing: RestartSetup, config: Config) -> Proposal:
    zenify, variable = wiring.program(), budget.overriding(config, BUDGET_KEY)
    steps = [] if standing.hooks_run else [f"{zenify} install"]
    if option.size != config.number(BUDGET_KEY):
        setter = f"export {variable}=" if variable else f"{zenify} config set {BUDGET_KEY} "
        steps.append(f"{setter}{option.size}")
    change = f"be asked to clear at {text.tokens(option.size)}" if option.size else "turn the token budget off"
    inconvenience = f"{text.plural(option.questions, 'question')}, each taken to be answered yes"
    applicable = standing.hooks_run and not variable
    return Proposal(AUTO, *figures, change, inconvenience, " && ".join(steps), applicable, option)


def of_prefix(unused: list[sizes.Unused], figures: Figures, latest: Thread) -> Proposal:
    counts = Counter(one.kind for one in unused)
    things = [text.plural(counts[kind], noun) for kind, noun in sizes.NOUNS.items() if counts[kind]]
    lost = {
        sizes.TOOL: "the model cannot call those tools",
        sizes.SKILL: "those skills run only when you type /name",
        sizes.SERVER: "those servers are unavailable",
    }
    chars, before = sizes.saved_chars(latest, unused), latest.requests[0].context
    return Proposal(
        PREFIX,
        *figures,
        change=f"turn off {' and '.join(filter(None, (', '.join(things[:-1]), things[-1])))} that you never used",
        inconvenience="; ".join(words for kind, words in lost.items() if counts[kind]),
        command=f"{wiring.program()} tune --apply {PREFIX} --yes",
        unused=unused,
        first_request=BeforeAfter(before, max(before - sizes.as_tokens(chars, latest), 0)),
        first_request_chars_saved=chars,
    )


def of_guard(limit_tokens: int, figures: Figures, denied: list[int]) -> Proposal:
    passed = text.plural(sum(tokens <= limit_tokens for tokens in denied), "image")
    change = f"let images of up to {limit_tokens:,} tokens past the read-guard"
    command = f"{wiring.program()} config set {guard.KEY} {limit_tokens}"
    inconvenience = f"{passed} would have entered the context at full size, with no denial"
    return Proposal(GUARD, *figures, change, inconvenience, command, image_tokens=limit_tokens)
