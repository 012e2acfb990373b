"""The statusline: `zenify observe statusline [--segment | --wrap COMMAND]`."""

import os
import sys

from zenify.core import config
from zenify.core.fields import Fields
from zenify.core.store import Store
from zenify.host import events, plan_limits
from zenify.statusline import segments

SEPARATOR = " · "


def run_statusline(arguments: list[str]) -> None:
    payload = events.receive()
    status = events.HookEvent(Fields.parse(payload).raw)
    if "usage" in status.raw:
        from zenify.statusline import from_mod

        status = from_mod.as_status(status)
    try:
        plan_limits.keep(status.child("rate_limits"))  # for `zenify why`
    except OSError as error:
        segments.log("shares", error)
    columns = os.environ.get("COLUMNS", "")
    width = (int(columns) if columns.isdecimal() else 0) or sys.maxsize
    pairs = zip(arguments, [*arguments[1:], ""], strict=False)
    if own_command := next((flag.partition("=")[2] or word for flag, word in pairs if flag.startswith("--wrap")), ""):
        from zenify.statusline import wrapping

        own_line = wrapping.run(own_command, payload)
        lead = own_line and own_line + SEPARATOR.encode()
        room = max(width - wrapping.width(lead), len("ctx 100%"))
        events.send(lead + render(status, only_ours=True, width=room).encode())
    else:
        events.send(render(status, only_ours="--segment" in arguments, width=width).encode())


def render(status: events.HookEvent, only_ours: bool, width: int) -> str:
    settings = config.load(status.workspace, cached=True)
    shown = {}
    for segment in segments.FOR_A_USERS_LINE if only_ours else segments.SEGMENTS:
        try:
            if pieces := segment(status, settings):
                shown[segment] = pieces
        except Exception as error:  # a failing segment vanishes, and the line still prints
            segments.log(segment.__name__, error)
    while len(shown) > 1 and _columns(list(shown.values())) > width:
        least = max(shown, key=segments.SEGMENTS.__getitem__)
        shown[least] = segments.shorter(least, shown[least], status, settings)
        if not shown[least]:
            del shown[least]
    if segments.cold_cache in shown or segments.RED in [colour for _, colour in shown.get(segments.context, [])]:
        try:
            Store(status.session_id).suggest_clear()  # each is a reason to /clear, which then carries the record
        except OSError as error:
            segments.log("suggestion", error)
    kept = list(shown.values())
    if _columns(kept) > width:
        kept = [segments.alone(kept[0], width)]
    return _join(kept, colour=not os.environ.get("NO_COLOR"))


def _columns(shown: list[segments.Pieces]) -> int:
    line = _join(shown, colour=False)
    if line.replace(SEPARATOR, "").isascii():
        return len(line)
    from zenify.statusline import cells

    return cells.count(line)


def _join(shown: list[segments.Pieces], colour: bool) -> str:
    def paint(words: str, code: str) -> str:
        return f"\x1b[{code}m{words}\x1b[0m" if colour and code else words

    return SEPARATOR.join([" ".join([paint(*piece) for piece in pieces]) for pieces in shown])
