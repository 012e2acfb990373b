"""The work that a report covers: each request once, within the chosen days and project, with its prices."""

import math
import os
from functools import cache
from pathlib import PureWindowsPath
from typing import NamedTuple

from zenify.core.prices import LONG_PROMPT_TOKENS, Prices, Rates
from zenify.history.model import Request, Thread, Transcript

UNPRICED = Rates(0, 0, 0, 0, 0)
PER_MILLION = 1e-6


class Selection(NamedTuple):
    since: float = -math.inf  # seconds since the epoch
    until: float = math.inf
    project: str = ""


class Work(NamedTuple):
    """A thread, of which a report counts the requests that have rates. The others are copies, or out of range."""

    session: str
    project: str
    thread: Thread
    rates: list[Rates | None]  # beside `thread.requests`

    def counted(self) -> list[tuple[Request, Rates]]:
        return [(request, rates) for request, rates in zip(self.thread.requests, self.rates, strict=True) if rates]


class History(NamedTuple):
    works: list[Work]
    transcripts: int  # before selection
    damaged_lines: int


def select(transcripts: list[Transcript], selection: Selection, prices: Prices) -> History:
    @cache
    def rates(model: str, long_prompt: bool, fast: bool) -> Rates:
        return prices.rates(model, LONG_PROMPT_TOKENS + long_prompt, fast) or UNPRICED

    threads = sorted(((one, thread) for one in transcripts for thread in one.threads), key=_claim)
    originals = _originals([thread for _, thread in threads])
    projects: dict[str, str] = {}
    since, until, wanted = selection
    works = []
    for transcript, thread in threads:
        # A subagent belongs to its session's project, wherever it ran.
        project = projects.get(transcript.session) if thread.subagent else None
        project = projects[transcript.session] = project or transcript.project
        if wanted and not _is_project(project, wanted):
            continue
        priced = [
            rates(request.model, request.context > LONG_PROMPT_TOKENS, request.fast)
            if originals[request.id] is request and since <= request.time < until
            else None
            for request in thread.requests
        ]
        if any(priced):
            works.append(Work(transcript.session, project, thread, priced))
    return History(works, len(transcripts), sum(one.damaged_lines for one in transcripts))


def _claim(found: tuple[Transcript, Thread]) -> tuple[bool, bool, float, float]:
    """Forks, resumed sessions and relays copy requests. The thread that sorts first is taken to have made them."""
    transcript, thread = found
    return thread.subagent, thread.relayed, transcript.opened, thread.requests[-1].time


def _originals(threads: list[Thread]) -> dict[str, Request]:
    """The first copy of each request, given the counts of the copy with the highest output."""
    originals: dict[str, Request] = {}
    for thread in threads:
        for request in thread.requests:
            first = originals.setdefault(request.id, request)
            if request.output > first.output:
                for count in ("input", "write_5m", "write_1h", "cache_read", "output", "context"):
                    setattr(first, count, getattr(request, count))
    return originals


def project_name(folder: str) -> str:
    return PureWindowsPath(folder).name or folder  # it reads both kinds of slash


def _is_project(folder: str, wanted: str) -> bool:
    """By name, or by a path at or above it."""
    above = (os.path.join(path, "") for path in (wanted, os.path.abspath(wanted), os.path.realpath(wanted)))
    return project_name(folder) == wanted or os.path.join(folder, "").startswith(tuple(above))


def prompt_usd(request: Request, rates: Rates) -> float:
    written = request.write_5m * rates.write_5m + request.write_1h * rates.write_1h
    return (request.input * rates.input + written + request.cache_read * rates.cache_read) * PER_MILLION
