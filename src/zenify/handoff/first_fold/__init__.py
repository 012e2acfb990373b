"""The fold for a mod that release 0.2 installed. That mod takes no notes, and cannot have the host restore anything."""

from pathlib import Path

from zenify.core import policy, text, tokens
from zenify.core.config import Config
from zenify.core.host import transcript
from zenify.core.host.events import HookEvent, HookReply
from zenify.core.host.settings.setup import Setup
from zenify.core.host.transcript import events, live
from zenify.core.session_finder import FoundSession
from zenify.handoff import digest, fold
from zenify.handoff.first_fold import last_round, restored
from zenify.handoff.fold import objections
from zenify.wiring import blockers, mod


def acts_on_cold_cache(workspace: str, context_tokens: int, config: Config) -> bool:
    """Under some policies the mod loads, but is kept from compacting: its `/compact` would buy a summary."""
    if not (policy.folds_when_cold(context_tokens, config) and mod.is_first_version()):
        return False
    return not any(blockers.of_mod(Setup(Path(workspace)), mod.NAME))


def answer(found: FoundSession, asked: HookEvent, config: Config) -> HookReply:
    if asked.text("instructions").strip():
        return {}
    rows, mid_turn = live.rows(asked.items("messages")), asked.text("trigger") == "auto"
    work = fold.read(found, rows)
    reason = objections.to_any_fold(work, rows) or objections.without_notes(work)
    if mid_turn and rows[-1].role == "assistant":  # what opens the turn, such as a hook's feedback, is on its handle
        reason = reason or "this mod cannot keep what opened the turn"
    if reason:
        return {"line": fold.LEFT_TO_SUMMARY.format(reason)}
    kept = last_round.keep(rows, mid_turn, live.attached_text(asked.items("unanswered"), rows))
    following: list[events.Event] = [*work.said[-1:]] if kept.has_latest_message else []
    if kept.has_prompt and work.is_main:  # it follows as it is, and can still be rewound
        following += [event for event in work.unanswered() if type(event) is events.Prompt and event.kind == "typed"][
            -1:
        ]
    said = [fold.record(work, config, digest.FOLD._replace(left_out=frozenset(following)))]
    listings = restored.listings(work) if mid_turn else []  # between turns, the next prompt brings them
    state = restored.state(work, kept.loaded, asked.count("started") / 1000, mid_turn)
    if again := [*listings, *state, *kept.notices]:
        said.append("\n\n".join([restored.OPENING, *again]))
    messages = [*(live.message("user", words) for words in said), *kept.messages]
    after = transcript.fixed_tokens(found.transcript) + tokens.of_words("".join([said[0], *state]))
    after += tokens.of_text(kept.chars)
    sizes = [event.counts.context for event in work.events if type(event) is events.Reply and event.counts]
    before = (work.is_main and asked.count("tokens")) or (sizes[-1] if sizes else 0)
    change = f"{text.tokens(before)} → {text.tokens(after)}" if before and after < before else "done"
    line = f"znf fold: {'' if work.is_main else 'a subagent, '}{change}"
    return {"messages": list(messages), "line": line, "restored": "\n".join(listings)}
