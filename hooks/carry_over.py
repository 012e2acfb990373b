"""What a starting session is told: a record of the work before a `/clear`, or a warning that the cache is cold."""

from collections.abc import Iterator

from zenify.core import text
from zenify.core.config import Config
from zenify.core.store import QUESTION_FILE, SUGGESTED_FILE, Store
from zenify.host import events, session_finder
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import tail
from zenify.host.transcript.events import Compaction, Prompt, Reply
from zenify.record import chain, choice, compose, notes
from zenify.record.work import Work

READ_SECONDS = 0.4  # so that the whole hook stays under a second, however large the transcripts are
LOOK_SECONDS = 0.2
FREE_CLEAR = f"znf session: nothing was carried over. {chain.RESUME_SKILL} brings the last session back."


def after_clear(event: HookEvent, store: Store, cleared: Store, config: Config) -> Iterator[HookReply]:
    before, found = cleared.session(), session_finder.of_id(cleared.id)
    last = FoundSession(cleared.id, found.transcript or cleared.transcript, found.workspace or cleared.workspace)
    unused = choice.is_unused(last) and not cleared.clear_suggested
    work = Work(chain.read(last, READ_SECONDS)) if _has_reason(cleared, last) else None
    if work:
        work.folder = event.text("cwd") or work.folder  # the new session may start in a worktree
        yield event.tell(record(work, config.number("session.note_chars"), compose.AFTER_CLEAR), _carried(work))
    elif not unused or before.previous:
        yield events.tell_user(FREE_CLEAR)
    with store as session:
        session.previous = before.previous if unused else cleared.id
        if work:
            session.handed_from, session.earlier_ledger = work.id, work.ledger


def _has_reason(cleared: Store, found: FoundSession) -> bool:
    """Whether the user was given a reason to clear and carry on, or ran the hand-off skill, and that still stands.

    A restart ends any reason. The statusline repeats its own for as long as it holds, so a later reply ends that too.
    The skill's sandbox can store nothing, so only the transcript says that it was run.
    """
    asked_at, suggested_at = map(cleared.written_at, (QUESTION_FILE, SUGGESTED_FILE))
    reason_at = max(asked_at, suggested_at)
    for event in reversed(tail.read(found.transcript, LOOK_SECONDS, whole_bytes=tail.LINE_BYTES).events):
        if type(event) is Prompt and chain.skill_of(event) == chain.HANDOFF_SKILL:
            return True
        if type(event) is Reply and event.time > suggested_at:
            reason_at = asked_at
        elif type(event) is Compaction:
            return reason_at > event.time
    return reason_at > 0


def record(work: Work, budget: int, occasion: compose.Occasion) -> str:
    """The record, shortened until it fits the host's limit on a hook's text.

    The host counts in UTF-16 units, and replaces a longer text with a short preview.
    """
    words = compose.build(work, budget := min(budget, events.MAX_CONTEXT_UNITS), occasion)
    while (units := len(words.encode("utf-16-le")) // 2) > events.MAX_CONTEXT_UNITS:
        words = compose.build(work, budget := budget * events.MAX_CONTEXT_UNITS // units - 1, occasion)
    return words


def _carried(work: Work) -> str:
    carried = [
        work.ledger and f"the ledger {work.relative(work.ledger)}",
        notes.latest(work).text and "Claude's notes",
        work.requests and text.plural(len(work.requests), "request"),
        work.changed and text.plural(len(work.changed), "changed file"),
    ]
    parts = ", ".join(map(str, filter(None, carried))) or "a short record"
    missing = "" if work.ledger else " (no ledger was written)"
    return text.printable(f"znf session: carried over {parts}{missing}. /clear again to drop that.")


def cold_resume(event: HookEvent, store: Store, config: Config) -> Iterator[HookReply]:
    tokens = event.count("context_tokens")
    is_dear = tokens >= config.number("statusline.cold_tokens")
    with store as session:
        is_first = session.mark_seen(f"cold-{event.client}")
    if is_first and event.child("znf").flag("folds_cold"):
        yield events.tell_user(
            f"znf session: the cache is cold, so your next prompt folds these {text.tokens(tokens)} first. "
            "/znf hold keeps them."
        )
    elif is_first and is_dear:
        store.suggest_clear()
        dollars = event.number("estimated_cache_write_usd")
        cost = f"{text.tokens(tokens)}{f' (about ${dollars:.2f})' if dollars else ''}"
        yield events.tell_user(f"znf session: cache cold: next prompt rewrites {cost}. /clear carries the work over.")
