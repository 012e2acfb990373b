"""`/znf`, which the mod answers on screen, with no request to the model. A command is a line in COMMANDS."""

import os
import re
import shlex
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from zenify.auto import stored, switch, wording
from zenify.auto.restart import Choice
from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.tallies import HOLD
from zenify.fold import undo
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import Said
from zenify.host import plan_limits
from zenify.host.transcript import authorship, tail
from zenify.host.transcript.events import HostText
from zenify.install import mod, wiring
from zenify.record import chain

READ_SECONDS = 2
MARGIN_COLUMNS = 2  # the host indents a command's answer further than the statusline


class SlashCommand(NamedTuple):
    run: Callable[[LiveAgent, str], Said]
    effect: str
    example: str = ""  # of its argument, if it takes one
    needs_fold: bool = False


def answer(agent: LiveAgent) -> Said:
    name, _, argument = " ".join(agent.asked.words.split()).partition(" ")
    command = COMMANDS.get(name.lower())
    try:
        if name.lower() in ("", "help"):
            return _status(agent)
        if not command or (argument and not command.example):
            raise ZenifyError(f"There is no /znf {text.shorten(agent.asked.words, 40)}. /znf lists the commands.")
        if command.needs_fold and (obstacle := _obstacle(agent)):
            raise ZenifyError(f"Nothing can be folded here, since {obstacle}.")
        return command.run(agent, argument)
    except (ZenifyError, OSError, ValueError) as error:
        return {"text": text.printable(str(error))}


def _obstacle(agent: LiveAgent) -> str:
    if agent.asked.in_plugin and mod.is_installed():
        return "the mod of another version is installed; /znf on removes it"
    if agent.config.flag("fold.notes") and not agent.takes_notes:
        return f"Claude Code {agent.asked.version} cannot ask for a fold's notes"
    return agent.given.obstacle


def _status(agent: LiveAgent) -> Said:
    can_fold, lines = not _obstacle(agent), [_budget_line(agent)]
    with suppress(OSError):
        lines += [f"Last fold: {agent.found.store.session().last_fold or 'none in this session'}."] * can_fold
    if agent.asked.is_warm_stopped:
        lines.append("The cache is no longer kept warm here, since a renewal was not a cache read.")
    elif agent.config.flag("fold.keep_warm") and not agent.decided.idle and not agent.asked.hour:
        renewals = text.plural(agent.asked.renewals, "renewal")
        lines.append(f"The cache is kept warm while you are away: {renewals} so far.")
    for name, command in COMMANDS.items():
        lines += [f"  /znf {f'{name} {command.example}':<17}{command.effect}"] * (can_fold or not command.needs_fold)
    return {"text": "\n".join(lines)}


def _budget_line(agent: LiveAgent) -> str:
    decided = agent.decided
    if idle := _obstacle(agent) or decided.idle:
        return f"Nothing is folded by itself, since {idle}."
    if not agent.prefix_tokens and decided.point.why == "cost" and not agent.tokens:
        return "Budget: by cost. It is set once the first reply has shown how large this session starts."
    now = f" The context is {text.tokens(agent.tokens)}." if agent.tokens else ""
    if decided.point.why == "window" and stored.load().count("window"):
        now += " Auto set that window; /znf on takes it back, from the next start."
    return f"Budget: {text.tokens(decided.tokens)}, {agent.reason}.{now}"


def _verbatim(words: str) -> Said:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", words))])  # the host draws Markdown
    return {"text": "\n".join(["", fence, *map(text.printable, words.expandtabs().split("\n")), fence])}


def _report(name: str, agent: LiveAgent, argument: str) -> Said:
    """The command itself, which under the plugin first fetches its packages."""
    words = [name, *shlex.split(argument)]
    words += [agent.found.transcript or agent.found.id] if words == ["context"] else []
    env = {**os.environ, "COLUMNS": str(max(agent.asked.columns - MARGIN_COLUMNS, 0))}
    done = subprocess.run([*wiring.own_words(), *words], input=b"", capture_output=True, cwd=agent.workspace, env=env)
    shown, warned = (printed.decode(errors="replace").rstrip() for printed in (done.stdout, done.stderr))
    shown = re.sub(rf"(?m)^  (?:zenify|{re.escape(wiring.command_line())}) (.*)$", _as_typed_here, shown)
    return _verbatim("\n".join([shown, *re.findall("(?m)^zenify: .*", warned)]) if shown else warned)


