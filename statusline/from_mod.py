"""The plugin's mod draws the statusline for a user who has none. It has the same figures in another form."""

from zenify.host import plan_limits
from zenify.host.events import HookEvent
from zenify.host.limits import COMPACT_MARGIN_TOKENS


def as_status(sent: HookEvent) -> HookEvent:
    host, usage = sent.child("host"), sent.child("usage")
    context, cache = usage.child("context"), usage.child("promptCache")
    used, window = context.number("tokens"), context.count("window")
    compacts_within = host.count("ceiling") + COMPACT_MARGIN_TOKENS if host.count("ceiling") else window
    status = {
        "model": {"id": host.text("model"), "display_name": host.text("label") or host.text("model")},
        "context_window": {
            "context_window_size": window,
            "used_percentage": round(used * 100 / compacts_within) if used and compacts_within else None,
            "current_usage": {"input_tokens": used},
        },
        "cost": {"total_cost_usd": usage.child("cost").number("usd")},
        "prompt_cache": {
            "expires_at": cache.count("expiresAt") // 1000,
            "recache_tokens_if_cold": cache.count("recacheTokens"),
        },
        "rate_limits": plan_limits.from_mod(usage.children("rateLimits")).raw,
    }
    return HookEvent(sent.raw | status)
