"""How much of each thread's fixed prefix a tool, a skill or a server took, and the thread without them."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct, structs

from zenify.core import tokens
from zenify.history.model import Request, Thread
from zenify.history.selection import CountedWork
from zenify.host import prefix, tools
from zenify.host.instructions import extensions, skill_listing

CHARS_PER_TOKEN_RANGE = (2, 5)  # outside it, the first request held more than was recorded, as after a resume
RECALL_CHARS = 600  # the tool that auto adds, and the lines with which the host announces it

TOOL, SKILL, SERVER = "tool", "skill", "mcp_server"
NOUNS = {TOOL: "built-in tool", SKILL: "skill", SERVER: "MCP server"}

Key = tuple[str, str]  # a kind and a name; a server's name is the start of its tools' names


class Unused(Struct):
    kind: str
    name: str
    sessions: int  # how many sessions loaded it
    chars: int  # its size in the latest of those
    server: str = ""  # its name in the host's settings, where a transcript gave that
    is_cut: bool = False  # a skill that stays, with the first sentence of its description


def main_sessions(works: list[CountedWork]) -> list[CountedWork]:
    """One main thread for each session, the latest last."""
    main = sorted((work for work in works if not work.thread.subagent), key=lambda work: work.thread.requests[0].time)
    return list({work.session: work for work in main}.values())


def recorded(thread: Thread) -> dict[Key, int]:
    """The characters that each tool, skill and server took in a thread's prefix.

    A deferred built-in tool takes only its name, and is left out.
    """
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
    """The characters that turning off or cutting `unused` would have saved.

    If the listing of skills was at its cap, the skills that stay get their descriptions back, and this is the least
    saving.
    """
    sizes, keys = recorded(thread), {(thing.kind, thing.name) for thing in unused if not thing.is_cut}
    tails = sum(thread.skill_tails.get(thing.name, 0) for thing in unused if thing.is_cut)
    skills = sum(sizes.get(key, 0) for key in keys if key[0] == SKILL)
    bare = sum(prefix.is_bare(*listed) and (SKILL, listed[0]) not in keys for listed in thread.listed_skills.items())
    others = sum(sizes.get(key, 0) for key in keys if key[0] != SKILL)
    if thread.mcp_instructions and all((SERVER, server_key(server)) in keys for server in thread.mcp_instructions):
        others += prefix.MCP_HEADING_CHARS
    return others + tails + max(skills - bare * skill_listing.MAX_DESCRIPTION_CHARS, 0)


def as_tokens(chars: int, thread: Thread) -> int:
    """Convert characters to tokens, at the ratio of the thread's own first request if the host recorded all of it."""
    first, (least, most) = thread.requests[0], CHARS_PER_TOKEN_RANGE
    if first.context and least <= (ratio := thread.prefix_chars / first.context) <= most:
        return round(chars / ratio)
    return tokens.of_text(chars, first.model)


def without(work: CountedWork, unused: Sequence[Unused]) -> CountedWork:
    return _shortened(work, saved_chars(work.thread, unused), {thing.name for thing in unused if thing.kind == TOOL})


def lightened(work: CountedWork, deferred: Sequence[str]) -> CountedWork:
    """A thread with these tools behind ToolSearch, and with the recall tool. Only recorded sizes count.

    A tool that it calls is taken to be in view from the start, which stands for the request that loads it.
    """
    loaded = work.thread.loaded_tools
    if tools.LOADER_TOOL not in loaded:  # the host defers nothing without it
        return work
    hidden = (loaded.keys() & deferred) - {result.tool for result in work.thread.results}
    recall_chars = RECALL_CHARS if loaded.keys().isdisjoint(tools.RECALL_TOOLS) else 0
    return _shortened(work, sum([loaded[name] - len(f"{name}\n") for name in hidden]) - recall_chars, hidden)


def _shortened(work: CountedWork, chars: int, gone: set[str]) -> CountedWork:
    thread, by_tokens = work.thread, as_tokens(chars, work.thread)
    if by_tokens <= 0:
        return work
    requests = [_shorter(request, by_tokens) for request in thread.requests]
    left = {name: size for name, size in thread.loaded_tools.items() if name not in gone}
    shorter = structs.replace(thread, requests=requests, loaded_tools=left, prefix_chars=thread.prefix_chars - chars)
    return work._replace(thread=shorter)


def _shorter(request: Request, by_tokens: int) -> Request:
    """A request with a shorter prefix.

    The prefix comes first in a prompt, so its tokens are taken first from those that were read from the cache.
    """
    counts = {"context": max(request.context - by_tokens, 0)}
    for kind in ("cache_read", "write_1h", "write_5m", "input"):
        taken = min(getattr(request, kind), by_tokens)
        counts[kind], by_tokens = getattr(request, kind) - taken, by_tokens - taken
        if not by_tokens:
            break
    return structs.replace(request, **counts)
