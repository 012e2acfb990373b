"""A plan's limits: the shares that the host reports, and a log of them over time. The statusline imports this."""

import os
import time

from zenify.core import fastjson, files, folders
from zenify.core.fields import Fields

FIVE_HOUR, WEEK, SPEND = "five_hour", "seven_day", "spend_limit"
WINDOW_SECONDS = {FIVE_HOUR: 5 * 3600, WEEK: 7 * 86_400, SPEND: 0}  # a gateway sets its spend limit's own period
MOST_PERCENT = 1000  # the last requests overshoot a limit, and a cap can be lowered; but more is some other number
PACE_KNOWN_PERCENT = 10  # less of a limit than this says nothing about the pace
LAST_RESET_TIME = 2**32  # seconds since the epoch; a later one is not a time
RECENT_BYTES = 32_000  # of the log; several windows' worth


class Share:
    """How much of a limit was used at one moment. Times are seconds since the epoch, and an unknown reset is 0."""

    def __init__(self, kind: str, percent: float, resets: int, seen: float) -> None:
        self.kind, self.percent, self.seen = kind, percent, seen
        self.reached = seen if percent >= 100 else 0
        self.resets = resets if resets < LAST_RESET_TIME else 0
        length = WINDOW_SECONDS.get(WEEK if kind.startswith(WEEK) else kind)  # some models have a week of their own
        self.began = self.resets - length if self.resets and length else 0

    def runs_out(self, now: float) -> float:
        """When the window's pace so far would use it up. It is 0 if the reset comes first, or the pace is unknown."""
        if not (self.began and PACE_KNOWN_PERCENT <= self.percent < 100):
            return 0
        moment = self.began + (now - self.began) * 100 / self.percent
        return moment if now < moment < self.resets else 0


def shares(limits: Fields, now: float) -> list[Share]:
    """Those in the statusline's `rate_limits`. A limit whose reset has come says nothing any more."""
    found = []
    for kind in WINDOW_SECONDS:
        percent, resets = limits.child(kind).number("used_percentage"), limits.child(kind).count("resets_at")
        if percent is not None and percent <= MOST_PERCENT and not 0 < resets <= now:
            found.append(Share(kind, percent, resets, now))
    return found


def from_mod(limits: list[Fields]) -> Fields:
    """A mod's `rateLimits`, in the statusline's form."""
    from zenify.host.transcript.events import seconds

    given = ((limit.text("kind"), limit.number("percentUsed"), seconds(limit.text("resetsAt"))) for limit in limits)
    return Fields({kind: {"used_percentage": percent, "resets_at": resets} for kind, percent, resets in given})


def keep(limits: Fields) -> None:
    """Log these shares, unless they are there already: an idle session goes on reporting its last ones."""
    now, path = int(time.time()), _log()
    dated = [share for share in shares(limits, now) if share.resets]
    whole = {share.kind: {"used_percentage": int(share.percent), "resets_at": share.resets} for share in dated}
    if not whole:
        return
    files.make_private_folder(os.path.dirname(path))
    if os.path.exists(path):
        with files.open_regular(path) as file:
            file.seek(max(os.path.getsize(path) - RECENT_BYTES, 0))
            if fastjson.dumps(whole)[1:] in file.read():  # this also finds a week whose five hours have since ended
                return
    files.append(path, b"\n" + fastjson.dumps({"time": now, **whole}))


def kept() -> list[Share]:
    lines = map(Fields.parse, (files.read_if_present(_log()) or b"").splitlines())
    return [share for line in lines for share in shares(line, line.count("time"))]


def _log() -> str:
    """Each of the host's configuration folders has an account of its own, and so a log."""
    folder = os.path.abspath(folders.of_host())
    return folders.state("plan", "".join([letter if letter.isalnum() else "-" for letter in folder[-60:]]) + ".jsonl")
