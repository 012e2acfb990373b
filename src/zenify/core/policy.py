"""The decisions that the hooks act on and `zenify replay` replays, as plain functions of numbers."""

from zenify.core.config import Config

WINDOW_SHARE = 0.75  # leaves room to write a ledger before the host compacts
WARM_UP_TOKENS = 20_000  # what a cleared session reads again before it is back at work
COMPACT_MARGIN_TOKENS = 33_000  # the host compacts this far below its window
FOLD_SPACING_REQUESTS = 10  # sooner than this, the record has not made enough room
FOLD_SAID_CHARS = 500  # an agent that changed nothing and said less has its findings only in results
SUMMARY_RECORD_CHARS = 6_000  # the record after the host's summary, which has the narrative already


def denies_text(selected_bytes: int, config: Config) -> bool:
    return config.flag("guard.enabled") and selected_bytes > config.number("guard.text_bytes")


def denies_image(file_bytes: int, in_subagent: bool, config: Config, image_tokens: int = 0) -> bool:
    """Whether the guard denies an image. `image_tokens` is what the image costs, or 0 when that is unknown."""
    if 0 < image_tokens <= config.number("guard.image_tokens"):
        return False
    return config.flag("guard.enabled") and not in_subagent and file_bytes > config.number("guard.image_bytes")


def denies_pdf(has_pages: bool, config: Config) -> bool:
    return config.flag("guard.enabled") and not has_pages


def context_budget(window_tokens: int, config: Config, context_tokens: int = 0) -> int:
    """The budget in tokens, or 0 when it is off.

    A small window lowers it. The window is ignored if it is 0, which means unknown, or if the context already exceeds
    it.
    """
    budget = config.number("meter.context_tokens")
    believed = window_tokens and context_tokens <= window_tokens
    return min(budget, int(window_tokens * WINDOW_SHARE)) if believed else budget


def may_ask(in_subagent: bool, unattended: bool, config: Config) -> bool:
    return not in_subagent and (not unattended or config.flag("meter.ask_unattended"))


def is_heavy(tool_bytes: int, context_tokens: int, window_tokens: int, config: Config) -> bool:
    """Whether the session is due the meter's question, by the size of its context or of its tool output."""
    over_budget = 0 < context_budget(window_tokens, config, context_tokens) < context_tokens
    return config.flag("meter.enabled") and (over_budget or tool_bytes > config.number("meter.session_bytes"))


def prefers_summary(changed_files: bool, said_chars: int, requests_since_fold: int | None) -> str:
    """Why the host's summary would lose less than a fold that has no notes; empty if it would not.

    `changed_files` and `said_chars` are since the last restart. `requests_since_fold` is None unless that was a fold.
    """
    if requests_since_fold is not None and requests_since_fold < FOLD_SPACING_REQUESTS:
        return f"the last fold was under {FOLD_SPACING_REQUESTS} requests ago"
    if not changed_files and said_chars < FOLD_SAID_CHARS:
        return "the findings so far exist only in tool results"
    return ""
