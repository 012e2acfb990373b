"""The hooks. Each is a module whose `handle(event, config)` yields at most one reply for the host.

A reply is sent as it is yielded, so a hook can answer first and keep its records afterwards. It is an object,
sent as JSON, or a string, sent as it is: PreCompact takes only plain text.
"""

import sys

from zenify.core import config, fastjson
from zenify.core.hook_table import HOOKS
from zenify.host import events


def run_hook(name: str) -> None:
    if name not in HOOKS:
        print(f"zenify: there is no hook {name!r}; the hooks are {', '.join(HOOKS)}", file=sys.stderr)
        return
    event = events.HookEvent(fastjson.loads(events.receive()))
    if event.name in HOOKS[name].events:
        hook = __import__(f"{__name__}.{name.replace('-', '_')}", fromlist=["handle"])  # importlib is a slow import
        for reply in hook.handle(event, config.load(event.workspace, cached=True)):
            events.send(reply.encode(errors="replace") if isinstance(reply, str) else fastjson.dumps(reply))
