"""What auto really does for a session started in one folder, whatever `zenify auto on` wrote."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from zenify import wiring
from zenify.core import auto_state, config, policy, text
from zenify.core.config import Config
from zenify.core.host import compaction
from zenify.core.host.settings.setup import MANAGED, Setup
from zenify.core.host.transcript import recent
from zenify.wiring import auto, blockers, mod
from zenify.wiring.blockers import Problem


class Status(NamedTuple):
    chosen: auto.Choice | None  # None while auto is off
    trigger: compaction.Trigger  # where the host compacts by itself
    folds: bool  # if not, a restart is the host's summary
    host: recent.Recent
    problems: list[Problem]
    budget: int = 0  # what auto asks for in a usual session here
    tokens: int = 0  # where such a session does restart; 0 for the host's default
    capabilities: tuple[str, ...] = ()  # of the mod, as far as they are in force

    @property
    def summary(self) -> str:
        size = text.tokens(self.tokens)
        if not self.trigger.enabled:
            happens = "Claude Code never compacts by itself"
        elif self.folds and self.is_by_cost and self.tokens == self.budget:
            happens = "each context is folded where that costs least"
            happens += f", about {size} here" if self.host.prefix_tokens else ""
        elif self.folds:
            happens = f"the context is folded at {size if self.tokens else 'the default window'}"
        else:
            happens = f"Claude Code writes its summary at {size if self.tokens else 'its default window'}"
        if not self.chosen:
            return f"off: {happens}"
        asked = self.chosen.budget or self.budget
        return f"on at {text.tokens(asked)}, but {happens}" if self.tokens != asked else f"on: {happens}"

    @property
    def is_by_cost(self) -> bool:
        return bool(self.chosen and self.chosen.budget == policy.BY_COST)


def find(setup: Setup) -> Status:
    chosen, host, configuration = auto.chosen(), recent.sessions(setup.folder), config.load(str(setup.folder))
    trigger, obstacles = trigger_in(setup, host.model), list(mod.obstacles(setup, host.version))
    acts = bool(chosen and chosen.fold and mod.is_present(setup) and not obstacles)
    capabilities = _capabilities(host, configuration) if acts else []
    folds = acts and ("notes" in capabilities or not configuration.flag("fold.notes") or mod.is_first_version())
    window, tokens = auto_state.window_budget(auto_state.stored()), trigger.tokens
    budget = window
    problems: list[Problem] = []
    if chosen and not window:
        own = configuration.number("fold.budget")
        point = auto.usual_point(own or chosen.budget, host, configuration)
        budget = point.budget
        if acts and trigger.enabled and (own or not overrides_auto(trigger, setup)):
            tokens = min(budget, trigger.tokens or budget)
        problems += _of_the_mods_budget(chosen, point, host, obstacles)
    if chosen:
        problems += _override(setup, chosen, trigger, budget) if tokens != budget and (window or acts) else []
        problems += _of_the_window(chosen, acts and not mod.is_first_version(), configuration) if window else []
        problems += obstacles if chosen.fold else []
        problems += [_no_notes(host)] if acts and not folds else []
        problems += [] if blockers.hooks_run(setup) else [_no_hooks(setup)]
    wants_mod = bool(chosen and chosen.fold)
    if (wants_mod and not mod.is_present(setup)) or (mod.is_installed() and not wants_mod):
        state = "is still installed" if mod.is_installed() else "is missing, so Claude Code's summary is used"
        problems.append(Problem("warn", state, mod.folder(), f"Run `{command(chosen)}`."))
    return Status(chosen, trigger, folds, host, problems, budget, tokens, tuple(capabilities))


def _capabilities(host: recent.Recent, configuration: Config) -> list[str]:
    keys = {"notes": "fold.notes", "idle": "fold.cold_cache"}
    found = ["fold"] if mod.is_first_version() else mod.capabilities(host.version)
    return [name for name in found if name not in keys or configuration.flag(keys[name])]


def _of_the_mods_budget(
    chosen: auto.Choice, point: policy.RestartPoint, host: recent.Recent, obstacles: list[Problem]
) -> Iterator[Problem]:
    if obstacles:
        message = "the mod cannot act here, and no window is set in its place"
        yield Problem("warn", message, None, f"Run `{command(chosen)}` here to set one.")
    elif point.why == "raised":
        message = f"sessions start at {host.prefix_tokens:,} tokens, which leaves too little of the budget"
        yield Problem("info", f"{message}, so they raise it", None, f"`{command(chosen)} --budget auto` fits each one.")


def _of_the_window(chosen: auto.Choice, mod_acts: bool, configuration: Config) -> Iterator[Problem]:
    if mod_acts:
        message = f"still has the {compaction.WINDOW_KEY} from when auto could not fold, which caps every budget"
        yield Problem("warn", message, auto.settings_file(), f"Run `{command(chosen)}` to take it back.")
    elif configuration.number("fold.budget"):
        message = "fold.budget applies only where the mod folds"
        yield Problem("info", message, None, f"`{command(chosen)} --budget` sets the window, for every project.")


def _no_notes(host: recent.Recent) -> Problem:
    message = f"Claude Code {host.version_text} cannot ask for a fold's notes, so it writes its summary"
    remedy = f"Notes start with {mod.dotted(mod.CAPABILITIES['notes'])}; `fold.notes = false` folds without them."
    return Problem("info", message, None, remedy)


def overrides_auto(trigger: compaction.Trigger, setup: Setup) -> bool:
    """Whether a window was set more narrowly than auto: for a project, a model or a shell. Any other is a ceiling."""
    return bool(trigger.key) and (trigger.key, trigger.path) != (compaction.WINDOW_KEY, str(setup.layers[0].path))


def command(chosen: auto.Choice | None) -> str:
    """What to type to bring the settings and the mod back in line with the choice."""
    return f"{wiring.program()} auto {'off' if not chosen else 'on' if chosen.fold else 'on --summary'}"


def trigger_in(setup: Setup, model: str) -> compaction.Trigger:
    def variable(name: str) -> tuple[str, str]:
        value, path = setup.variable(name)
        return value, str(path or "")

    return compaction.trigger(
        [(str(layer.path), layer.values) for layer in (setup.state, *setup.layers)], variable, model
    )


def _override(setup: Setup, chosen: auto.Choice, trigger: compaction.Trigger, budget: int) -> Iterator[Problem]:
    own = setup.layers[0]
    if own.problem:
        yield from blockers.of_file(own, ())
    elif not overrides_auto(trigger, setup) and auto_state.window_budget(auto_state.stored()):
        message = f"no longer has the {compaction.WINDOW_KEY} for a budget of {text.tokens(budget)}"
        remedy = f"Run `{command(chosen)}` to set it again, or `{command(None)}`."
        yield Problem("warn", message, own.path, remedy)
    else:
        managed = any(layer.scope == MANAGED and str(layer.path) == trigger.path for layer in setup.layers)
        effect = "overrides the budget" if trigger.enabled else "turns automatic compaction off"
        message = f"{'' if trigger.path else 'your environment '}sets {trigger.key}, which {effect}"
        remedy = blockers.ASK if managed else "Remove that key." if trigger.path else "Unset it."
        yield Problem("warn", message, Path(trigger.path) if trigger.path else None, remedy)


def _no_hooks(setup: Setup) -> Problem:
    blocked = next(blockers.of_hooks(setup), None)
    remedy = f"See `{wiring.program()} doctor wiring`." if blocked else f"Run `{wiring.program()} install`."
    return Problem("warn", "zenify's hooks do not run here, so Claude Code's summary gets no note", None, remedy)
