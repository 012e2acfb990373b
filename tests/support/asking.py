"""Questions to `zenify hook fold` as the mod puts them, and the rows of a live conversation."""

from zenify.core import config
from zenify.fold import protocol
from zenify.hooks import fold
from zenify.host.events import HookEvent

HOST = {"version": "2.1.358", "host_model": "claude-opus-5-6", "window": 1_000_000, "ceiling": 967_000}


def ask(box, chat, question, **fields):
    """The answer, from the hook's own function. An error is raised, where the hook would log it."""
    about = HOST | {"protocol": protocol.PROTOCOL, "gets_events": True, "ask": question, "session_id": chat.name}
    event = HookEvent(box.event("Fold", transcript_path=str(chat.path), **about | fields))
    return next(fold.handle(event, config.load(event.workspace)), None)


def use(call, tool="Bash", **given):
    return {"tool_use_id": call, "tool": tool, "input": given}


def said(words, handle="prompt"):
    return {"role": "user", "text": words, "toolUses": [], "handle": handle}


def calling(*uses, text="", handle="thinking"):
    return {"role": "assistant", "text": text, "toolUses": list(uses), "handle": handle}


def answering(call, text="ok", **fields):
    results = [{"tool_use_id": call, "text": text, "isError": False, "result": {}} | fields]
    return {"role": "user", "text": "", "toolUses": [], "toolResults": results, "handle": f"h-{call}"}
