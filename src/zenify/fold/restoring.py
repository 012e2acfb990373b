"""The few rows that the host's own compaction is given, so that it restores all that it would after a real summary.

A row's handle brings what the host attached to it. The host announces again only the instructions that it finds
there, and keeps a loaded tool only if it finds the result that loaded it. It drops a result that has no call before
it, so such a row costs next to nothing.
"""

from zenify.core import files, tokens
from zenify.core.fields import Fields
from zenify.host import limits, tools
from zenify.host.transcript import live
from zenify.host.transcript.events import Attachment, Call, HostText, Prompt, Reply, Result
from zenify.host.transcript.live import Row
from zenify.record.digest import requests
from zenify.record.work import Work

INSTRUCTIONS = (
    "znf fold: a record of this conversation has been made already, and will be used in place of your summary. "
    "Write no analysis and no summary. Your whole reply is: <summary>Folded.</summary>"
)
STAND_IN = "(Left out.)"
ANNOUNCED = (
    "environment",
    "model",
    "language",
    "output_style_instructions",
    "nested_memory",
    "instructions",
    "plan_mode",
    "auto_mode",
)
LATEST_ROWS = 8  # their attachments may not be in the transcript yet
MOST_PICTURE_ROWS = 3


def last_round(rows: list[Row]) -> list[Row]:
    """The agent's last response and what followed it, without its thinking, which is bound to the old conversation.

    An empty row stays only at the very end, where it carries whatever opens the next turn.
    """
    last = rows[live.start_of_last_round(rows) :]
    return [row for row in last if row.role == "user" or row.text.strip() or row.uses or row is last[-1]]


def pictures(work: Work, earlier: list[Row]) -> list[Row]:
    """The rows of the running request that hold images, which only a handle can keep."""
    running: list[Prompt] = []
    for prompt in reversed(work.requests[-MOST_PICTURE_ROWS * 2 :]):
        running.append(prompt)
        if len(prompt.text) > requests.REMARK_CHARS and prompt.kind in ("typed", "brief"):
            break
    shown = {live.without_media(prompt.text) for prompt in running if live.without_media(prompt.text) != prompt.text}
    found = [row for row in earlier if row.role == "user" and not row.outcomes and row.text.strip() in shown]
    return found[-MOST_PICTURE_ROWS:]


def short_conversation(work: Work, rows: list[Row], last: list[Row], shown: list[Row]) -> list[dict[str, object]]:
    """The host reads from the last summary on, and keeps what follows the last response. So the `last` round ends it.

    The `shown` pictures go inside that round, so that the host does not announce again what is attached to them.
    """
    reply = next((place for place, row in enumerate(last) if row.role == "user"), len(last))
    kept = [*last[:reply], *shown, *last[reply:]]
    handles, opening = _carriers(work), _end_of_opening(rows)
    loaders = {use.call_id for row in rows for use in row.uses if use.tool == tools.LOADER_TOOL}
    carriers = [
        row
        for place, row in enumerate(rows)
        if place and row not in kept and not row.uses and (row.role == "user" or row.text.strip())
        if place < opening
        or row.handle in handles
        or any(outcome.call_id in loaders or place >= len(rows) - LATEST_ROWS for outcome in row.outcomes)
    ]
    first = live.message("user", STAND_IN) if rows[0] in kept else rows[0].as_it_was()
    return [first, *_stand_in(work), *(row.as_it_was() for row in (*carriers, *kept))]


def _stand_in(work: Work) -> list[dict[str, object]]:
    """The earlier work, as one empty call of each tool: the host tells the agent which tools it has used."""
    names = dict.fromkeys([event.tool for event in work.own_events() if type(event) is Call])
    uses = [live.ToolUse(f"toolu_earlier{number}", tool, Fields(None), 0) for number, tool in enumerate(names)]
    results = [live.Outcome(use.call_id, STAND_IN, False, 0, [], Fields(None)) for use in uses]
    return [live.message("assistant", STAND_IN, uses), *([live.message("user", "", outcomes=results)] if uses else [])]


def _end_of_opening(rows: list[Row]) -> int:
    """The rows before this place carry what the session began with, or what its last compaction restored."""
    responses = [
        place for place in range(1, len(rows)) if (rows[place - 1].role, rows[place].role) == ("user", "assistant")
    ]
    return [*responses, len(rows), len(rows)][1 if live.is_summary(rows[0]) else 0]  # a compaction keeps one round


def _carriers(work: Work) -> set[str]:
    """The handles of the rows that the host's instructions are attached to."""
    found, row = set(), ""
    for event in work.events:
        if isinstance(event, Prompt | Result | Reply) and getattr(event, "kind", "") != "queued":
            row = event.id
        elif type(event) is Attachment and event.kind in ANNOUNCED:
            found.add(row)
    return found


def restored_tokens(work: Work, model: str) -> int:
    """An estimate of what the host sends again beside its listings: skills, folders' instructions and the plan."""
    skills: dict[str, str] = {}
    instructions: set[str] = set()
    for event in work.own_events():
        if type(event) is HostText and event.kind == "skill":
            skills[event.text.partition("\n")[0]] = event.text[: limits.RESTORED_SKILL_CHARS]
        elif type(event) is Attachment and event.kind == "nested_memory":
            instructions.add(event.text)
    plan = (files.read_if_present(work.plan_file()) or b"").decode(errors="replace") if work.plan_file() else ""
    return tokens.of_words(
        "".join(skills.values())[: limits.RESTORED_SKILLS_CHARS] + "".join(instructions) + plan, model
    )
