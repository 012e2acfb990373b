"""Every threshold decision, as plain functions of numbers. The hooks act on them and `zenify replay` replays them."""

from zenify.core.config import Config
from zenify.core.config_keys import DEFAULTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from zenify.core.prices import Rates

WINDOW_SHARE = 0.75  # leaves room to write a ledger before the host compacts
WARM_UP_TOKENS = 20_000  # what a cleared session reads again before it is back at work
AUTO_BUDGET_TOKENS = 120_000
FOLD_SPACING_REQUESTS = 10  # sooner than this, the digest has not made enough room
FOLD_SAID_CHARS = 500  # an agent that changed nothing and said less has its findings only in results
SUMMARY_NOTE_CHARS = 6_000  # the note after the host's summary, which has the narrative already

# For a mod that release 0.2 installed.
COLD_FOLD_TOKENS = 80_000  # below this, a fold leaves nearly as much to write to the cache
KEPT_ROUND_CHARS = 24_000  # the most of the last round's results that its fold keeps

# What `restart_point` reckons with.
BY_COST = 0  # as a chosen budget
GROWTH_TOKENS = 1_400  # of a context, at each request
WORK_TOKENS = 10_000  # the least that is worth doing between two restarts, once the agent has caught up
CACHED_PREFIX_SHARE = 0.8  # that the first request after a restart still reads from the cache
NOTES_TOKENS = 700  # of output
RESTORING_TOKENS = 8_000  # that the small request of a fold sends beside the cached prefix
OVERRUN_SHARE = 1.1  # of the budget, past which a fold waits for its notes
COLD_MARGIN_SHARE = 1.25  # of the floor; a fold that saves less than this is not worth what it forgets


def denies_text(selected_bytes: int, config: Config) -> bool:
    return config.flag("guard.enabled") and selected_bytes > config.number("guard.text_bytes")


def denies_image(file_bytes: int, in_subagent: bool, config: Config, image_tokens: int = 0) -> bool:
    """Whether the guard denies an image. `image_tokens` is what the image costs, or 0 when that is unknown."""
    if 0 < image_tokens <= config.number("guard.image_tokens"):
        return False
    return config.flag("guard.enabled") and not in_subagent and file_bytes > config.number("guard.image_bytes")


def denies_pdf(has_pages: bool, config: Config) -> bool:
    return config.flag("guard.enabled") and not has_pages


def is_large_result(result_bytes: int, config: Config) -> bool:
    return result_bytes > config.number("meter.result_bytes")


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


def return_runs_over(lines: int, config: Config) -> bool:
    return lines > config.number("subagent.return_lines")


class RestartPoint:
    """When an agent restarts. `why` is `cost`, `chosen`, `raised` (the chosen budget left no room) or `window`."""

    __slots__ = ("budget", "cold_from", "floor", "why")

    def __init__(self, budget: int, why: str, floor: int, cold_from: int) -> None:
        self.budget, self.why = budget, why
        self.floor = floor  # the context just after a restart, with its catch-up
        self.cold_from = cold_from  # the context from which a fold pays once the cache has expired; 0 for never


def restart_point(
    config: Config,
    rates: "Rates",
    prefix_tokens: int,
    *,
    chosen: int = BY_COST,
    for_an_hour: bool = False,
    restored_tokens: int = 0,
    ceiling_tokens: int = 0,
    context_tokens: int = 0,
) -> RestartPoint:
    """The one rule for when to restart. A fold writes a new context to the cache in order to save reads of the old.

    `for_an_hour` is the cache's life, and `restored_tokens` what the host sends again, such as skills. `ceiling_tokens`
    is where the window makes the host compact by itself; it is ignored if 0, or if the context is already past it.
    """
    from zenify.core import tokens

    floor = prefix_tokens + tokens.of_text(config.number("fold.digest_chars")) + restored_tokens + WARM_UP_TOKENS
    write = rates.write_1h if for_an_hour else rates.write_5m
    cached = prefix_tokens * CACHED_PREFIX_SHARE
    cost = (floor - cached) * (write - rates.cache_read) + RESTORING_TOKENS * rates.input
    cost += floor * rates.cache_read + NOTES_TOKENS * rates.output if config.flag("fold.notes") else 0
    run = (2 * GROWTH_TOKENS * cost / rates.cache_read) ** 0.5 if rates.cache_read else 10 * floor
    by_cost = int(round(floor + max(run, WORK_TOKENS), -3))
    budget, why = (by_cost, "cost") if not chosen else (chosen, "chosen")
    if chosen and chosen < floor + WORK_TOKENS:
        budget, why = by_cost, "raised"
    if context_tokens <= ceiling_tokens * OVERRUN_SHARE and 0 < ceiling_tokens < budget:
        budget, why = ceiling_tokens, "window"
    return RestartPoint(budget, why, floor, int(floor * COLD_MARGIN_SHARE) if config.flag("fold.cold_cache") else 0)


def prefers_summary(changed_files: bool, said_chars: int, requests_since_fold: int | None) -> str:
    """Why the host's summary would lose less than a fold that has no notes; empty if it would not.

    `changed_files` and `said_chars` are since the last restart. `requests_since_fold` is None unless that was a fold.
    """
    if requests_since_fold is not None and requests_since_fold < FOLD_SPACING_REQUESTS:
        return f"the last fold was under {FOLD_SPACING_REQUESTS} requests ago"
    if not changed_files and said_chars < FOLD_SAID_CHARS:
        return "the findings so far exist only in tool results"
    return ""


def folds_when_cold(context_tokens: int, config: Config) -> bool:
    """For the mod of release 0.2, which cannot be told a `RestartPoint`."""
    return config.flag("fold.cold_cache") and context_tokens > COLD_FOLD_TOKENS


NOTE_CHARS = DEFAULTS["session.note_chars"]  # its released name, from before it could be configured
