"""When auto was on, and at which budget. `zenify gain` needs that after the choice has been changed or undone."""

import json
import math
import time
from typing import NamedTuple

from zenify.auto import stored
from zenify.core import files
from zenify.core.fields import Fields

VERSION = 1


class AutoPeriod(NamedTuple):
    since: float
    until: float
    budget: int  # as it was chosen
    window: int  # the budget that was written as the host's window; 0 where the mod chose the moment


def _path() -> str:
    return stored.path().removesuffix(".json") + ".periods.jsonl"


def _present(until: float) -> list[AutoPeriod]:
    held = stored.load()
    return [AutoPeriod(held.count("since"), until, held.count("budget"), held.count("window"))] if held.raw else []


def end_present() -> None:
    """Call this before the choice is replaced. If it then stays, two periods overlap, which does no harm."""
    for period in _present(int(time.time())):
        files.append(_path(), f"{json.dumps({'version': VERSION, **period._asdict()})}\n".encode())


def load() -> list[AutoPeriod]:
    lines = map(Fields.parse, (files.read_if_present(_path()) or b"").splitlines())
    ended = [AutoPeriod(*map(line.count, AutoPeriod._fields)) for line in lines if line.count("version") == VERSION]
    return ended + _present(math.inf)
