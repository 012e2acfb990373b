"""An agent's budget: whose choice it is, and where `policy.restart_point` then puts it."""

from pathlib import Path
from typing import NamedTuple

from zenify.core import auto_state, policy, text, tokens
from zenify.core.config import Config
from zenify.core.host import limits, transcript
from zenify.core.host.events import HookEvent
from zenify.core.host.settings.setup import Setup
from zenify.core.host.transcript import recent, tail
from zenify.core.prices import Prices
from zenify.core.session_finder import FoundSession
from zenify.wiring import auto, auto_status, mod

HOLD, BY_COST = auto_state.HOLD, "auto"  # a session's choice is one of these, a number of tokens, or empty
SMALL_WINDOW_TOKENS = 200_000  # a subagent's model may have no more


class Budget(NamedTuple):
    point: policy.RestartPoint
    chosen: int  # what was asked for
    source: str  # who asked
    ceiling: int  # where the host compacts by itself; 0 if that is unknown
    prefix: int
    model: str

    @property
    def reason(self) -> str:
        if self.point.why == "window":
            return "that is where Claude Code's window ends"
        if self.point.why == "chosen":
            return f"set by {self.source}"
        start = (
            f"a session that starts at {text.tokens(self.prefix)}" if self.prefix else "a session, once it has begun"
        )
        if self.point.why == "raised":
            return f"raised from {text.tokens(self.chosen)}, which leaves too little room for {start}"
        return f"the cheapest for {start}, at the prices of {self.model or 'the default model'}"


def choice_of(found: FoundSession, asked: HookEvent) -> str:
    """What `/znf` chose for this session. The mod remembers it too, in case the store cannot be written."""
    try:
        return asked.text("choice") or found.store.session().budget_choice
    except OSError:
        return ""


def capabilities(asked: HookEvent) -> list[str]:
    return mod.capabilities(recent.parse_version(asked.child("host").text("version")))


def prefix_tokens(found: FoundSession, asked: HookEvent) -> int:
    """What every context of this agent starts with: its first request, less any long first prompt of the user's."""
    first = transcript.fixed_tokens(found.transcript) or asked.count("first")
    pasted = 0 if asked.agent_id else tokens.of_words(tail.first_prompt(found.transcript), asked.model)
    return first - pasted if pasted < first else first


def of(found: FoundSession, asked: HookEvent, config: Config, setup: Setup) -> Budget:
    host, model = asked.child("host"), asked.model or asked.child("host").text("model")
    ceiling = host.count("ceiling")
    if asked.agent_id and model != host.text("model").partition("[")[0]:
        ceiling = min(ceiling, SMALL_WINDOW_TOKENS - limits.COMPACT_MARGIN_TOKENS)
    chosen, source = _chosen(choice_of(found, asked), config, setup, model, ceiling)
    prefix = prefix_tokens(found, asked)
    point = policy.restart_point(
        config,
        Prices(config).ratios(model),
        prefix,
        chosen=chosen,
        for_an_hour=asked.flag("hour"),
        restored_tokens=asked.count("restored"),
        ceiling_tokens=ceiling,
        context_tokens=asked.count("tokens") if asked.agent_id else 0,
    )
    return Budget(point, chosen, source, ceiling, prefix, model)


def _chosen(choice: str, config: Config, setup: Setup, model: str, ceiling: int) -> tuple[int, str]:
    """The narrowest choice counts: the session's, the configuration's, a window of the user's, and then auto's."""
    if choice and choice != HOLD:
        return text.token_count(choice) or policy.BY_COST, "/znf budget"
    if config.number("fold.budget"):
        return config.number("fold.budget"), f"fold.budget in {Path(config.sources['fold.budget']).name}"
    if auto_status.overrides_auto(trigger := auto_status.trigger_in(setup, model), setup):
        return trigger.tokens or ceiling, f"your {trigger.key}"
    return auto.budget_or_usual(None), "zenify auto on --budget"


def cold_warning(context_tokens: int, dollars: float | None = None) -> str:
    cost = f" (about ${dollars:.2f})" if dollars else ""
    size = text.tokens(context_tokens)
    return f"znf session: cache cold: next prompt rewrites {size}{cost}. /clear carries the work over."
