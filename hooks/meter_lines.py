"""What the meter says. The agent gets facts and a choice: it treats orders in a system voice as an injection."""

import math

from zenify.core import notes_wording, policy, text, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.core.tallies import Session
from zenify.host import tools, transcript
from zenify.host.events import HookEvent

CHOICE = (
    "The user asked to be offered a fresh start at this point. Please finish the current step and bring a ledger up to "
    f"date: {notes_wording.LEDGER}. Name it as `Ledger: PATH`, then put one question to the user: /clear, or carry on? "
    "If the work is nearly done, or you were told not to stop, carry on and ask in your last message."
)


def large_result(event: HookEvent, size: int) -> str:
    if event.tool == "Read":
        advice = "take a smaller slice"
    elif event.tool in tools.AGENT_TOOLS:
        advice = "have such a report sent to a file"
    else:
        advice = "send such output to a file, and read only what you need"
    cost = f"{text.size(size)} (~{text.tokens(tokens.of_text(size, event.model))} tokens)"
    return f"znf meter: that result was {cost} and stays in context. Next time, {advice}."


def question(event: HookEvent, session: Session, config: Config) -> tuple[str, str]:
    """The line for the agent and the line for the user."""
    now, budget = session.context_tokens, policy.context_budget(event.window_tokens, config, session.context_tokens)
    facts = f"tool output is {text.size(session.tool_bytes)}"
    if now:
        size = f"~{text.tokens(now)} tokens, estimated" if session.context_estimated else f"{text.tokens(now)} tokens"
        facts = f"context is {size}{f' (budget {text.tokens(budget)})' if budget else ''}, {facts}"
    return f"znf meter: {facts}. {CHOICE}", f"znf meter: {facts}. {_arithmetic(event, session, config)}"


def _arithmetic(event: HookEvent, session: Session, config: Config) -> str:
    fresh = transcript.fixed_tokens(session.transcript)
    if not fresh:
        return "Claude will offer a /clear."
    model, for_an_hour = transcript.latest_billing(session.transcript)
    requests = _payback_requests(session.context_tokens, fresh, event.model or model, for_an_hour, config)
    line = f"A fresh start is {text.tokens(fresh)}"
    if requests is None:
        return f"{line}. Claude will offer a /clear."
    payback, warm_up = text.plural(requests, "request"), text.tokens(policy.WARM_UP_TOKENS)
    return f"{line}; /clear pays for itself after about {payback}, allowing {warm_up} to catch up."


def _payback_requests(now: int, fresh: int, model: str, for_an_hour: bool, config: Config) -> int | None:
    """A clear writes a new prefix to the cache once, and every later request then reads less."""
    prices = Prices(config)
    restarted = fresh + policy.WARM_UP_TOKENS
    before, after = prices.rates(model, now), prices.rates(model, restarted)
    if before is None or after is None:
        return None
    saved = now * before.cache_read - restarted * after.cache_read
    write = after.write_1h if for_an_hour else after.write_5m
    return math.ceil(restarted * write / saved) if saved > 0 else None
