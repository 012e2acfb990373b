"""What a fold keeps with real tool blocks: the last round, and the calls that loaded tools.

The agent's rows are rebuilt, which drops their thinking. A result's row keeps its handle where it can: its images, and
whatever the host has attached to it and the model has yet to see, come with that.
"""

from typing import NamedTuple

from zenify.core import policy
from zenify.core.host import tools
from zenify.core.host.transcript import live
from zenify.core.host.transcript.live import Outcome, Row, ToolUse
from zenify.handoff import quoting, references

KEPT_IMAGES = 3
LEAST_RESULT_CHARS = 200
KEPT_LOADERS = 20
LEFT_OUT = "A last {} call was made, and is left out for its size; its result is [{}]."
MEDIA_LEFT_OUT = "(The image or PDF was left out to save context. Make the call again to see it.)"


class Kept(NamedTuple):
    messages: list[dict[str, object]]
    chars: int
    has_latest_message: bool
    has_prompt: bool
    loaded: list[str]  # tools that stay loaded
    notices: list[str]


def keep(rows: list[Row], mid_turn: bool, attached: str) -> Kept:
    """`attached` is the host's text after the last results, which is lost with the handle of the last row."""
    start = live.start_of_last_round(rows)
    answered = {outcome.call_id for row in rows[start:] for outcome in row.outcomes}
    made = [use for row in rows[start:] for use in row.uses if use.call_id in answered]
    uses = _fitting(made)
    words = "\n\n".join([row.text for row in rows[start:] if row.role == "assistant" and row.text])
    words = words if len(words) <= policy.KEPT_ROUND_CHARS // 2 and (uses or not made) else ""
    room = policy.KEPT_ROUND_CHARS - len(words) - sum([use.chars for use in uses])
    messages, loaded = _loaders(rows[:start])
    if uses or words:
        messages.append(live.message("assistant", words, uses))
    results, lost_handle = _results([row for row in rows[start:] if row.outcomes], uses, room)
    messages += results
    prompts = [row for row in rows[start:] if row.role == "user" and not row.outcomes and mid_turn]
    if lost_handle and attached and not prompts:
        messages.append(live.message("user", attached))
    messages += [row.as_it_was() for row in prompts]
    notices = [LEFT_OUT.format(use.tool, references.of_result(use.call_id)) for use in made if use not in uses]
    loaded += [name for row in rows[start:] for outcome in row.outcomes for name in outcome.loaded]
    chars = sum([row.chars for row in rows[start:]])
    return Kept(messages, min(chars, policy.KEPT_ROUND_CHARS), bool(words), bool(prompts), loaded, notices)


def _fitting(uses: list[ToolUse]) -> list[ToolUse]:
    """A shortened input would be an example for the model to imitate, so a call is kept whole or not at all."""
    room, kept = policy.KEPT_ROUND_CHARS // 2, []
    for use in uses:
        if use.chars + LEAST_RESULT_CHARS <= room:
            room -= use.chars + LEAST_RESULT_CHARS
            kept.append(use)
    return kept


def _results(rows: list[Row], uses: list[ToolUse], room: int) -> tuple[list[dict[str, object]], bool]:
    calls = {use.call_id: use for use in uses}
    sizes = [len(outcome.text) for row in rows for outcome in row.outcomes if outcome.call_id in calls]
    cap = quoting.fair_cap(sizes, room, max(room, 0))
    messages, images, lost_handle = [], 0, False
    for row in rows:
        outcomes = []
        for outcome in (got for got in row.outcomes if got.call_id in calls):
            images += outcome.images
            is_pdf = calls[outcome.call_id].input.text("file_path").lower().endswith(".pdf") and not outcome.failed
            outcomes.append(
                _cut(outcome, max(cap, LEAST_RESULT_CHARS), is_pdf or (outcome.images and images > KEPT_IMAGES))
            )
        lost_handle = outcomes != row.outcomes
        if outcomes == row.outcomes:
            messages.append(row.as_it_was())
        elif outcomes:
            messages.append(live.message("user", "", outcomes=outcomes))
    return messages, lost_handle


def _cut(outcome: Outcome, characters: int, without_media: object) -> Outcome:
    if len(outcome.text) <= characters and not without_media:
        return outcome
    words = quoting.excerpt(outcome.text, characters, references.of_result(outcome.call_id)) if outcome.text else ""
    return outcome._replace(text=f"{words}\n{MEDIA_LEFT_OUT}".strip() if outcome.images or without_media else words)


def _loaders(rows: list[Row]) -> tuple[list[dict[str, object]], list[str]]:
    """The host offers a deferred tool only while the conversation holds the result that loaded it."""
    calls = {use.call_id: use for row in rows for use in row.uses if use.tool == tools.LOADER_TOOL}
    messages: list[dict[str, object]] = []
    loaded: list[str] = []
    for row in reversed(rows):
        if len(row.outcomes) != 1 or len(messages) >= KEPT_LOADERS * 2:
            continue
        (outcome,) = row.outcomes
        if (use := calls.get(outcome.call_id)) and not outcome.failed:
            names = outcome.loaded or [use.input.text("query")]  # a subagent's rows do not say what was found
            if not set(names) <= set(loaded):
                messages[:0] = [live.message("assistant", "", [use]), row.as_it_was()]
                loaded += names
    return messages, loaded
