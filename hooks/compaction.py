"""The hooks around the host's own compaction. Neither of them can block it.

Before it, the summariser is told what to keep. After it, the agent gets a record of what summaries tend to lose.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from zenify.core import error_log, policy
from zenify.core.config import Config
from zenify.core.store import Store
from zenify.core.tallies import Session, Tally
from zenify.hooks import carry_over
from zenify.host import paths, session_finder, transcript
from zenify.host.events import HookEvent, HookReply
from zenify.host.transcript import recent
from zenify.record import chain, compose
from zenify.record.work import Work

INSTRUCTIONS = (
    "znf session: in the summary, keep each decision and its reason, what was tried or ruled out and why, "
    "and the exact next step. {}"
)
WORDS_FOLLOW = "The user's requests are carried over separately, word for word."
WORDS_NEEDED = "Keep also what the user asked for, and each of their rules that still holds."
NAMES_THE_AGENT_SINCE = (2, 1, 339)  # 2.1.287 does not say whose compaction it is; those between are not measured
ACTIVE_SECONDS = 600  # a summary takes a minute or two; an agent silent for longer was interrupted


def before(event: HookEvent, store: Store, config: Config) -> Iterator[str]:
    if event.child("znf").raw:  # the mod is folding, and no summary will be written
        return
    with _compacting(event, store) as (_, tally):
        is_first = tally.mark_seen(f"before-{_size(event)}")
    if is_first and config.flag("session.enabled"):
        follow = not _may_be_a_subagents(event, store) and _keeps_all_words(event, config)
        yield INSTRUCTIONS.format(WORDS_FOLLOW if follow else WORDS_NEEDED)


def _keeps_all_words(event: HookEvent, config: Config) -> bool:
    work, budget = _work(event, config)
    return bool(work.running_events()) and compose.keeps_all_words(work, budget, compose.AFTER_SUMMARY)


def after(event: HookEvent, store: Store, config: Config) -> Iterator[HookReply]:
    """Handle the SessionStart that follows a compaction.

    The token counts earlier in the transcript are now stale, and the meter must know that even when this hook is
    disabled.
    """
    mod = event.child("znf")
    with _compacting(event, store) as (session, tally):
        is_first = tally.mark_seen(f"after-{mod.text('id') or _size(event)}")
        if not event.agent_id:
            session.context_tokens, session.scanned_bytes = 0, transcript.size(session.transcript)
            session.context_estimated = False
            if is_first and mod.flag("folding"):
                session.folds += 1
                session.last_fold = f"{mod.text('sizes')}, at {time.strftime('%H:%M on %d %b')}"
        tally.whole_pdfs = {}
    if is_first and not mod.raw and config.flag("session.enabled") and not _may_be_a_subagents(event, store):
        work, budget = _work(event, config)
        if work.requests or work.calls or work.ledger:
            yield event.tell(carry_over.record(work, budget, compose.AFTER_SUMMARY))


def _may_be_a_subagents(event: HookEvent, store: Store) -> bool:
    """An older host does not say whose compaction it is, and a subagent must not be given the user's requests."""
    if event.agent_id:
        return False
    running = [agent.id for agent in store.agents() if agent.dispatched and not agent.returned]
    written = [path for agent_id in running for path in paths.subagent_transcripts(event.transcript, agent_id)]
    is_active = any(time.time() - path.stat().st_mtime < ACTIVE_SECONDS for path in written)
    return is_active and () < recent.version_in(event.transcript) < NAMES_THE_AGENT_SINCE


def _work(event: HookEvent, config: Config) -> tuple[Work, int]:
    """The work so far, and the budget of the record that follows its summary."""
    budget = min(policy.SUMMARY_RECORD_CHARS, config.number("session.note_chars"))
    return Work(chain.read(session_finder.of_event(event), carry_over.READ_SECONDS)), budget


def _size(event: HookEvent) -> int:
    return transcript.size(session_finder.of_event(event).transcript)


@contextmanager
def _compacting(event: HookEvent, store: Store) -> Iterator[tuple[Session, Tally]]:
    """The session, and the tally of the agent whose compaction this is. Both are saved at the end.

    If the store cannot be written they are blank, and the hook goes on: the record matters more than the counts.
    """
    opened = None
    try:
        with store as session:
            yield (opened := (session, store.open_agent(event.agent_id) if event.agent_id else session))
    except OSError as error:
        error_log.record("hook session", error)
        if not opened:
            yield Session(), Session()
