"""Turning auto on and off: the stored choice, the mod, and the host's window where the mod cannot fold."""

import json
import math
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from zenify.core import auto_state, config, files, policy, text
from zenify.core.config import Config
from zenify.core.errors import ZenifyError
from zenify.core.fields import Fields
from zenify.core.host import compaction, paths, settings
from zenify.core.host.limits import COMPACT_MARGIN_TOKENS
from zenify.core.host.settings import edits, setup
from zenify.core.host.settings.edits import SettingsEdit
from zenify.core.host.transcript import recent
from zenify.core.prices import Prices
from zenify.wiring import apply, auto_periods, mod, plan, record

OWNER = "auto"
VERSION = 2
LEAST_BUDGET_TOKENS = compaction.MIN_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS
MOST_BUDGET_TOKENS = compaction.MAX_WINDOW_TOKENS - COMPACT_MARGIN_TOKENS


class Choice(NamedTuple):
    budget: int  # or policy.BY_COST
    fold: bool  # if not, the host writes its summary and zenify adds a note


def chosen() -> Choice | None:
    return _choice_of(auto_state.stored())


def choice_in(stored: str | None) -> Choice | None:
    """The choice in a text of its file."""
    return _choice_of(_parsed(stored))


def _choice_of(stored: Fields) -> Choice | None:
    return Choice(stored.count("budget"), stored.flag("fold")) if stored.count("version") else None


def _parsed(stored: str | None) -> Fields:
    return Fields.parse((stored or "{}").encode())


def choice_file() -> Path:
    return Path(auto_state.path())


def settings_file() -> Path:
    return paths.settings_file("user", Path.cwd())


def _window(budget: int) -> SettingsEdit:
    return SettingsEdit((compaction.WINDOW_KEY,), budget + COMPACT_MARGIN_TOKENS)


def parse_budget(words: str) -> int:
    if words.strip().lower() == "auto":
        return policy.BY_COST
    if (tokens := text.token_count(words)) is None:
        raise ValueError(f"{words!r} is not `auto` or a number of tokens, such as 120000 or 120k.")
    if tokens == policy.BY_COST:
        raise _too_small(tokens)
    return tokens


def _too_small(budget: int) -> ZenifyError:
    return ZenifyError(
        f"a budget of {budget:,} tokens leaves no room to work; the smallest is {text.tokens(LEAST_BUDGET_TOKENS)}"
    )


def budget_or_usual(budget: int | None) -> int:
    """The given budget, or else the one that is set, or else the budget by cost."""
    if budget is not None:
        return budget
    return choice.budget if (choice := chosen()) else policy.BY_COST


def usual_point(budget: int, host: recent.Recent, configuration: Config) -> policy.RestartPoint:
    """Where a session like the latest ones would restart."""
    budget = budget or (policy.BY_COST if host.prefix_tokens else policy.AUTO_BUDGET_TOKENS)
    rates = Prices(configuration).ratios(host.model)
    return policy.restart_point(
        configuration, rates, host.prefix_tokens, chosen=budget, for_an_hour=host.caches_for_an_hour
    )


def smallest_budget(prefix_tokens: int, configuration: Config) -> int:
    """The smallest that a session which starts at `prefix_tokens` does not raise."""
    floor = usual_point(policy.BY_COST, recent.Recent((), "", prefix_tokens), configuration).floor
    return max(LEAST_BUDGET_TOKENS, math.ceil((floor + policy.WORK_TOKENS) / 1000) * 1000)


def check_budget(budget: int) -> None:
    if budget > MOST_BUDGET_TOKENS:
        raise ZenifyError(f"no window holds a budget of {budget:,} tokens; the largest is {MOST_BUDGET_TOKENS:,}")
    if policy.BY_COST != budget < LEAST_BUDGET_TOKENS:
        raise _too_small(budget)


def window_budget(choice: Choice) -> int:
    """The budget to write as the host's window. It is 0 where the mod can fold, since that chooses its own moment."""
    host = recent.sessions(Path.cwd())
    if choice.fold and not any(mod.obstacles(setup.Setup(Path.cwd()), host.version)):
        return 0
    budget = usual_point(choice.budget, host, config.load(str(Path.home()))).budget
    return min(max(budget, LEAST_BUDGET_TOKENS), MOST_BUDGET_TOKENS)


def plan_on(budget: int, fold: bool = True) -> plan.FileChange:
    """The change to the settings. A ZenifyError says why there can be none."""
    check_budget(budget)
    window = window_budget(Choice(budget, fold))
    return plan.checked(_plan_window(window)) if window else plan_off()


