"""The segments. Each is a function from the status to its pieces of text; no pieces means no segment."""

from __future__ import annotations

import time

from zenify.core import policy, text
from zenify.core.host import transcript
from zenify.core.store import Store

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from zenify.core.config import Config
    from zenify.core.host.events import Event

PLAIN, YELLOW, RED = "", "33", "31"
BUDGET_YELLOW_SHARE = 0.8

Pieces = list[tuple[str, str]]  # text and its colour


def _band(value: float, yellow: float, red: float) -> str:
    return RED if value >= red else YELLOW if value >= yellow else PLAIN


def model(status: Event, _config: Config) -> Pieces:
    name = status.child("model").text("display_name")
    return [(text.shorten(name, 40), PLAIN)] if name else []


def context(status: Event, config: Config) -> Pieces:
    window = status.child("context_window")
    percent = window.number("used_percentage")  # of the auto-compact window, so never recomputed from the tokens
    if percent is None:
        pieces = [("ctx --", PLAIN)]
    else:
        colour = _band(percent, config.number("statusline.yellow"), config.number("statusline.red"))
        pieces = [(f"ctx {int(percent)}%", colour)]
    used = transcript.context_tokens(window.child("current_usage"))
    budget = policy.context_budget(status.window_tokens, config)
    if used and budget:
        pieces += [(f"{text.tokens(used)}/{text.tokens(budget)}", _band(used, budget * BUDGET_YELLOW_SHARE, budget))]
    elif used:
        pieces += [(text.tokens(used), PLAIN)]
    return pieces


def output(status: Event, _config: Config) -> Pieces:
    session = Store(status.session_id).session()
    if not (session.tool_calls or session.dispatches):
        return []
    pieces = [(f"out {text.size(session.tool_bytes)}/{session.tool_calls}", PLAIN)]
    return [*pieces, (text.plural(session.dispatches, "agent"), PLAIN)] if session.dispatches else pieces


def cold_cache(status: Event, config: Config) -> Pieces:
    cache = status.child("prompt_cache")
    cold = cache.raw.get("warm") is False or 0 < cache.count("expires_at") <= time.time()
    rewritten = cache.count("recache_tokens_if_cold")
    if not cold or rewritten < config.number("statusline.cold_tokens"):
        return []
    return [(f"cache cold: next prompt rewrites {text.tokens(rewritten)}", YELLOW)]


def cost(status: Event, _config: Config) -> Pieces:
    dollars = status.child("cost").number("total_cost_usd")
    return [] if dollars is None else [(f"${dollars:.2f}", PLAIN)]


# In the order shown, each with its rank: on a narrow terminal the highest goes first.
SEGMENTS: dict[Callable[[Event, Config], Pieces], int] = {model: 4, context: 0, output: 2, cost: 3, cold_cache: 1}
FOR_A_USERS_LINE = (context, output)
