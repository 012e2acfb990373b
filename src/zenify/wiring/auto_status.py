"""What auto really does for a session started in one folder, whatever `zenify auto on` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify import wiring
from zenify.core import text
from zenify.core.host import compaction
from zenify.core.host.settings.setup import MANAGED, Setup
from zenify.core.host.transcript import recent
from zenify.wiring import auto, blockers, mod
from zenify.wiring.blockers import Problem


class Status(NamedTuple):
    chosen: auto.Choice | None  # None while auto is off
    trigger: compaction.Trigger
    folds: bool  # if not, a restart is the host's summary
    host: recent.Recent
    problems: list[Problem]

    @property
    def summary(self) -> str:
        size = text.tokens(self.trigger.tokens)
        if not self.trigger.enabled:
            happens = "Claude Code never compacts by itself"
        elif self.folds:
            happens = f"the context is folded at {size if self.trigger.tokens else 'the default window'}"
        else:
            happens = f"Claude Code writes its summary at {size if self.trigger.tokens else 'its default window'}"
        if not self.chosen:
            return f"off: {happens}"
        overridden = self.trigger.tokens != self.chosen.budget
        return f"on at {text.tokens(self.chosen.budget)}, but {happens}" if overridden else f"on: {happens}"


def find(setup: Setup) -> Status:
    chosen, host = auto.chosen(), recent.sessions(setup.folder)
    trigger = _trigger(setup, host.model)
    against_mod = list(_against_mod(setup, host))
    folds = mod.is_installed() and not against_mod
    problems: list[Problem] = []
    if chosen:
        problems += _override(setup, chosen, trigger)
        problems += against_mod if chosen.fold else []
        problems += [] if blockers.hooks_run(setup) else [_no_hooks(setup)]
    if mod.is_installed() != bool(chosen and chosen.fold):
        state = "is still installed" if mod.is_installed() else "is missing, so Claude Code's summary is used"
        problems.append(Problem("warn", state, mod.folder(), f"Run `{command(chosen)}`."))
    return Status(chosen, trigger, folds, host, problems)


def command(chosen: auto.Choice | None) -> str:
    """What to type to bring the settings and the mod back in line with the choice."""
    return f"{wiring.program()} auto {'off' if not chosen else 'on' if chosen.fold else 'on --summary'}"


def _trigger(setup: Setup, model: str) -> compaction.Trigger:
    def variable(name: str) -> tuple[str, str]:
        value, path = setup.variable(name)
        return value, str(path or "")

    return compaction.trigger(
        [(str(layer.path), layer.values) for layer in (setup.state, *setup.layers)], variable, model
    )


def _override(setup: Setup, chosen: auto.Choice, trigger: compaction.Trigger) -> Iterator[Problem]:
    own = setup.layers[0]
    if trigger.tokens == chosen.budget:
        return
    if own.problem:
        yield from blockers.of_file(own, ())
    elif not trigger.key or (trigger.key, trigger.path) == (compaction.WINDOW_KEY, str(own.path)):
        message = f"no longer has the {compaction.WINDOW_KEY} for a budget of {text.tokens(chosen.budget)}"
        remedy = f"Run `{command(chosen)}` to set it again, or `{command(None)}`."
        yield Problem("warn", message, own.path, remedy)
    else:
        managed = any(layer.scope == MANAGED and str(layer.path) == trigger.path for layer in setup.layers)
        effect = "overrides the budget" if trigger.enabled else "turns automatic compaction off"
        message = f"{'' if trigger.path else 'your environment '}sets {trigger.key}, which {effect}"
        remedy = blockers.ASK if managed else "Remove that key." if trigger.path else "Unset it."
        yield Problem("warn", message, Path(trigger.path) if trigger.path else None, remedy)


def _against_mod(setup: Setup, host: recent.Recent) -> Iterator[Problem]:
    """What keeps the mod from folding. None is worse than a warning, since the host's summary takes its place."""
    for problem in blockers.of_mod(setup, mod.NAME):
        yield problem._replace(level="warn") if problem.level == "fail" else problem
    if () < host.version < mod.SINCE:
        message = f"your latest session ran Claude Code {host.version_text}, which cannot fold and writes its summary"
        yield Problem("info", message, None, f"The fold starts with version {'.'.join(map(str, mod.SINCE))}.")


def _no_hooks(setup: Setup) -> Problem:
    blocked = next(blockers.of_hooks(setup), None)
    remedy = f"See `{wiring.program()} doctor wiring`." if blocked else f"Run `{wiring.program()} install`."
    return Problem("warn", "zenify's hooks do not run here, so Claude Code's summary gets no note", None, remedy)
