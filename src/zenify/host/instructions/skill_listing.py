"""How much of the skills' descriptions the host sends: its cap on each and on all, and the user's overrides."""

from zenify.core import tokens
from zenify.host import compaction
from zenify.host.settings.setup import Setup

MAX_DESCRIPTION_CHARS = 1536  # the default of `skillListingMaxDescChars`
WINDOW_SHARE = 0.01  # the default of `skillListingBudgetFraction`
CHARS_PER_TOKEN, OLD_CHARS_PER_TOKEN = 3, 4  # the host's own guess, for models since Opus 4.7 and before

NAME_ONLY = "name-only"
UNLISTED = ("off", "user-invocable-only")

# The length of the description of each skill that comes with 2.1.358. They take their room first.
BUNDLED = {
    "claude-api": 1172,
    "code-review": 1060,
    "dataviz": 1436,
    "fewer-permission-prompts": 163,
    "keybindings-help": 228,
    "loop": 336,
    "plugin-authoring": 255,
    "run": 361,
    "simplify": 176,
    "update-config": 690,
    "workflow-authoring": 230,
}
ALWAYS_THERE_CHARS = 160  # the host's commands that are listed as skills


def overrides(setup: Setup) -> dict[str, object]:
    """The `skillOverrides` in force. One unknown value makes the host ignore a file's whole table."""
    tables = [layer.values.child("skillOverrides").raw for layer in setup.layers]
    valid = [table for table in tables if all(value in ("on", NAME_ONLY, *UNLISTED) for value in table.values())]
    return {name: value for table in valid for name, value in table.items()}


def cut(description: str, setup: Setup) -> str:
    most = _most_chars(setup)
    return description if len(description) <= most else description[: most - 1] + "…"


def room_chars(setup: Setup) -> int:
    """The room in the listing that the host's own skills leave for the user's."""
    chosen, most = overrides(setup), _most_chars(setup)
    is_off = setup.value("disableBundledSkills") is True
    listed = {} if is_off else {name: size for name, size in BUNDLED.items() if chosen.get(name) not in UNLISTED}
    names = sum(len(f"- {name}\n") for name in listed)
    descriptions = sum(len(": ") + min(size, most) for name, size in listed.items() if chosen.get(name) != NAME_ONLY)
    return _budget_chars(setup) - names - descriptions - ALWAYS_THERE_CHARS


def _most_chars(setup: Setup) -> int:
    return setup.deciding("skillListingMaxDescChars").values.count("skillListingMaxDescChars") or MAX_DESCRIPTION_CHARS


def _budget_chars(setup: Setup) -> int:
    fixed = setup.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")[0][:15]
    if fixed.isdecimal() and int(fixed):
        return int(fixed)
    model = setup.variable("ANTHROPIC_MODEL")[0] or setup.deciding("model").values.text("model")
    is_old = tokens.is_old(model)
    is_small = (is_old and "[1m]" not in model.lower()) or setup.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT")
    window = compaction.SMALL_WINDOW_TOKENS if is_small else compaction.MAX_WINDOW_TOKENS
    share = setup.deciding("skillListingBudgetFraction").values.number("skillListingBudgetFraction") or WINDOW_SHARE
    return int(window * share * (OLD_CHARS_PER_TOKEN if is_old else CHARS_PER_TOKEN))
