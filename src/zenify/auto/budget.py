"""The rule for the size at which a context is folded. The mod follows it, and every report replays it."""

from typing import NamedTuple

from zenify.core import policy, tokens
from zenify.core.config import Config
from zenify.core.prices import Rates

BY_COST = 0  # as a chosen budget
GROWTH_TOKENS = 1_400  # of a context, at each request
WORK_TOKENS = 10_000  # the least that is worth doing between two restarts, once the agent has caught up
CACHED_PREFIX_SHARE = 0.8  # that the first request after a restart still reads from the cache
NOTES_TOKENS = 700  # of output
RESTORING_TOKENS = 8_000  # that the small request of a fold sends beside the cached prefix
OVERRUN_SHARE = 1.1  # of the budget, past which a fold waits for its notes
COLD_MARGIN_SHARE = 1.25  # of the floor; a fold that saves less than this is not worth what it forgets


class Pace(NamedTuple):
    """What the rule needs to know of one agent."""

    rates: Rates
    prefix_tokens: int  # what each of its contexts starts with; 0 while that is unknown
    for_an_hour: bool = False  # the life of its cache
    restored_tokens: int = 0  # what the host sends again after a restart, such as skills


class RestartPoint(NamedTuple):
    budget: int
    why: str  # `cost`, `chosen`, `raised` (the chosen budget left no room) or `window`
    floor: int  # the context just after a restart, with its catch-up
    cold_from: int  # the context from which a fold pays once the cache has expired; 0 for never


def restart_point(config: Config, pace: Pace, chosen: int = BY_COST, ceiling: int = 0) -> RestartPoint:
    """A fold writes a new context to the cache in order to save reads of the old.

    `ceiling` is where the window makes the host compact by itself, or 0 if that is unknown.
    """
    rates = pace.rates
    floor = pace.prefix_tokens + tokens.of_text(config.number("fold.digest_chars")) + pace.restored_tokens
    floor += policy.WARM_UP_TOKENS
    write = rates.write_1h if pace.for_an_hour else rates.write_5m
    cached = pace.prefix_tokens * CACHED_PREFIX_SHARE
    cost = (floor - cached) * (write - rates.cache_read) + RESTORING_TOKENS * rates.input
    cost += floor * rates.cache_read + NOTES_TOKENS * rates.output if config.flag("fold.notes") else 0
    run = (2 * GROWTH_TOKENS * cost / rates.cache_read) ** 0.5 if rates.cache_read else 10 * floor
    budget, why = chosen, "chosen"
    if chosen < floor + WORK_TOKENS:
        budget, why = int(round(floor + max(run, WORK_TOKENS), -3)), "raised" if chosen else "cost"
    if 0 < ceiling < budget:
        budget, why = ceiling, "window"
    return RestartPoint(budget, why, floor, int(floor * COLD_MARGIN_SHARE) if config.flag("fold.cold_cache") else 0)
