"""The statusline: `zenify observe statusline [--segment | --wrap COMMAND]`."""

import os
import sys

from zenify.core import config
from zenify.core.fields import Fields
from zenify.core.host import events
from zenify.statusline import segments

SEPARATOR = " · "


def run_statusline(arguments: list[str]) -> None:
    payload = events.receive()
    status = events.Event(Fields.parse(payload).raw)
    own_command = arguments[1] if arguments[:1] == ["--wrap"] else ""
    own_line = _run_users_command(own_command, payload) if own_command else b""
    line = render(status, only_ours=bool(own_command) or "--segment" in arguments).encode()
    events.send(SEPARATOR.encode().join(filter(None, (own_line, line))))


def render(status: events.Event, only_ours: bool) -> str:
    settings = config.load(status.workspace, cached=True)
    shown = {}
    for segment in segments.FOR_A_USERS_LINE if only_ours else segments.SEGMENTS:
        try:
            if pieces := segment(status, settings):
                shown[segment] = pieces
        except Exception as error:  # a failing segment vanishes, and the line still prints
            from zenify.core import error_log

            error_log.record(f"statusline {segment.__name__}", error)
    columns = os.environ.get("COLUMNS", "")
    width = (int(columns) if columns.isdecimal() else 0) or sys.maxsize
    while len(shown) > 1 and len(_join(list(shown.values()), colour=False)) > width:
        del shown[max(shown, key=segments.SEGMENTS.__getitem__)]
    kept = list(shown.values())
    if len(_join(kept, colour=False)) > width:
        kept = [[(words[:width], code) for words, code in kept[0][:1]]]
    return _join(kept, colour=not os.environ.get("NO_COLOR"))


def _join(shown: list[segments.Pieces], colour: bool) -> str:
    def paint(words: str, code: str) -> str:
        return f"\x1b[{code}m{words}\x1b[0m" if colour and code else words

    return SEPARATOR.join([" ".join([paint(*piece) for piece in pieces]) for pieces in shown])


def _run_users_command(command: str, payload: bytes) -> bytes:
    import subprocess

    from zenify.core.wiring import SHELL

    return subprocess.run([SHELL, "-c", command], input=payload, stdout=subprocess.PIPE).stdout.rstrip(b"\r\n")
