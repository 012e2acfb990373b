"""The configuration: defaults, then the user's file, then the workspace's, then the environment."""

import os

from zenify.core import config_keys, folders
from zenify.core.config_keys import DEFAULTS, PRICE_FIELDS
from zenify.core.fields import Fields

WORKSPACE_FILE = ".zenify.toml"
VARIABLE_PREFIX = "ZENIFY_"


class Config:
    """Resolved values. A bad one is skipped and listed in `faults`, so that hooks can always go on."""

    def __init__(self) -> None:
        self.values: dict[str, object] = dict(DEFAULTS)
        self.sources = dict.fromkeys(DEFAULTS, "default")
        self.prices: dict[str, dict[str, float]] = {}
        self.faults: list[tuple[str, str]] = []  # the file or variable, and what is wrong in it

    @property
    def problems(self) -> list[str]:
        return [f"{source}: {message}" for source, message in self.faults]

    def number(self, key: str) -> int:
        value = self.values[key]
        assert isinstance(value, int)
        return value

    def flag(self, key: str) -> bool:
        return self.values[key] is True

    def strings(self, key: str) -> list[str]:
        value = self.values[key]
        assert isinstance(value, list)
        return value

    def set(self, key: str, value: object, source: str, trusted: bool = True) -> None:
        if key == "fold.budget" and isinstance(value, str):
            from zenify.core import text

            value = text.token_count(value) or value
        if key not in DEFAULTS:
            self.faults.append((source, f"{key} is not a key; `zenify config` lists them"))
        elif not trusted and key in config_keys.USERS_ONLY:
            self.faults.append((source, f"a workspace cannot set {key}; move it to {folders.config_file()}"))
        elif expected := config_keys.expectation(key, value):
            self.faults.append((source, f"{key} must be {expected}, not {value!r:.60}"))
        else:
            if not trusted and isinstance(value, int):
                value = max(value, config_keys.WORKSPACE_FLOORS.get(key, 0))
            self.values[key], self.sources[key] = value, source


def load(folder: str, cached: bool = False) -> Config:
    """The configuration for work in `folder`. With `cached` it may write a cache; without, it writes nothing."""
    config = Config()
    for path, trusted in ((folders.config_file(), True), (workspace_file(folder), False)):
        if path and os.path.exists(path):
            from zenify.core import config_file

            _apply_file(config, config_file.parse_cached(path) if cached else config_file.parse(path), path, trusted)
    # One pass over the names: asking for each absent variable raises inside `os.environ`, which costs more.
    for variable in sorted([name for name in os.environ if name.startswith(VARIABLE_PREFIX)]):
        key = variable.removeprefix(VARIABLE_PREFIX).lower().replace("_", ".", 1)
        if key in DEFAULTS and variable.isupper() and (text := os.environ[variable].strip()):
            config.set(key, from_text(text, DEFAULTS[key]), variable)
    return config


def workspace_file(folder: str) -> str | None:
    """The nearest `.zenify.toml` in `folder` or above it."""
    while folder:
        path = os.path.join(folder, WORKSPACE_FILE)
        if os.path.exists(path):
            return path
        parent = os.path.dirname(folder)
        folder = parent if parent != folder else ""
    return None


def _apply_file(config: Config, parsed: Fields, path: str, trusted: bool) -> None:
    if problem := parsed.text("problem"):
        config.faults.append((path, problem))
    for section, table in parsed.child("values").raw.items():
        if not isinstance(table, dict):
            config.set(section, table, path, trusted)
        elif section != "prices":
            for name, value in table.items():
                config.set(f"{section}.{name}", value, path, trusted)
        elif trusted:
            _apply_prices(config, Fields(table), path)
        else:
            config.faults.append((path, f"a workspace cannot set prices; move them to {folders.config_file()}"))


def _apply_prices(config: Config, table: Fields, path: str) -> None:
    for model in table.raw:
        given = table.child(model)
        rates = {name: rate for name in PRICE_FIELDS if (rate := given.number(name)) is not None}
        if rates and len(rates) == len(given.raw):
            config.prices[model] = rates
        elif table.raw[model] != {}:  # `config unset` leaves a heading that has comments under it
            config.faults.append((path, f"prices.{model} takes {', '.join(PRICE_FIELDS)}, each a number, 0 or more"))


def from_text(text: str, default: config_keys.Value) -> object:
    """A value from the environment or the command line. What is not of the default's type stays text."""
    if isinstance(default, bool):
        return {"1": True, "true": True, "0": False, "false": False}.get(text.lower(), text)
    if isinstance(default, list):
        return [item.strip() for item in text.split(",") if item.strip()]
    try:
        return int(text)
    except ValueError:
        return text
