"""What the host puts back after its own summary, and leaves out after a mod's: skills, the plan, tasks and listings."""

import re

from zenify.core import files
from zenify.core.host import tools
from zenify.core.host.transcript import authorship
from zenify.core.host.transcript.events import Attachment, Compaction, HostText
from zenify.handoff import quoting, references
from zenify.handoff.work import Work

OPENING = "znf restored: what was in force before the fold."
SKILL_CHARS = 20_000  # the host restores 5,000 tokens of each skill, and 25,000 of all
SKILLS_CHARS = 60_000
PLAN_CHARS = 20_000
COMMAND_CHARS = 200
LISTINGS = (
    "environment",
    "model",
    "deferred_tools_delta",
    "agent_listing_delta",
    "mcp_instructions_delta",
    "skill_listing",
)
PLAN_MODE, PLAN_MODE_EXIT = "plan_mode", "plan_mode_exit"

_OWN_SKILL = re.compile(rf"{authorship.SKILL_OPENING} [^\n]*[/\\]znf-[a-z]+\n")


def state(work: Work, loaded: list[str], host_started: float, mid_turn: bool) -> list[str]:
    return [*_skills(work, mid_turn), *_plan(work), *_running(work, host_started), *_unloaded(work, loaded)]


def listings(work: Work) -> list[str]:
    """The host sends these again only after the next round. The mod drops its copies of those that are here."""
    texts: dict[str, list[str]] = {}
    stale: set[str] = set()
    for event in work.own_events():
        if type(event) is Compaction:
            stale = set(texts)
        elif type(event) is Attachment and event.kind == PLAN_MODE_EXIT:
            texts.pop(PLAN_MODE, None)
        elif type(event) is Attachment and event.kind in (*LISTINGS, PLAN_MODE):
            if words := event.text:  # the first after a compaction is whole, and the later ones add to it
                texts[event.kind] = [*([] if event.kind in stale else texts.get(event.kind, [])), words]
            stale.discard(event.kind)
    texts[PLAN_MODE] = sorted(texts.get(PLAN_MODE, []), key=len)[-1:]  # the others are short reminders of it
    return list(dict.fromkeys([words for kind in texts.values() for words in kind]))


def _skills(work: Work, mid_turn: bool) -> list[str]:
    """One that the kept round has only just invoked comes with that."""
    pending = set(work.unanswered() if mid_turn else ())
    invoked: dict[str, tuple[str, str]] = {}
    for event in work.own_events():
        if isinstance(event, HostText) and event.kind in ("skill", "invoked_skills") and event not in pending:
            for words in event.skills if isinstance(event, Attachment) else [event.text]:
                name = words.partition("\n")[0]
                earlier = invoked.pop(name, None)
                invoked[name] = earlier if earlier and isinstance(event, Attachment) else (words, references.of(event))
    newest_first = [skill for skill in reversed(invoked.values()) if not _OWN_SKILL.match(skill[0])]
    kept = quoting.fitting([quoting.excerpt(words, SKILL_CHARS, ref) for words, ref in newest_first], SKILLS_CHARS)
    title = "These skills were invoked earlier, and their guidelines still hold. Do not run their set-up again."
    return [title, *reversed(kept)] if kept else []


def _plan(work: Work) -> list[str]:
    path = work.plan_file()
    plan = (files.read_if_present(path) or b"").decode(errors="replace").strip() if path else ""
    return [f"The plan as it now stands, in {path}:\n{quoting.excerpt(plan, PLAN_CHARS, '')}"] if plan else []


def _running(work: Work, host_started: float) -> list[str]:
    """Background tasks that this process started, and whose end it has not announced."""
    notices = [
        event.text for event in work.events if type(event) is HostText and event.kind in ("notification", "report")
    ]
    ended = {authorship.tagged(words, "task-id") for words in notices if "<status>" in words}
    ended |= {
        call.input.text("task_id") or call.input.text("shell_id") for call in work.calls if call.tool == "TaskStop"
    }
    found = []
    for call in work.calls:
        result = work.results.get(call.call_id)
        if result and call.tool in tools.BACKGROUND_TOOLS and not 0 < call.time < host_started:
            task, output = result.background_task, result.record.text("backgroundOutputPath")
            if task and task not in ended:
                what = quoting.one_line(call.input.text("command") or call.input.text("description"), COMMAND_CHARS)
                where = f" Its output is in {quoting.one_line(output, 500)}" if output else ""
                found.append(
                    f"Background task {task} ({call.tool}: {what}) is still running; do not start it again.{where}"
                )
    return found


def _unloaded(work: Work, loaded: list[str]) -> list[str]:
    """Those whose loading a summary has since taken out of the conversation."""
    searches = (work.results.get(call.call_id) for call in work.calls if call.tool == tools.LOADER_TOOL)
    names = sorted({name for result in searches if result for name in result.loaded} - set(loaded))
    listed = quoting.one_line(",".join(names), 1_000)
    return [f"These tools were loaded earlier; load them again with {tools.LOADER_TOOL}: {listed}"] if names else []
