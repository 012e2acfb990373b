"""All of a thread's context, by name."""

from collections import Counter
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
HOST_OTHER = "host: other"  # among it, a prompt that was waiting at a restart, and is sent again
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
    "other": HOST_OTHER,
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


def entering(thread: Thread, place: int) -> Counter[str]:
    """The tokens of each part that entered the context with one request, tool results included."""
    sizes = Counter({part.name: part.tokens[part.places.index(place)] for part in thread.parts if place in part.places})
    for result in thread.results:
        if result.entered == place:
            sizes[of_results(result.tool)] += result.tokens
    return sizes


def with_last_round(thread: Thread, place: int) -> int:
    """The context of the request before `place`, with its reply and the results of its calls."""
    last, arrived = thread.requests[place - 1], [result.tokens for result in thread.results if result.entered == place]
    return last.context + last.output + sum(arrived)


def unitemised(thread: Thread) -> list[ContextPart]:
    """The parts of a thread of which only the requests are known: the fixed part, and nothing else."""
    requests, ranges = thread.requests, stretches(thread)
    sizes = [min(request.context for request in (requests[0], *requests[start:end])) for start, end in ranges]
    return [ContextPart(FIXED, [start for start, _ in ranges], sizes)]
