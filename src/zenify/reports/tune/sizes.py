"""How much of each thread's fixed prefix a tool, a skill or a server took, and the thread without them."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct, structs

from zenify.core import tokens
from zenify.core.host import prefix
from zenify.core.host.instructions import extensions, skill_listing
from zenify.history.model import Request, Thread
from zenify.history.selection import CountedWork

CHARS_PER_TOKEN_RANGE = (2, 5)  # outside it, the first request held more than was recorded, as after a resume

TOOL, SKILL, SERVER = "tool", "skill", "mcp_server"
NOUNS = {TOOL: "built-in tool", SKILL: "skill", SERVER: "MCP server"}

Key = tuple[str, str]  # a kind and a name; a server's name is the start of its tools' names


class Unused(Struct):
    kind: str
    name: str
    sessions: int  # that loaded it
    chars: int  # in the latest of them
    server: str = ""  # its name in the host's settings, where a transcript gave that


def recorded(thread: Thread) -> dict[Key, int]:
    """Characters. A built-in tool that is deferred takes only its name, and is left alone."""
    sizes: dict[Key, int] = defaultdict(int)
    for name, chars in thread.loaded_tools.items():
        sizes[SERVER if name.startswith(prefix.MCP) else TOOL, prefix.server_of(name)] += chars
    for name, chars in thread.deferred_tools.items():
        if name.startswith(prefix.MCP):
            sizes[SERVER, prefix.server_of(name)] += chars
    for server, chars in thread.mcp_instructions.items():
        sizes[SERVER, server_key(server)] += chars
    return sizes | {(SKILL, name): chars for name, chars in thread.listed_skills.items()}


def server_key(server: str) -> str:
    return prefix.server_of(extensions.tool_prefix(server))


def saved_chars(thread: Thread, unused: Sequence[Unused]) -> int:
    """In a listing that was at its cap, skills that stay get their descriptions back: this is then the least saved."""
    sizes, keys = recorded(thread), {(thing.kind, thing.name) for thing in unused}
    skills = sum(sizes.get(key, 0) for key in keys if key[0] == SKILL)
    bare = sum(prefix.is_bare(*listed) and (SKILL, listed[0]) not in keys for listed in thread.listed_skills.items())
    others = sum(sizes.get(key, 0) for key in keys if key[0] != SKILL)
    if thread.mcp_instructions and all((SERVER, server_key(server)) in keys for server in thread.mcp_instructions):
        others += prefix.MCP_HEADING_CHARS
    return others + max(skills - bare * skill_listing.MAX_DESCRIPTION_CHARS, 0)


def as_tokens(chars: int, thread: Thread) -> int:
    """At the ratio of this thread's own first request, where the host recorded all of it."""
    first, (least, most) = thread.requests[0], CHARS_PER_TOKEN_RANGE
    if first.context and least <= (ratio := thread.prefix_chars / first.context) <= most:
        return round(chars / ratio)
    return tokens.of_text(chars, first.model)


def without(work: CountedWork, unused: Sequence[Unused]) -> CountedWork:
    by_tokens = as_tokens(saved_chars(work.thread, unused), work.thread)
    if not by_tokens:
        return work
    requests = [_shorter(request, by_tokens) for request in work.thread.requests]
    return work._replace(thread=structs.replace(work.thread, requests=requests))


def _shorter(request: Request, by_tokens: int) -> Request:
    """The prefix comes first in a prompt, so it is the part that was read from the cache, if any was."""
    counts = {"context": max(request.context - by_tokens, 0)}
    for kind in ("cache_read", "write_1h", "write_5m", "input"):
        taken = min(getattr(request, kind), by_tokens)
        counts[kind], by_tokens = getattr(request, kind) - taken, by_tokens - taken
    return structs.replace(request, **counts)
