"""When the host compacts by itself, and which setting decides that."""

from pathlib import Path
from typing import NamedTuple

from zenify.core.tokens import is_old
from zenify.host.limits import COMPACT_MARGIN_TOKENS
from zenify.host.settings.setup import Layer, Setup

WINDOW_KEY, ENABLED_KEY = "autoCompactWindow", "autoCompactEnabled"
WINDOW_VARIABLE, PERCENT_VARIABLE = "CLAUDE_CODE_AUTO_COMPACT_WINDOW", "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
OFF_VARIABLES = ("DISABLE_COMPACT", "DISABLE_AUTO_COMPACT")
MIN_WINDOW_TOKENS = 100_000  # a smaller one is ignored in settings, and raised to this in the variable
MAX_WINDOW_TOKENS = 1_000_000
SMALL_WINDOW_TOKENS = 200_000  # that of a model before Opus 4.7, unless it is asked for with `[1m]`
DEFAULT_WINDOWS = dict.fromkeys(("claude-opus-5-6", "claude-sonnet-5-6", "claude-fable-5-2"), 400_000)
REPLY_TOKENS = 20_000  # the part of the margin that the percentage leaves out


class Trigger(NamedTuple):
    """The context size at which the host compacts, or 0 for never or its own default, and the key that says so."""

    tokens: int
    key: str
    path: Path | None  # None for the environment
    enabled: bool = True


def default_window(model: str, largest_tokens: int) -> int:
    """The window of a model, by its canonical id, where nothing sets one. `largest_tokens` is the most that it held."""
    is_small = is_old(model) and largest_tokens <= SMALL_WINDOW_TOKENS
    return DEFAULT_WINDOWS.get(model, SMALL_WINDOW_TOKENS if is_small else MAX_WINDOW_TOKENS)


def trigger(setup: Setup, sources: list[Layer], model: str) -> Trigger:
    """Work out when the host compacts.

    `sources` has the strongest settings last. If `model` is empty, a window that is set for any model counts.
    """
    for name in OFF_VARIABLES:
        if setup.is_on(name):
            return Trigger(0, name, setup.variable(name)[1], enabled=False)
    switches = [(path, on) for _, path, values, _ in sources if isinstance(on := values.raw.get(ENABLED_KEY), bool)]
    if switches and not switches[-1][1]:
        return Trigger(0, ENABLED_KEY, switches[-1][0], enabled=False)
    window, key, path = _window(setup, sources, model)
    found = Trigger(max(window - COMPACT_MARGIN_TOKENS, 0), key, path)
    value, path = setup.variable(PERCENT_VARIABLE)
    earlier = int((window - REPLY_TOKENS) * _number(value) / 100)
    return Trigger(earlier, PERCENT_VARIABLE, path) if 0 < earlier < found.tokens else found


def _window(setup: Setup, sources: list[Layer], model: str) -> tuple[int, str, Path | None]:
    value, path = setup.variable(WINDOW_VARIABLE)
    if tokens := int(_number(value)):
        return min(max(tokens, MIN_WINDOW_TOKENS), MAX_WINDOW_TOKENS), WINDOW_VARIABLE, path
    for _, path, values, _ in reversed(sources):
        models = values.child("modelSettings")
        holders = [(f"modelSettings.{name}.", models.child(name)) for name in models.raw if _names(name, model)]
        for prefix, holder in (*holders, ("", values)):
            if (tokens := holder.count(WINDOW_KEY)) >= MIN_WINDOW_TOKENS:
                return min(tokens, MAX_WINDOW_TOKENS), prefix + WINDOW_KEY, path
            if prefix and holder.text(WINDOW_KEY) == "auto":
                return 0, prefix + WINDOW_KEY, path
    return 0, "", None


def _names(name: str, model: str) -> bool:
    """Whether a key of `modelSettings`, an id or an alias such as `opus`, stands for `model`."""
    name, model = name.partition("[")[0], model.partition("[")[0]
    # The id with a date after it.
    return not model or name == model or name in model.split("-") or model.startswith(f"{name}-20")


def _number(text: str) -> float:
    """The number in a text such as `300000` or `300k`, or 0 if it is not a positive number."""
    text = text.strip().lower().replace(",", "")
    try:
        number = float(text.replace("k", "e3").replace("m", "e6")) if text else 0
    except ValueError:
        return 0
    return min(number, MAX_WINDOW_TOKENS) if number > 0 else 0
