"""All of a thread's context, by name."""

from functools import cache
from itertools import pairwise

from zenify.history.model import ContextPart, Thread
from zenify.host.transcript import calls

FIXED = "fixed"  # the first request, less what the transcript names of it
SYSTEM_PROMPT, TOOLS = "fixed: system prompt", "fixed: tools"
THINKING, REPLIES, PROMPTS, PASTED = "thinking", "replies", "prompts", "pasted images"
SKILLS, HOOKS, OWN = "skills", "other hooks", "zenify"
SUMMARY, KEPT_ROUND, RESTORED = "summary", "round kept by a restart", "restored by a fold"
FOLD_REQUESTS, RENEWALS = "requests for folds", "renewals of the cache"
UNEXPLAINED = "unexplained"

HOST_TEXTS = {  # by `HostText.kind`
    "skill_listing": "fixed: skill listing",
    "agent_listing_delta": "fixed: agent listing",
    "deferred_tools_delta": "fixed: deferred tools",
    "mcp_instructions_delta": "fixed: MCP instructions",
    "instructions": "fixed: instruction files",
    "skill": SKILLS,
    "invoked_skills": SKILLS,
    "summary": SUMMARY,
    "mod": HOOKS,
    "teammate": "teammates",
    "notification": "host: notifications",
    "other": "host: other",
}


def of_host_text(kind: str) -> str:
    return HOST_TEXTS.get(kind) or (HOOKS if kind.startswith("hook_") else f"host: {kind}")


@cache
def of_inputs(tool: str) -> str:
    return f"inputs: {calls.family(tool) if tool.startswith('mcp__') else tool}"


def of_results(tool: str) -> str:
    return SKILLS if tool == "Skill" else f"results: {calls.family(tool)}"


def stretches(thread: Thread) -> list[tuple[int, int]]:
    """The places of the requests between restarts, as ranges."""
    restarts = [place for place, request in enumerate(thread.requests) if request.after_compaction and place]
    return list(pairwise([0, *restarts, len(thread.requests)]))


def unitemised(thread: Thread) -> list[ContextPart]:
    """The parts of a thread of which only the requests are known: the fixed part, and nothing else."""
    requests, ranges = thread.requests, stretches(thread)
    sizes = [min(request.context for request in (requests[0], *requests[start:end])) for start, end in ranges]
    return [ContextPart(FIXED, [start for start, _ in ranges], sizes)]
