"""What takes a conversation's place: the record, and the rows that follow it."""

from zenify.core import notes_wording, text, tokens
from zenify.fold import objections, restoring
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import Fold, NotesRequest
from zenify.host.transcript import events, live
from zenify.host.transcript.live import Row
from zenify.record import chain, compose, notes
from zenify.record.notes import Notes
from zenify.record.work import Work

READ_SECONDS = 0.4
NOTES_MAX_TOKENS = 6_000  # the model's thinking counts too
MOST_SEEN = 200
# Folds that are only worth it as folds, each with how its line ends. A summary would pay for what they are to avoid.
OPTIONAL = {
    "break": "",
    "cold": ", since the cache had expired and this prompt would have rewritten all of it",
    "switch": ", since the new model would have had to write all of it to its cache",
}


def read(agent: LiveAgent, rows: list[Row], whole_bytes: tuple[int, ...] = (), seconds: float = READ_SECONDS) -> Work:
    """The transcript and the live conversation together, since the file can lag, have gaps, or miss a rewind."""
    so_far = chain.read(agent.found, seconds, whole_bytes)
    return Work(so_far._replace(events=live.merged(rows, live.without_rewound(rows, so_far.events))))


def notes_request(agent: LiveAgent) -> NotesRequest:
    keeps_all_words = compose.keeps_all_words(read(agent, []), agent.config.number("fold.digest_chars"), compose.FOLD)
    prompt = notes.request(keeps_all_words, agent.asked.focus)
    return {"prompt": prompt, "ending": notes_wording.LAST_LINE, "max_tokens": NOTES_MAX_TOKENS}


def answer(agent: LiveAgent) -> Fold:
    asked, rows = agent.asked, live.rows(agent.asked.messages)
    work = read(agent, rows)
    fresh = Notes(asked.notes.strip(), asked.notes_at / 1000)
    fresh = fresh if fresh.text or asked.focus else notes.unused(work)
    if reason := objections.to_any_fold(work, rows) or ("" if fresh.text else _without_notes(agent, work)):
        if asked.why in OPTIONAL:
            return {"skip": reason}
        return {"line": f"znf fold: left to Claude Code's summary, since {reason}"}
    kept = restoring.to_keep(work, rows, agent)
    occasion = compose.FOLD._replace(left_out=events_of(kept, work), notes=fresh)
    record = compose.build(work, agent.config.number("fold.digest_chars"), occasion)
    restored = "".join([record, *restoring.texts(work), *(row.all_text for row in kept)])
    after = agent.prefix_tokens + tokens.of_words(restored, agent.model)
    sizes = f"{f'{text.tokens(agent.tokens)} →' if after < agent.tokens else 'to'} {text.tokens(after)}"
    whose = "" if agent.is_main else "a subagent, "
    return restoring.around(record, work, rows, kept, agent) | {
        "seen": [work.relative(path) for path in work.read[:MOST_SEEN]],
        "mark": {"folding": True, "sizes": sizes},
        "line": f"znf fold: {whose}{sizes} in {{seconds}}s{OPTIONAL.get(asked.why, '')}",
    }


def _without_notes(agent: LiveAgent, work: Work) -> str:
    """Why there is to be no fold, now that there are no notes."""
    if not agent.config.flag("fold.notes"):
        if agent.asked.focus:
            return "fold.notes is off, so only a summary can take your words"
        return "" if agent.asked.why == "asked" else objections.without_notes(work)
    if not agent.takes_notes:
        return "this version of it cannot ask for notes"
    return "the request for notes failed" if agent.asked.notes_at else "there are no notes before the next reply"


def events_of(kept: list[Row], work: Work) -> frozenset[events.Event]:
    """Those that follow the record as they are."""
    calls, texts = {use.call_id for row in kept for use in row.uses}, {row.text.strip() for row in kept}
    latest: list[events.Reply | events.Prompt]
    latest = [*work.said[-1:], *(event for event in work.unanswered() if type(event) is events.Prompt)]
    said = (event for event in latest if live.without_media(event.text.strip()) in texts)
    return frozenset([*(call for call in work.calls if call.call_id in calls), *said])
