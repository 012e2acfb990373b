"""`/znf`, which the mod answers in the session with no request to the model. A command is a line in COMMANDS."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from zenify.auto import stored, survey, switch, wording
from zenify.auto.restart import Choice
from zenify.core import text
from zenify.core.config import Config
from zenify.core.errors import ZenifyError
from zenify.core.tallies import HOLD
from zenify.fold import budget, undo
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.settings.setup import Setup
from zenify.host.transcript import authorship, tail
from zenify.host.transcript.events import HostText
from zenify.install import mod, wiring
from zenify.record import chain, quoting

READ_SECONDS = 2


class Typed(NamedTuple):
    found: FoundSession
    asked: HookEvent
    config: Config
    argument: str

    @property
    def setup(self) -> Setup:
        return Setup(Path(self.asked.workspace))


def answer(found: FoundSession, asked: HookEvent, config: Config) -> HookReply:
    """`choice` is the session's new one, `why` asks for a compaction, and `replan` for a new plan."""
    name, _, argument = " ".join(asked.text("words").lower().split()).partition(" ")
    try:
        if name not in ("", "help", *COMMANDS) or (argument and name not in ("budget", "on")):
            raise ZenifyError(f"There is no /znf {text.shorten(asked.text('words'), 40)}. /znf lists the commands.")
        if name not in ("", "help", "show", "on", "off") and asked.flag("in_plugin") and mod.is_installed():
            raise ZenifyError("The mod of another version is installed here. /znf on replaces it.")
        return (COMMANDS[name][0] if name in COMMANDS else _status)(Typed(found, asked, config, argument))
    except (ZenifyError, OSError, ValueError) as error:
        return {"text": text.printable(str(error))}


def _status(typed: Typed) -> HookReply:
    last = "none in this session"
    with suppress(OSError):
        last = typed.found.store.session().last_fold or last
    listed = [f"  /znf {usage:<15}{effect}" for _, usage, effect in COMMANDS.values()]
    return {"text": "\n".join([_budget_line(typed), f"Last fold: {last}.", *listed])}


def _budget_line(typed: Typed, choice: str = "") -> str:
    found, asked = typed.found, HookEvent(typed.asked.raw | ({"choice": choice} if choice else {}))
    if asked.flag("in_plugin") and mod.is_installed():
        return "The mod of another version is installed here. /znf on replaces it."
    given, decided = budget.of(found, asked, typed.config)
    if decided.idle:
        return f"Nothing is folded by itself, since {decided.idle}."
    if not given.pace.prefix_tokens and decided.point.why == "cost":
        return "Budget: by cost. It is set once the first reply has shown how large this session starts."
    now = f" The context is {text.tokens(asked.count('tokens'))}." if asked.count("tokens") else ""
    if decided.point.why == "window" and stored.load().count("window"):
        now += " Auto set that window; /znf on takes it back, from the next start."
    return f"Budget: {text.tokens(decided.tokens)}, {budget.reason(given, decided, budget.model_of(asked))}.{now}"


def _show(typed: Typed) -> HookReply:
    for event in reversed(tail.read(typed.found.transcript, READ_SECONDS).events):
        if isinstance(event, HostText) and chain.named_in(event):
            record = authorship.without_hosts_closing(event.text)
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", record))])  # the host draws Markdown
            return {"text": "\n".join(["", fence, *map(text.printable, record.expandtabs().split("\n")), fence])}
    return {"text": f"The agent has been given no record yet. `{wiring.typed_line('digest')}` prints one."}


def _fold(typed: Typed) -> HookReply:
    _check_it_may_compact(typed)
    if not typed.asked.count("tokens"):
        raise ZenifyError("There is nothing to fold yet.")
    when = "Folding after this round." if typed.asked.flag("is_working") else "Folding."
    return {"text": when, "why": "asked"}


def _hold(typed: Typed) -> HookReply:
    return _choose(typed, HOLD)


def _budget(typed: Typed) -> HookReply:
    if not typed.argument:
        raise ZenifyError(f"{_budget_line(typed)} To change it: /znf budget 300k, or /znf budget auto.")
    switch.check_budget(tokens := switch.parse_budget(typed.argument))
    return _choose(typed, str(tokens or "auto"))


def _choose(typed: Typed, choice: str) -> HookReply:
    with suppress(OSError), typed.found.store as session:
        session.budget_choice = choice
    return {"text": _budget_line(typed, choice), "choice": choice, "replan": True}


def _undo(typed: Typed) -> HookReply:
    _check_it_may_compact(typed)
    happened = undo.conversation(typed.found, [])
    if happened is None:
        raise ZenifyError("There is no fold to undo.")
    size, host = undo.size(happened, typed.found, typed.asked), typed.asked.child("host")
    if size > (host.count("ceiling") or host.count("window") or size):
        raise ZenifyError(
            f"That would be {text.tokens(size)}, more than Claude Code's window holds. The agent can recall it."
        )
    words = f"Bringing back the conversation, about {text.tokens(size)}. Folds are on hold until /znf budget."
    return _hold(typed) | {"text": words, "why": "undo"}


def _check_it_may_compact(typed: Typed) -> None:
    if not typed.asked.flag("gets_events") and (problem := next(mod.obstacles(typed.setup, ()), None)):
        raise ZenifyError(quoting.one_line(str(problem), 400))


def _on(typed: Typed) -> HookReply:
    tokens = switch.budget_or_usual(switch.parse_budget(typed.argument) if typed.argument else None)
    return _switched(typed, wording.turn_on(Choice(tokens, True), dry_run=False))


def _off(typed: Typed) -> HookReply:
    earlier, of_mod = survey.chosen(), wording.mod_change(wanted=False)
    lines = ["Auto is off.", *wording.done(switch.turn_off(), of_mod, earlier)]
    if of_mod and not typed.asked.flag("in_plugin"):
        lines.append(f"/znf goes with the mod. `{wiring.typed_line('auto', 'on')}` brings both back.")
    return _switched(typed, lines)


def _switched(typed: Typed, lines: list[str]) -> HookReply:
    """Switching auto also ends what was chosen for this session."""
    lines = [line for line in lines if line != wording.LIVE]
    if choice := budget.choice_of(typed.found, typed.asked):
        ended = f"This session's own {'hold' if choice == HOLD else 'budget'} has ended."
        lines = [ended, *(line for line in lines if line != wording.UNCHANGED)]
    with suppress(OSError), typed.found.store as session:
        session.budget_choice = ""
    return {"text": "\n".join(map(text.printable, lines)), "choice": "", "replan": True}


COMMANDS: dict[str, tuple[Callable[[Typed], HookReply], str, str]] = {
    "show": (_show, "show", "The record that the agent was last given"),
    "fold": (_fold, "fold", "Fold now"),
    "hold": (_hold, "hold", "No fold in this session until a budget is given"),
    "budget": (_budget, "budget 300k", "A budget for this session, or auto for the cheapest"),
    "undo": (_undo, "undo", "Bring back the conversation from before the last fold, and hold"),
    "on": (_on, "on", "Turn auto on, for every session"),
    "off": (_off, "off", "Turn auto off"),
}
