"""Where auto does not do what was chosen, and what to do about it."""

from collections.abc import Iterator

from zenify.auto.restart import Choice
from zenify.auto.survey import Survey
from zenify.core import text
from zenify.core.findings import Finding
from zenify.host import compaction
from zenify.host.settings.setup import MANAGED
from zenify.install import blockers, mod, wiring


def command(chosen: Choice | None) -> str:
    """What to type to bring the settings and the mod back in line with the choice."""
    return f"{wiring.command_line()} auto {'off' if not chosen else 'on' if chosen.fold else 'on --summary'}"


def override(trigger: compaction.Trigger) -> str:
    effect = "overrides the budget" if trigger.enabled else "turns automatic compaction off"
    return f"sets {trigger.key}, which {effect}"


def of(found: Survey) -> Iterator[Finding]:
    again, wants_mod = f"Run `{command(found.choice)}`", bool(found.choice and found.choice.fold)
    if found.choice:
        yield from _of_the_budget(found, again)
        yield from _overriding(found, again) if found.now.tokens != found.budget else ()
        yield from found.obstacles if wants_mod else ()
        if found.now.no_fold and not found.now.idle:
            since = mod.dotted(mod.CAPABILITIES["notes"])
            remedy = f"Notes start with {since}; `fold.notes = false` folds without them."
            yield Finding("info", f"{found.now.no_fold}, so it writes its summary", None, remedy)
        if not blockers.hooks_run(found.setup):
            step = "See `{} doctor wiring`." if any(blockers.of_hooks(found.setup)) else "Run `{} install`."
            message = "zenify's hooks do not run here, so no record follows Claude Code's summary"
            yield Finding("warn", message, None, step.format(wiring.command_line()))
    if wants_mod and not mod.is_present(found.setup):
        yield Finding("warn", "is missing, so Claude Code's summary is used", mod.folder(), f"{again}.")


def _of_the_budget(found: Survey, again: str) -> Iterator[Finding]:
    cramped = f"sessions start at {found.host.prefix_tokens:,} tokens, which leaves too little of the budget"
    if not found.window and found.obstacles:
        message = "the mod cannot act here, and no window is set in its place"
        yield Finding("warn", message, None, f"{again} here to set one.")
    elif not found.window and found.now.point.why == "raised":
        yield Finding("info", f"{cramped}, so they raise it", None, f"{again[:-1]} --budget auto` to fit each one.")
    elif found.window and found.mod_acts:
        message = f"still has the {compaction.WINDOW_KEY} from when auto could not fold, which caps every budget"
        yield Finding("warn", message, found.setup.layers[0].path, f"{again} to take it back.")
    elif 0 < found.window < found.now.smallest_budget:
        yield Finding("warn", cramped, None, f"{again} to raise it.")
    elif found.window and found.config.number("fold.budget"):
        remedy = f"{again[:-1]} --budget` to set the window, for every project."
        yield Finding("info", "fold.budget applies only where the mod folds", None, remedy)


def _overriding(found: Survey, again: str) -> Iterator[Finding]:
    own, trigger = found.setup.layers[0], found.given.trigger
    if own.problem:
        yield from blockers.of_file(own, ())
    elif found.window and not found.given.is_narrow:
        message = f"no longer has the {compaction.WINDOW_KEY} for a budget of {text.tokens(found.window)}"
        yield Finding("warn", message, own.path, f"{again} to set it again, or `{command(None)}`.")
    elif found.window or found.mod_acts:
        managed = any(layer.scope == MANAGED and layer.path == trigger.path for layer in found.setup.layers)
        remedy = blockers.ASK if managed else "Remove that key." if trigger.path else "Unset it."
        message = f"{'' if trigger.path else 'your environment '}{override(trigger)}"
        yield Finding("warn", message, trigger.path, remedy)