def _plan_window(budget: int) -> plan.FileChange:
    """A window that is taken back stays listed for now, or after a kill `plan_off` would think its record lost."""
    if budget:
        return plan.edit(settings_file(), OWNER, [_window(budget)])
    off = plan_off()
    return off._replace(kept=off.kept + off.undone, undone=())


def plan_off() -> plan.FileChange:
    change, window = plan.undo(settings_file(), OWNER), auto_state.window_budget(auto_state.stored())
    # The record is gone, and the user's own window with it, so ours is only removed.
    if window and change.old and not change.undone:
        return change._replace(new=edits.reverted(change.old, [_window(window)], None))
    return change


def turn_on(budget: int, fold: bool = True, owner: str = OWNER) -> plan.FileChange:
    """Turn auto on. If the mod cannot be written, it is on with the host's summary, which is a state that works."""
    plan_on(budget, fold)  # to refuse before anything is written
    change = _choose(Choice(budget, fold), owner)
    try:
        _match_mod(fold)
    except (OSError, ZenifyError) as error:
        if fold:
            _choose(Choice(budget, False), owner)
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else error
        raise ZenifyError(
            f"auto is on, but the mod for the fold could not be {'written' if fold else 'removed'} ({cause}); "
            "put that right and run this again, or run `zenify auto off`"
        ) from error
    return change


def _match_mod(fold: bool) -> None:
    mod.write() if mod.is_wanted(fold) else mod.remove()


def _choose(choice: Choice, owner: str) -> plan.FileChange:
    old, window = _held(), window_budget(choice)
    try:
        return _switch(plan.rewrite(choice_file(), owner, old, _text(choice, window), edits_for(choice)))
    except OSError as error:
        step = (
            f"set {compaction.WINDOW_KEY} to {_window(window).value}" if window else f"remove {compaction.WINDOW_KEY}"
        )
        raise ZenifyError(
            f"{error.filename}: {error.strerror}. Nothing was changed; {step} in {settings_file()} yourself, "
            "and run this again"
        ) from error


def _held() -> str | None:
    """The text of the choice's file. A damaged file is cleared away, since it must not stop a change."""
    if not chosen():
        choice_file().unlink(missing_ok=True)
    return settings.read_text(choice_file())


def _text(choice: Choice, window: int) -> str:
    """What to store. A choice that is in force already keeps its time."""
    is_in_force = (choice, window) == (chosen(), auto_state.window_budget(auto_state.stored()))
    stored = {"version": VERSION, "settings": str(settings_file()), **choice._asdict(), "window": window}
    return json.dumps(stored | {"since": auto_periods.chosen_at() if is_in_force else int(time.time())}, indent=2)


def edits_for(choice: Choice) -> tuple[SettingsEdit, ...]:
    return tuple(SettingsEdit((key,), value) for key, value in choice._asdict().items())


def reverted(stored: str, made: Iterable[SettingsEdit], original: str | None) -> str | None:
    """A choice is taken back whole, unless someone has made another since."""
    return original if (choice := choice_in(stored)) and edits_for(choice) == tuple(made) else stored


def _switch(of_choice: plan.FileChange) -> plan.FileChange:
    """Change the choice, and return the change that made the host's window follow it."""
    apply.announce(of_choice)
    window = auto_state.window_budget(_parsed(of_choice.new))
    change, _ = apply.carry_out(lambda: _plan_window(window))
    if of_choice.new != of_choice.old:
        files.make_private_folder(str(of_choice.path.parent))
        auto_periods.end_present()
    apply.carry_out(lambda: of_choice)
    if not window:
        apply.carry_out(lambda: plan.undo(settings_file(), OWNER))
    return change


def go_back(undo: plan.FileChange) -> plan.FileChange:
    """Undo the choice, and put back the window that the earlier one had. Neither budget is checked."""
    choice = choice_in(undo.new)
    new = _text(choice, auto_state.window_budget(_parsed(undo.new))) if choice else None
    with apply.tidying(settings_file()):
        try:
            _match_mod(bool(choice and choice.fold))
        finally:
            change = _switch(undo._replace(new=new))
    return change


def turn_off() -> plan.FileChange:
    return go_back(plan.FileChange(choice_file(), _held(), None, None, undone=record.load_all(choice_file())))


def has_traces() -> bool:
    """Whether `turn_off` has anything to do, also after a killed run or with the state folder gone."""
    has_window = any(saved.owner == OWNER for saved in record.load_all(settings_file()))
    return bool(chosen() or record.load_all(choice_file()) or has_window or mod.is_installed())
