"""The rules for when a context is folded, and how long its cache is kept warm. The mod follows them, as does replay."""

from typing import NamedTuple

from zenify.core import policy, tokens
from zenify.core.config import Config
from zenify.core.prices import Rates

BY_COST = 0  # as a chosen budget
GROWTH_TOKENS = 1_400  # of a context at each request, until an agent shows more
WORK_TOKENS = 10_000  # the least that is worth doing between two restarts, once the agent has caught up
WORK_REQUESTS = 7  # the same, for an agent that grows faster
CACHED_PREFIX_SHARE = 0.8  # that the first request after a restart still reads from the cache
NOTES_TOKENS = 700  # of output
RESTORING_TOKENS = 3_000  # that the small request of a fold sends beside the system prompt and the tools
# Shares of the budget. The cost is flat near it, and less must be read again after a fold at a prompt or a commit.
BREAK_SHARE, MID_TURN_SHARE = 0.85, 1.25
OVERRUN_SHARE = 1.1  # past which a fold waits for its notes
COLD_MARGIN_SHARE = 1.25  # of the floor; a fold that saves less than this is not worth what it forgets
# What renewals may cost, as a share of the rewrite that they would spare. A user may not come back; a command will.
IDLE_SHARE, WAITING_SHARE = 0.3, 1.0


class Pace(NamedTuple):
    """What the rule needs to know of one agent."""

    rates: Rates
    prefix_tokens: int  # what each of its contexts starts with; 0 while that is unknown
    for_an_hour: bool = False  # the life of its cache
    restored_tokens: int = 0  # what follows a record: skills and the like, and the last round
    growth_tokens: int = 0
    catch_up_tokens: int = 0  # what it reads again after a fold
    keeps_prefix: bool = True  # in the cache, across a restart; Bedrock, Vertex and gateways do not

    @property
    def measured(self) -> "Pace":
        """The defaults are also the least values."""
        growth, catch_up = max(self.growth_tokens, GROWTH_TOKENS), max(self.catch_up_tokens, policy.WARM_UP_TOKENS)
        return self._replace(growth_tokens=growth, catch_up_tokens=catch_up)

    @property
    def unmeasured(self) -> "Pace":
        return self._replace(growth_tokens=0, catch_up_tokens=0).measured


class RestartPoint(NamedTuple):
    budget: int
    why: str  # `cost`, `chosen`, `raised` (the chosen budget left no room) or `window`
    floor: int  # the context just after a restart, with its catch-up
    cold_from: int  # the context from which a fold pays once the cache is lost; 0 for never

    @property
    def break_from(self) -> int:
        """The context from which it is folded at a new prompt or a commit."""
        return max(int(self.budget * BREAK_SHARE), min(self.floor + WORK_TOKENS, self.budget))

    @property
    def mid_turn(self) -> int:
        """The context at which it is folded wherever it stands. A budget that was chosen does not wait."""
        return int(self.budget * MID_TURN_SHARE) if self.why == "cost" else self.budget


def restart_point(config: Config, pace: Pace, chosen: int = BY_COST, ceiling: int = 0) -> RestartPoint:
    """A fold writes a new context to the cache in order to save reads of the old.

    `ceiling` is where the window makes the host compact by itself, or 0 if that is unknown.
    """
    rates, prefix, for_an_hour, restored, growth, catch_up, keeps_prefix = pace.measured
    floor = prefix + tokens.of_text(config.number("fold.digest_chars")) + restored + catch_up
    write = rates.write_1h if for_an_hour else rates.write_5m
    cost = (floor - prefix * CACHED_PREFIX_SHARE * keeps_prefix) * (write - rates.cache_read)
    cost += RESTORING_TOKENS * write
    cost += floor * rates.cache_read + NOTES_TOKENS * rates.output if config.flag("fold.notes") else 0
    run = (2 * growth * cost / rates.cache_read) ** 0.5 if rates.cache_read else 10 * floor
    room = max(WORK_TOKENS, WORK_REQUESTS * growth)
    budget, why = chosen, "chosen"
    if chosen < floor + room:  # one that only the agent's growth has overtaken is raised no further than it must be
        work = max(run, room) if chosen < floor + WORK_TOKENS else room
        budget, why = int(round(floor + work, -3)), "raised" if chosen else "cost"
    if 0 < ceiling < budget:
        budget, why = ceiling, "window"
    return RestartPoint(budget, why, floor, int(floor * COLD_MARGIN_SHARE) if config.flag("fold.cold_cache") else 0)


def renewals(rates: Rates, is_waiting: bool) -> int:
    """How often in a row a five-minute cache is renewed. Each renewal is one read of it."""
    rewrite_in_reads = (rates.write_5m - rates.cache_read) / rates.cache_read if rates.cache_read else 0
    return max(round((WAITING_SHARE if is_waiting else IDLE_SHARE) * rewrite_in_reads), 0)
