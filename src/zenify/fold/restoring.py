"""What the host restores after a real summary, a fold gets by running the host's own compaction over a few short rows.

A row's handle brings what the host attached to it. The host drops a result that has no call before it, so such a row
costs next to nothing, yet still tells the host which tools were loaded and what it need not announce again.
"""

from zenify.core import files, tokens
from zenify.core.fields import Fields
from zenify.fold.agent import LiveAgent
from zenify.fold.protocol import Fold
from zenify.host import limits, tools
from zenify.host.transcript import live
from zenify.host.transcript.events import Attachment, Call, Compaction, HostText, Prompt, Reply
from zenify.host.transcript.live import Row
from zenify.record.work import Work

INSTRUCTIONS = (
    "znf fold: a record of this conversation has been made already, and will be used in place of your summary. "
    "Write no analysis and no summary. Your whole reply is: <summary>Folded.</summary>"
)
STAND_IN = "(Left out.)"
# The host restores these at once only if it is given the row that they came with, which has the whole prefix on it.
RESTATED = ("environment", "model", "language", "output_style_instructions")
FOLDERS_RULES = "nested_memory"
MOST_PICTURE_ROWS = 3
OPENS_WITH_THINKING_UNTIL = (4, 5)
RELINKS_SINCE = (2, 1, 358)  # before that, a kept result whose call the host was not given undoes the fold on a resume


def around(record: str, work: Work, rows: list[Row], kept: list[Row], agent: LiveAgent) -> Fold:
    gives_all = agent.asked.trigger != "auto" or agent.version < RELINKS_SINCE
    calls = [event for event in work.own_events() if type(event) is Call]
    names = dict.fromkeys([call.tool for call in calls])
    uses = [live.ToolUse(f"toolu_earlier{number}", tool, Fields(None)) for number, tool in enumerate(names)]
    results = [live.Outcome(use.call_id, STAND_IN, False, Fields(None)) for use in uses]
    # A summary's own row lists the tools that were loaded before it.
    loads = {call.call_id for call in calls if call.tool == tools.LOADER_TOOL}
    is_listed = live.is_summary(rows[0]) and loads - {use.call_id for row in rows for use in row.uses}
    restore = [
        rows[0].as_it_was() if is_listed else live.message("user", STAND_IN),
        live.message("assistant", STAND_IN, uses),  # the host tells the agent which tools it has used
        live.message("user", "" if uses else STAND_IN, outcomes=results),
        *(row.as_it_was() for row in rows if row not in kept and any(got.call_id in loads for got in row.outcomes)),
        live.message("assistant", STAND_IN),
        *(row.as_it_was() for row in kept if gives_all or row.role == "user" or row is kept[-1]),
    ]
    keep, restated = [row.as_it_was() for row in kept], "\n\n".join(_restated(work))
    return {"record": record, "restated": restated, "instructions": INSTRUCTIONS, "restore": restore, "keep": keep}


def to_keep(work: Work, rows: list[Row], agent: LiveAgent) -> list[Row]:
    """The calls that loaded tools, the running request's images, and the last round.

    Between turns a record can take the summary's place only if the rows after it are the host's own choice.
    """
    last = _last_round(work, rows, agent.model)
    if agent.asked.trigger != "auto":
        return last
    earlier = [row for row in rows if row not in last]
    results = {row.outcomes[0].call_id: row for row in earlier if len(row.outcomes) == 1}
    loaders = [row for row in earlier if [use.tool for use in row.uses] == [tools.LOADER_TOOL]]
    loading = [row for call in loaders if (got := results.get(call.uses[0].call_id)) for row in (call, got)]
    keeps_loaders = agent.version >= RELINKS_SINCE and not _needs_thinking(agent.model)
    return [*(loading if keeps_loaders else []), *(_pictures(work, earlier) if agent.asked.in_turn else []), *last]


def _needs_thinking(model: str) -> bool:
    """On these models, a turn in progress that does not open with its thinking is served with thinking off."""
    return () < tokens.version_of(model) <= OPENS_WITH_THINKING_UNTIL


def _last_round(work: Work, rows: list[Row], model: str) -> list[Row]:
    """The agent's last response and what followed it.

    A row with no text and no call holds thinking, which newer models bind to the old conversation, or an advisor's
    advice. Only the transcript says which. At the very end, such a row carries whatever opens the next turn.
    """
    last = rows[live.start_of_last_round(rows) :]
    blank = {row.handle for row in last[:-1] if row.role != "user" and not (row.text.strip() or row.uses)}
    written = {event.id: event for event in work.events if type(event) is Reply and event.id in blank}
    keeps_thinking = _needs_thinking(model) and last[-1].role == "user"
    kept = {handle for handle, reply in written.items() if (keeps_thinking if reply.thinking_chars else not reply.text)}
    return [row for row in last if row.handle not in blank or (row.handle in kept and len(written) == len(blank))]


def _pictures(work: Work, earlier: list[Row]) -> list[Row]:
    """The rows of the running request that hold images, which only a handle can keep."""
    said = [event.text for event in work.running_events() if type(event) is Prompt]
    shown = {live.without_media(words) for words in said if live.without_media(words) != words}
    found = [row for row in earlier if row.role == "user" and not row.outcomes and row.text.strip() in shown]
    return found[-MOST_PICTURE_ROWS:]


def _restated(work: Work) -> list[str]:
    """In the host's own words. The first of a kind after a compaction is whole, and later ones add to it."""
    found: dict[str, list[str]] = {}
    stale: set[str] = set()
    for event in work.own_events():
        if type(event) is Compaction:
            stale = set(found)
        elif type(event) is Attachment and event.kind in (*RESTATED, FOLDERS_RULES) and event.text:
            key = event.data.text("path") if event.kind == FOLDERS_RULES else event.kind
            found[key] = [*([] if key in stale else found.get(key, [])), event.text]
            stale.discard(key)
    return list(dict.fromkeys([words for texts in found.values() for words in texts]))


def texts(work: Work) -> list[str]:
    """What is sent again beside the prefix, for an estimate of its size: skills, folders' rules and the plan."""
    own = [event for event in work.own_events() if isinstance(event, HostText)]
    skills = {event.text.partition("\n")[0]: event.text for event in own if event.kind == "skill"}
    bodies = "".join([skill[: limits.RESTORED_SKILL_CHARS] for skill in skills.values()])
    plan = (files.read_if_present(work.plan_file()) or b"").decode(errors="replace") if work.plan_file() else ""
    return [bodies[: limits.RESTORED_SKILLS_CHARS], *{event.text for event in own if event.kind == FOLDERS_RULES}, plan]
