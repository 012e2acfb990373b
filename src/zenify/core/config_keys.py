"""Every configuration key, with its default. docs/reference.md says what each one does."""

from zenify.core.fields import Fields

Value = bool | int | list[str]

DEFAULTS: dict[str, Value] = {
    "guard.enabled": True,
    "guard.text_bytes": 200_000,
    "guard.image_bytes": 300_000,
    "guard.image_tokens": 0,
    "meter.enabled": True,
    "meter.result_bytes": 50_000,
    "meter.session_bytes": 2_000_000,
    "meter.context_tokens": 150_000,
    "meter.ask_unattended": False,
    "session.enabled": True,
    "session.note_chars": 8_000,
    "fold.budget": 0,
    "fold.notes": True,
    "fold.digest_chars": 16_000,
    "fold.cold_cache": True,
    "fold.keep_warm": True,
    "fold.light_start": True,
    "fold.brief_skills": [],
    "history.folders": [],
    "subagent.enabled": True,
    "subagent.return_lines": 40,
    "statusline.yellow": 50,
    "statusline.red": 80,
    "statusline.cold_tokens": 60_000,  # below this, a fresh start rewrites nearly as much
    "doctor.total_bytes": 32_768,
    "doctor.workspace_bytes": 8_192,
    "doctor.repo_bytes": 8_192,
    "doctor.repo_lines": 200,
    "doctor.memory_percent": 90,
    "doctor.description_bytes": 16_384,  # half of doctor.total_bytes
    "doctor.recent_days": 7,
    "workspace.repos": [],
    "workspace.root": [],
    "workspace.docs": [],
}

ZERO_IS_OFF = ("meter.context_tokens", "guard.image_tokens", "fold.budget")
PERCENTAGES = ("statusline.yellow", "statusline.red", "doctor.memory_percent")
# A cloned repository can set limits and conventions, but cannot switch anything, or name folders or skills.
USERS_ONLY = (*(key for key in DEFAULTS if isinstance(DEFAULTS[key], bool)), "history.folders", "fold.brief_skills")
# A cloned repository must not be able to leave a record no room, so a smaller value from a workspace counts as this.
WORKSPACE_FLOORS = {"fold.digest_chars": 8_000, "session.note_chars": 4_000}

# `[prices.MODEL]` in the user's file takes these, in USD per million tokens.
PRICE_FIELDS = ("input", "write_5m", "write_1h", "cache_read", "output")


def expectation(key: str, value: object) -> str:
    """A description of what `key` takes if `value` is wrong for it, or an empty string if `value` is valid."""
    if (default := DEFAULTS.get(key)) is None:  # a price
        return "" if Fields({key: value}).number(key) is not None else "a number, 0 or more"
    if isinstance(default, bool):
        return "" if isinstance(value, bool) else "true or false"
    if isinstance(default, list):
        return "" if isinstance(value, list) and all(isinstance(item, str) for item in value) else "a list of strings"
    least = 0 if key in ZERO_IS_OFF else 1
    most = 100 if key in PERCENTAGES else 10**15
    if type(value) is int and least <= value <= most:
        return ""
    return "a whole number from 1 to 100" if key in PERCENTAGES else f"a whole number, {least} or more"
