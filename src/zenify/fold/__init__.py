"""The fold: a conversation replaced by a record of the work, in the place of the host's summary.

The host's own compaction still runs, over a few short rows, so that it restores skills, instructions and listings in
its own words. The mod then puts the record where the summary of those rows would be.
"""

from zenify.core import text, tokens
from zenify.core.config import Config
from zenify.core.tallies import HOLD
from zenify.fold import budget, objections, restoring
from zenify.host.events import HookEvent, HookReply
from zenify.host.session_finder import FoundSession
from zenify.host.transcript import events, live
from zenify.host.transcript.live import Row
from zenify.record import chain, digest
from zenify.record.digest.notes import Notes
from zenify.record.work import Work

READ_SECONDS = 0.4
BRIEF_CHARS = 100_000  # a subagent's brief stays whole beyond the record's budget, up to here
LEFT_TO_SUMMARY = "znf fold: left to Claude Code's summary, since {}"
NOTES_FAILED = "the request for the agent's notes failed"
LEFT_ALONE = "znf fold: the cache had expired, so this prompt rewrites {}. It was not folded, since {}"
REASONS = {"cold": ", since the cache had expired and this prompt would have rewritten all of it"}


def read(found: FoundSession, rows: list[Row]) -> Work:
    """The transcript and the live conversation together, since the file can lag, have gaps, or miss a rewind."""
    so_far = chain.read(found, READ_SECONDS)
    return Work(so_far._replace(events=live.merged(rows, live.without_rewound(rows, so_far.events))))


def record(work: Work, config: Config, occasion: digest.Occasion) -> str:
    brief = 0 if work.is_main else min(sum([len(prompt.text) for prompt in work.requests]), BRIEF_CHARS)
    return digest.build(work, config.number("fold.digest_chars") + brief, occasion)


def answer(found: FoundSession, asked: HookEvent, config: Config) -> HookReply:
    """With a `record` the mod folds. With `skip` it leaves the conversation alone, and otherwise to the host."""
    why, given = asked.text("why"), asked.child("notes")
    if asked.text("instructions").strip() or (why != "asked" and budget.choice_of(found, asked) == HOLD):
        return {}
    rows, notes = live.rows(asked.items("messages")), Notes(given.text("text").strip(), given.count("at") / 1000)
    work = read(found, rows)
    if reason := _objection(work, rows, notes, asked, config):
        if why == "cold":  # a summary would pay for the very rewrite that the fold was to avoid
            return {"skip": reason, "line": LEFT_ALONE.format(text.tokens(asked.count("tokens")), reason)}
        return {"line": LEFT_TO_SUMMARY.format(reason)}
    kept = restoring.last_round(rows)
    pictures = restoring.pictures(work, rows[: rows.index(kept[0])]) if asked.text("trigger") == "auto" else []
    words = record(work, config, digest.FOLD._replace(left_out=_events_of(kept, work), notes=notes))
    restored = restoring.restored_tokens(work, asked.model)
    kept_tokens = tokens.of_words(words + "".join([row.all_text for row in (*pictures, *kept)]), asked.model)
    after = budget.prefix_tokens(found, asked) + restored + kept_tokens
    before = asked.count("tokens")
    sizes = f"{text.tokens(before)} → {text.tokens(after)}" if after < before else f"to {text.tokens(after)}"
    return {
        "record": words,
        "instructions": restoring.INSTRUCTIONS,
        "restore": [*restoring.short_conversation(work, rows, kept, pictures)],
        "keep": [row.handle for row in (*pictures, *kept)],
        "restored": restored,
        "mark": {"folding": True, "sizes": sizes},
        "line": _line(work, asked, sizes, lacks_notes=config.flag("fold.notes") and not notes.text),
    }


def _objection(work: Work, rows: list[Row], notes: Notes, asked: HookEvent, config: Config) -> str:
    if (reason := objections.to_any_fold(work, rows)) or notes.text:
        return reason
    why, is_resumed = asked.text("why"), not asked.model  # notes repeat a request, and none has been made yet
    if not config.flag("fold.notes") or why == "cold" or (why == "asked" and is_resumed):
        return "" if why == "asked" else objections.without_notes(work)
    if "notes" not in budget.capabilities(asked):
        return "this version of it cannot ask for notes"
    return "a resumed session has no notes before its first reply" if is_resumed else NOTES_FAILED


def _events_of(kept: list[Row], work: Work) -> frozenset[events.Event]:
    """Those that follow the record as they are."""
    calls, texts = {use.call_id for row in kept for use in row.uses}, {row.text.strip() for row in kept}
    latest: list[events.Reply | events.Prompt]
    latest = [*work.said[-1:], *(event for event in work.unanswered() if type(event) is events.Prompt)]
    return frozenset(
        [
            *(call for call in work.calls if call.call_id in calls),
            *(said for said in latest if said.text.strip() in texts),
        ]
    )


def _line(work: Work, asked: HookEvent, sizes: str, lacks_notes: bool) -> str:
    """The mod fills in the time."""
    whose, missing = "" if work.is_main else "a subagent, ", ", without notes" if lacks_notes else ""
    return f"znf fold: {whose}{sizes} in {{seconds}}s{missing}{REASONS.get(asked.text('why'), '')}"
