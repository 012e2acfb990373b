"""The host's own ways of keeping context small, which `zenify replay` weighs against ours."""

from zenify.core.policy import COMPACT_MARGIN_TOKENS as COMPACT_MARGIN_TOKENS

SUMMARY_TOKENS = 5_000  # the median of real compactions' summaries
CACHE_SECONDS = 300  # the shorter of the two cache lifetimes
LONG_CACHE_SECONDS = 3_600
CACHE_LIFE_KEY, LONG_CACHE_LIFE = "promptCacheTtl", "1h"  # for the main agent; subagents have a key of their own
CACHE_LIFE_SINCE = (2, 1, 242)
CACHE_LIFE_VARIABLE = "CLAUDE_CODE_PROMPT_CACHE_TTL"  # it overrides the key, as each of these switches does
SHORT_CACHE_SWITCHES = ("FORCE_PROMPT_CACHING_5M", "DISABLE_PROMPT_CACHING")
RESTORED_SKILL_CHARS = 20_000  # how much of each invoked skill the host sends again after a compaction
RESTORED_SKILLS_CHARS = 100_000  # the same limit on all of them together


def compact_at(context_tokens: int) -> dict[str, object]:
    return {"autoCompactWindow": context_tokens + COMPACT_MARGIN_TOKENS}
