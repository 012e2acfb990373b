"""A live agent's circumstances, from what the mod reports, and the restart that follows from them."""

from pathlib import Path

from zenify.auto import restart, survey
from zenify.auto.budget import OVERRUN_SHARE, Pace
from zenify.auto.restart import Circumstances, Decision
from zenify.core import text, tokens
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.host import limits, transcript
from zenify.host.events import HookEvent
from zenify.host.session_finder import FoundSession
from zenify.host.settings.setup import Setup
from zenify.host.transcript import recent, tail
from zenify.install import blockers, mod

SMALL_WINDOW_TOKENS = 200_000  # a subagent's model may have no more


def reason(given: Circumstances, decided: Decision, model: str) -> str:
    prefix, why = given.pace.prefix_tokens, decided.point.why
    start = f"a session that starts at {text.tokens(prefix)}" if prefix else "a session, once it has begun"
    return {
        "window": "that is where Claude Code's window ends",
        "chosen": f"set by {decided.source}",
        "raised": f"raised from {text.tokens(decided.asked)}, which leaves too little room for {start}",
        "cost": f"the cheapest for {start}, at the prices of {model or 'the default model'}",
    }[why]


def model_of(asked: HookEvent) -> str:
    return asked.model or asked.child("host").text("model")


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


def of(found: FoundSession, asked: HookEvent, config: Config) -> tuple[Circumstances, Decision]:
    host, model, setup = asked.child("host"), model_of(asked), Setup(Path(asked.workspace))
    ceiling = host.count("ceiling")
    if asked.agent_id and model != host.text("model").partition("[")[0]:
        ceiling = min(ceiling, SMALL_WINDOW_TOKENS - limits.COMPACT_MARGIN_TOKENS)
        ceiling *= asked.count("tokens") <= ceiling * OVERRUN_SHARE  # a larger context disproves it
    trigger, is_narrow = survey.trigger_in(setup, model)
    # The host passes its hooks' events only to a mod that it also lets compact.
    problem = None if asked.flag("gets_events") else next(blockers.of_mod(setup, ""), None)
    given = Circumstances(
        survey.chosen(),
        trigger._replace(tokens=ceiling, enabled=host.raw.get("enabled") is not False),
        is_narrow,
        problem.cause if problem else "",
        recent.parse_version(host.text("version")),
        Pace(Prices(config).ratios(model), prefix_tokens(found, asked), asked.flag("hour"), asked.count("restored")),
        choice_of(found, asked),
    )
    return given, restart.decide(given, config)


def cold_warning(context_tokens: int, dollars: float | None = None) -> str:
    cost = f" (about ${dollars:.2f})" if dollars else ""
    size = text.tokens(context_tokens)
    return f"znf session: cache cold: next prompt rewrites {size}{cost}. /clear carries the work over."
