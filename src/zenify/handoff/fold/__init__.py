"""The fold: a conversation replaced by its digest and its last round, in the place of the host's summary."""

import os
from pathlib import Path

from zenify.core import policy, text, tokens
from zenify.core.config import Config
from zenify.core.host import tools, transcript
from zenify.core.host.events import Event, Reply
from zenify.core.host.settings.setup import Setup
from zenify.core.host.transcript import events, live
from zenify.core.host.transcript.live import Row
from zenify.core.session_finder import Found
from zenify.handoff import chain, digest
from zenify.handoff.fold import last_round, restored
from zenify.handoff.work import Work
from zenify.wiring import blockers, mod

READ_SECONDS = 0.4
BRIEF_CHARS = 100_000  # a subagent's brief stays whole beyond the digest's budget, up to here


def read(found: Found, rows: list[Row]) -> Work:
    """The file can lag the live conversation by a round, or by a rewind."""
    so_far = chain.read(found, READ_SECONDS)
    written = live.without_rewound(rows, so_far.events)
    return Work(so_far._replace(events=[*written, *live.unwritten(rows, written)]))


def acts_on_cold_cache(workspace: str, context_tokens: int, config: Config) -> bool:
    """Under some policies the mod loads, but is kept from compacting: its `/compact` would buy a summary."""
    if not (policy.folds_when_cold(context_tokens, config) and mod.is_installed()):
        return False
    return not any(blockers.of_mod(Setup(Path(workspace)), mod.NAME))


def objection(work: Work, instructed: bool) -> str:
    """Why the host's summary would lose less; empty if it would not."""
    if not os.path.isfile(work.chain.sessions[0].transcript):
        return "this session keeps no transcript to recall from"
    own = work.own_events()
    restarts = [index for index, event in enumerate(own) if type(event) is events.Compaction]
    since = own[restarts[-1] :] if restarts else own
    replies = [event for event in since if type(event) is events.Reply]
    changed = any(type(one) is events.Call and one.tool in tools.EDIT_TOOLS and not work.failed(one) for one in since)
    requests = len({reply.key for reply in replies}) if any(map(chain.is_fold, since)) else None
    return policy.prefers_summary(instructed, changed, sum([len(reply.text) for reply in replies]), requests)


def answer(found: Found, asked: Event, config: Config) -> Reply:
    rows = live.rows(asked.items("messages"))
    work = read(found, rows)
    instructed = bool(asked.text("instructions").strip())
    if reason := objection(work, instructed):
        return {} if instructed else {"line": f"znf fold: left to Claude Code's summary, since {reason}"}
    mid_turn = asked.text("trigger") == "auto"
    kept = last_round.keep(rows, mid_turn, live.attached_text(asked.items("unanswered"), rows))
    if kept.has_prompt and work.is_main:  # it follows as it is, and can still be rewound
        opening = [one for one in work.unanswered() if type(one) is events.Prompt and one.kind == "typed"][-1:]
        work.requests = [one for one in work.requests if one not in opening]
    brief = 0 if work.is_main else min(sum([len(prompt.text) for prompt in work.requests]), BRIEF_CHARS)
    occasion = digest.FOLD._replace(left_out=frozenset(work.said[-1:] if kept.has_latest_message else ()))
    said = [digest.build(work, config.number("fold.digest_chars") + brief, occasion)]
    listings = restored.listings(work) if mid_turn else []  # between turns, the next prompt brings them
    state = restored.state(work, kept.loaded, asked.count("started") / 1000, mid_turn)
    if again := [*listings, *state, *kept.notices]:
        said.append("\n\n".join([restored.OPENING, *again]))
    messages = [*(live.message("user", words) for words in said), *kept.messages]
    after = transcript.fixed_tokens(found.transcript) + tokens.of_words(said[0]) + tokens.of_text(kept.chars)
    sizes = [one.counts.context for one in work.events if type(one) is events.Reply and one.counts]
    before = (work.is_main and asked.count("tokens")) or (sizes[-1] if sizes else 0)
    change = f"{text.tokens(before)} → {text.tokens(after)}" if before and after < before else "done"
    line = f"znf fold: {'' if work.is_main else 'a subagent, '}{change}"
    return {"messages": list(messages), "line": line, "restored": "\n".join(listings)}
