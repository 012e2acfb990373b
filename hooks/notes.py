"""What a starting session is told: a note of the work before a `/clear`, or a warning that the cache is cold."""

from collections.abc import Iterator

from zenify.core import text
from zenify.core.config import Config
from zenify.core.store import Store
from zenify.host import events, session_finder
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import tail
from zenify.record import chain, choice, digest
from zenify.record.work import Work

READ_SECONDS = 0.4  # so that the whole hook stays under a second, however large the transcripts are
LOOK_SECONDS = 0.2
FREE_CLEAR = f"znf session: nothing was carried over. {chain.RESUME_SKILL} brings the last session back."


def after_clear(event: HookEvent, store: Store, cleared: Store, config: Config) -> Iterator[HookReply]:
    before, last = cleared.session(), _located(cleared)
    unused = choice.is_unused(last) and not cleared.clear_suggested
    if unused:  # the cleared session never used its own note, so that note is passed on
        source = session_finder.of_id(before.handed_from) if before.handed_from else None
    else:
        source = last if cleared.clear_suggested or _is_armed(last) else None
    work = Work(chain.read(source, READ_SECONDS)) if source else None
    if work:
        work.folder = event.text("cwd") or work.folder  # the new session may start in a worktree
        budget = config.number("session.note_chars")
        yield event.tell(note(work, budget, digest.AFTER_CLEAR), _carried(work))
    elif not unused or before.previous:
        yield events.tell_user(FREE_CLEAR)
    with store as session:
        session.previous = before.previous if unused else cleared.id
        if work:
            session.handed_from, session.earlier_ledger = work.id, work.ledger


def _located(store: Store) -> FoundSession:
    found = session_finder.of_id(store.id)
    return FoundSession(store.id, found.transcript or store.transcript, found.workspace or store.workspace)


def _is_armed(found: FoundSession) -> bool:
    """Whether the user ran the hand-off skill. The skill's sandbox can store nothing, so only the transcript says."""
    prompts = tail.read(found.transcript, LOOK_SECONDS, whole_bytes=0).prompts
    return any(chain.skill_of(prompt) == chain.HANDOFF_SKILL for prompt in prompts)


def note(work: Work, budget: int, occasion: digest.Occasion) -> str:
    """The digest, shortened until it fits the host's limit on a hook's text.

    The host counts in UTF-16 units, and replaces a longer text with a short preview.
    """
    words = digest.build(work, budget := min(budget, events.MAX_CONTEXT_UNITS), occasion)
    while (units := len(words.encode("utf-16-le")) // 2) > events.MAX_CONTEXT_UNITS:
        words = digest.build(work, budget := budget * events.MAX_CONTEXT_UNITS // units - 1, occasion)
    return words


def _carried(work: Work) -> str:
    carried = [
        work.ledger and f"the ledger {work.relative(work.ledger)}",
        work.requests and text.plural(len(work.requests), "request"),
        work.changed and text.plural(len(work.changed), "changed file"),
    ]
    parts = ", ".join(map(str, filter(None, carried))) or "a short note"
    return text.printable(f"znf session: carried over {parts}{'' if work.ledger else ' (no ledger was written)'}.")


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
