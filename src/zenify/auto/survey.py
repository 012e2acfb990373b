"""The circumstances of a usual session in one folder, from the settings and the latest transcripts."""

from pathlib import Path

from zenify.auto import budget, restart, stored
from zenify.auto.restart import Choice, Circumstances, Decision
from zenify.core import config
from zenify.core.config import Config
from zenify.core.fields import Fields
from zenify.core.prices import Prices
from zenify.host import compaction, limits
from zenify.host.settings.setup import Setup
from zenify.host.transcript import recent
from zenify.install import mod

SAVINGS = {"light_start": "fold.light_start", "keep_warm": "fold.keep_warm"}
SWITCHES = {"notes": "fold.notes", "idle": "fold.cold_cache", **SAVINGS}  # the key that turns each capability off


def chosen(held: Fields | None = None) -> Choice | None:
    held = held or stored.load()
    return Choice(held.count("budget"), held.flag("fold")) if held.raw else None


def trigger_in(setup: Setup, model: str, own: Fields | None = None) -> tuple[compaction.Trigger, bool]:
    """Where the host compacts by itself, and whether that was set more narrowly than in the user's own settings.

    `own` takes the place of those settings.
    """
    user, *others = setup.layers
    layers = [setup.state, user._replace(values=own or user.values), *others]
    found = compaction.trigger(setup, layers, model)
    return found, bool(found.key) and (found.key, found.path) != (compaction.WINDOW_KEY, user.path)


class Survey:
    def __init__(self, setup: Setup | None = None, configuration: Config | None = None) -> None:
        self.setup = setup = setup or Setup(Path.cwd())
        self.config = configuration or config.load(str(setup.folder))
        self.host, self.choice, self.window = recent.sessions(setup.folder), chosen(), stored.load().count("window")
        self.obstacles = list(mod.obstacles(setup, self.host.version))
        version, model, prefix_tokens, for_an_hour = self.host
        rates, obstacle = Prices(self.config).ratios(model), self.obstacles[0].cause if self.obstacles else ""
        pace = budget.Pace(rates, prefix_tokens, for_an_hour, keeps_prefix=setup.uses_anthropics_api())
        self._possible = Circumstances(self.choice, *trigger_in(setup, model), obstacle, version, pace)
        missing = "" if mod.is_present(setup) else "the mod is missing"
        self.given = self._possible._replace(obstacle=self._possible.obstacle or missing)
        self.now = restart.decide(self.given, self.config)

    def supposing(self, choice: Choice) -> tuple[Circumstances, Decision]:
        """What `zenify auto on` would bring about."""
        given, own = self._possible._replace(choice=choice), self.setup.layers[0].values.raw
        if (window := restart.decide(given, self.config).window) or self.window:
            own = own | (limits.compact_at(window) if window else {compaction.WINDOW_KEY: None})
        trigger, is_narrow = trigger_in(self.setup, self.host.model, Fields(own))
        given = given._replace(trigger=trigger, is_narrow=is_narrow)
        return given, restart.decide(given, self.config)

    @property
    def budget(self) -> int:
        """What auto asks for here, whatever overrides that."""
        unhindered = self.given._replace(trigger=compaction.Trigger(0, "", None), is_narrow=False)
        return self.window or restart.decide(unhindered, self.config).point.budget

    @property
    def mod_acts(self) -> bool:
        return bool(self.choice and self.choice.fold and not self.given.obstacle)

    @property
    def capabilities(self) -> list[str]:
        """Those of the mod that auto has in force. Its savings need only that it loads, and not that it may fold."""
        loads = self.choice and mod.is_present(self.setup) and all(one.level == "info" for one in self.obstacles)
        found = (name for name in mod.capabilities(self.host.version) if self.mod_acts or (loads and name in SAVINGS))
        return [name for name in found if name not in SWITCHES or self.config.flag(SWITCHES[name])]
