"""A request's token counts, and which of them can be trusted."""

from __future__ import annotations

from functools import lru_cache
from typing import TYPE_CHECKING, cast

from zenify.core.fields import Fields
from zenify.host.transcript.events import Counts
from zenify.host.transcript.plain import PlainUsage

if TYPE_CHECKING:
    from zenify.host.transcript.entries import Usage

FULL_OUTPUT_COUNTS_SINCE = (2, 1, 90)  # older hosts undercount most output, even on a response's last line


def counts(usage: Usage, model: str | None) -> Counts:
    found = Counts()
    written = usage.cache_creation_input_tokens or 0
    tiers, served, passes = usage.cache_creation, usage.server_tool_use, usage.iterations
    found.model, found.fast, found.output = model or "", usage.speed == "fast", usage.output_tokens or 0
    found.input, found.cache_read = usage.input_tokens or 0, usage.cache_read_input_tokens or 0
    for_an_hour = 0 if tiers is None else tiers.ephemeral_1h_input_tokens or 0
    found.write_1h = for_an_hour if for_an_hour < written else written
    found.write_5m = written - found.write_1h
    found.context = context_of_passes(usage) if passes and len(passes) > 1 else found.input + written + found.cache_read
    found.us_only = usage.inference_geo == "us"
    found.web_searches = 0 if served is None else served.web_search_requests or 0
    return found


def of_mods_row(data: Fields) -> Counts:
    """The counts that zenify's mod recorded for a request of its own, with the cache's life beside them."""
    found = counts(cast("Usage", PlainUsage(data.child("usage").raw)), data.text("model"))
    if data.text("ttl") == "1h":
        found.write_5m, found.write_1h = 0, found.write_5m + found.write_1h
    return found


def context_of_passes(usage: Usage) -> int:
    """The size of the prompt of the last pass, for a request that the server answered in several passes."""
    last = [usage, *(step for step in usage.iterations or () if step.type == "message")][-1]
    return (last.input_tokens or 0) + (last.cache_creation_input_tokens or 0) + (last.cache_read_input_tokens or 0)


@lru_cache(maxsize=256)
def counts_all_output(version: str | None) -> bool:
    parts = (version or "").split(".")[:3]
    if not all(part.isdecimal() and len(part) < 9 for part in parts):
        return True
    return tuple(map(int, parts)) >= FULL_OUTPUT_COUNTS_SINCE