def _as_typed_here(step: re.Match[str]) -> str:
    """A report's next step is for a shell."""
    if auto := re.fullmatch(r"auto on(?: --budget( \w+))?", step[1]):
        return f"  /znf on{auto[1] or ''}"
    return f"  /znf {step[1]}" if step[1] in COMMANDS else f"  ! {wiring.command_line()} {step[1]}"


def _why(agent: LiveAgent, _: str) -> Said:
    """The session has the latest shares, which a statusline that is not zenify's would never keep."""
    with suppress(OSError):
        plan_limits.keep(plan_limits.from_mod(list(map(Fields, agent.asked.limits))))
    return _report("why", agent, "")


def _show(agent: LiveAgent, _: str) -> Said:
    for event in reversed(tail.read(agent.found.transcript, READ_SECONDS).events):
        if isinstance(event, HostText) and chain.named_in(event):
            return _verbatim(authorship.without_hosts_closing(event.text))
    return {"text": f"The agent has been given no record yet. `{wiring.typed_line('digest')}` prints one."}


def _fold(agent: LiveAgent, focus: str) -> Said:
    if not agent.tokens:
        raise ZenifyError("There is nothing to fold yet.")
    return {"text": "Folding after this round." if agent.asked.in_turn else "Folding.", "why": "asked", "focus": focus}


def _budget(agent: LiveAgent, argument: str) -> Said:
    if not argument:
        raise ZenifyError(f"{_budget_line(agent)} To change it: /znf budget 300k, or /znf budget auto.")
    return _choose(agent, str(switch.parse_budget(argument) or "auto"))


def _choose(agent: LiveAgent, choice: str) -> Said:
    with suppress(OSError), agent.found.store as session:
        session.budget_choice = choice
    agent.choice, agent.given = choice, agent.given._replace(own_choice=choice)
    return {"text": _budget_line(agent), "choice": choice, "replan": True}


def _undo(agent: LiveAgent, _: str) -> Said:
    if (happened := undo.conversation(undo.read(agent, []))) is None:
        raise ZenifyError("There is no fold to undo.")
    size = undo.size(happened, agent)
    if size > (agent.asked.ceiling or agent.asked.window or size):
        raise ZenifyError(f"That would be {text.tokens(size)}, more than Claude Code's window. Recall still works.")
    words = f"Bringing back the conversation, about {text.tokens(size)}. Folds are on hold until /znf budget."
    return _choose(agent, HOLD) | {"text": words, "why": "undo"}


def _on(agent: LiveAgent, argument: str) -> Said:
    tokens = switch.budget_or_usual(switch.parse_budget(argument) if argument else None)
    return _switched(agent, wording.turn_on(Choice(tokens, True), dry_run=False))


def _off(agent: LiveAgent, _: str) -> Said:
    earlier = agent.given.choice
    return _switched(agent, ["Auto is off.", *wording.done(switch.turn_off(keeps_mod=True), "", earlier)])


def _switched(agent: LiveAgent, lines: list[str]) -> Said:
    """Switching auto also ends what was chosen for this session."""
    lines = [line for line in lines if line != wording.LIVE]
    if agent.choice:
        ended = f"This session's own {'hold' if agent.choice == HOLD else 'budget'} has ended."
        lines = [ended, *(line for line in lines if line != wording.UNCHANGED)]
    return _choose(agent, "") | {"text": "\n".join(map(text.printable, lines))}


COMMANDS = {
    "why": SlashCommand(_why, "What took your plan's limits, or today's dollars, and what would help most"),
    "cost": SlashCommand(partial(_report, "cost"), "Where the tokens went; takes the options of `zenify cost`", " "),
    "context": SlashCommand(partial(_report, "context"), "What fills this session's context", " "),
    "gain": SlashCommand(partial(_report, "gain"), "What each restart saved or lost", " "),
    "doctor": SlashCommand(partial(_report, "doctor"), "What loads into every session, and whether zenify runs", " "),
    "show": SlashCommand(_show, "The record that the agent was last given"),
    "fold": SlashCommand(_fold, "Fold now; your words are a focus for the notes", "[WORDS]", needs_fold=True),
    "hold": SlashCommand(lambda agent, _: _choose(agent, HOLD), "No fold until a budget is given", needs_fold=True),
    "budget": SlashCommand(_budget, "A budget for this session, or auto for the cheapest", "300k", needs_fold=True),
    "undo": SlashCommand(_undo, "Bring back the conversation from before the last fold, and hold", needs_fold=True),
    "on": SlashCommand(_on, "Turn auto on, for every session", " "),
    "off": SlashCommand(_off, "Turn auto off"),
}
