"""Turning auto on and off: the stored choice, the mod, and the host's window where the mod cannot fold."""

import json
import time
from collections.abc import Iterable
from pathlib import Path

from zenify.auto import periods, stored
from zenify.auto.budget import BY_COST
from zenify.auto.restart import LEAST_BUDGET_TOKENS, MOST_BUDGET_TOKENS, Choice
from zenify.auto.survey import Survey, chosen
from zenify.core import files, text
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.host import paths, settings
from zenify.host.compaction import WINDOW_KEY
from zenify.host.limits import COMPACT_MARGIN_TOKENS
from zenify.host.settings import edits
from zenify.host.settings.edits import SettingsEdit
from zenify.install import apply, mod, plan, undo_log

OWNER = "auto"


def choice_in(held: str | None) -> Choice | None:
    """The choice in a text of its file."""
    return chosen(_parsed(held))


def _parsed(held: str | None) -> Fields:
    return stored.parse((held or "{}").encode())


def choice_file() -> Path:
    return Path(stored.path())


def settings_file() -> Path:
    return paths.settings_file("user", Path.cwd())


def _window(budget: int) -> SettingsEdit:
    return SettingsEdit((WINDOW_KEY,), budget + COMPACT_MARGIN_TOKENS)


def parse_budget(words: str) -> int:
    if words.strip().lower() == "auto":
        return BY_COST
    if (tokens := text.token_count(words)) is None:
        raise ValueError(f"{words!r} is not `auto` or a number of tokens, such as 120000 or 120k.")
    if tokens > MOST_BUDGET_TOKENS:
        raise ZenifyError(f"no window holds a budget of {tokens:,} tokens; the largest is {MOST_BUDGET_TOKENS:,}")
    if tokens < LEAST_BUDGET_TOKENS:
        least = text.tokens(LEAST_BUDGET_TOKENS)
        raise ZenifyError(f"a budget of {tokens:,} tokens leaves no room to work; the smallest is {least}")
    return tokens


def budget_or_usual(budget: int | None) -> int:
    """The given budget, or else the one that is set, or else the budget by cost."""
    if budget is not None:
        return budget
    return choice.budget if (choice := chosen()) else BY_COST


def plan_on(choice: Choice) -> plan.FileChange:
    """The change to the settings. A ZenifyError says why there can be none."""
    window = Survey().supposing(choice)[1].window
    return plan.checked(_plan_window(window)) if window else plan_off()


def _plan_window(budget: int) -> plan.FileChange:
    """A window that is taken back stays listed for now, or after a kill `plan_off` would think its record lost."""
    if budget:
        return plan.edit(settings_file(), OWNER, [_window(budget)])
    off = plan_off()
    return off._replace(kept=off.kept + off.undone, undone=())


def plan_off() -> plan.FileChange:
    change, window = plan.undo(settings_file(), OWNER), stored.load().count("window")
    # The record is gone, and the user's own window with it, so ours is only removed.
    if window and change.old and not change.undone:
        return change._replace(new=edits.reverted(change.old, [_window(window)], None))
    return change


def turn_on(choice: Choice, owner: str = OWNER) -> plan.FileChange:
    """Turn auto on. If the mod cannot be written, it is on with the host's summary, which is a state that works."""
    plan_on(choice)  # to refuse before anything is written
    change, fold = _choose(choice, owner), choice.fold
    try:
        mod.match(fold)
    except (OSError, ZenifyError) as error:
        if fold:
            _choose(choice._replace(fold=False), owner)
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        raise ZenifyError(
            f"auto is on, but the mod for the fold could not be {'written' if fold else 'removed'} ({cause}); "
            "put that right and run this again, or run `zenify auto off`"
        ) from error
    return change


def _choose(choice: Choice, owner: str) -> plan.FileChange:
    old, window = _held(), Survey().supposing(choice)[1].window
    try:
        return _switch(plan.rewrite(choice_file(), owner, old, _text(choice, window), edits_for(choice)))
    except OSError as error:
        step = f"set {WINDOW_KEY} to {_window(window).value}" if window else f"remove {WINDOW_KEY}"
        remedy = f"{step} in {settings_file()} yourself, and run this again"
        raise ZenifyError(f"{error.filename}: {error.strerror}. Nothing was changed; {remedy}") from error


def _held() -> str | None:
    """The text of the choice's file. A damaged file is cleared away, since it must not stop a change."""
    if not chosen():
        choice_file().unlink(missing_ok=True)
    return settings.read_text(choice_file())


def _text(choice: Choice, window: int) -> str:
    """What to store. A choice that is in force already keeps its time."""
    is_in_force = (choice, window) == (chosen(), stored.load().count("window"))
    held = {"version": stored.VERSION, "settings": str(settings_file()), **choice._asdict(), "window": window}
    return json.dumps(held | {"since": stored.load().count("since") if is_in_force else int(time.time())}, indent=2)


def edits_for(choice: Choice) -> tuple[SettingsEdit, ...]:
    return tuple(SettingsEdit((key,), value) for key, value in choice._asdict().items())


def reverted(held: str, made: Iterable[SettingsEdit], original: str | None) -> str | None:
    """A choice is taken back whole, unless someone has made another since."""
    return original if (choice := choice_in(held)) and edits_for(choice) == tuple(made) else held


def _switch(of_choice: plan.FileChange) -> plan.FileChange:
    """Change the choice, and return the change that made the host's window follow it."""
    apply.announce(of_choice)
    window = _parsed(of_choice.new).count("window")
    change = apply.carry_out(lambda: _plan_window(window))
    if of_choice.new != of_choice.old:
        files.make_private_folder(str(of_choice.path.parent))
        periods.end_present()
    apply.carry_out(lambda: of_choice)
    if not window:
        apply.carry_out(lambda: plan.undo(settings_file(), OWNER))
    return change


def go_back(undo: plan.FileChange, keeps_mod: bool = False) -> plan.FileChange:
    """Undo the choice, and put back the window that the earlier one had. Neither budget is checked."""
    choice = choice_in(undo.new)
    new = _text(choice, _parsed(undo.new).count("window")) if choice else None
    with apply.tidying(settings_file()):
        try:
            if not keeps_mod:
                mod.match(bool(choice and choice.fold))
        finally:
            change = _switch(undo._replace(new=new))
    return change


def turn_off(keeps_mod: bool = False) -> plan.FileChange:
    undone = undo_log.load_all(choice_file())
    return go_back(plan.FileChange(choice_file(), _held(), None, None, undone=undone), keeps_mod)


def has_traces() -> bool:
    """Whether `turn_off` has anything to do, also after a killed run or with the state folder gone."""
    has_window = any(saved.owner == OWNER for saved in undo_log.load_all(settings_file()))
    return bool(chosen() or undo_log.load_all(choice_file()) or has_window)
