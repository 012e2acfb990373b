"""Exact totals: tokens by kind and dollars, in any grouping."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, timedelta
from functools import cache
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import astuple

from zenify.core import prices
from zenify.core.prices import Rates
from zenify.history.model import MAIN_AGENT, Request
from zenify.history.selection import PER_MILLION, UNPRICED, CountedWork

KINDS = ("input", "cache_write", "cache_read", "output")
QUARTER_HOUR_SECONDS = 900  # every time zone's midnight falls on one


class Totals(Struct, gc=False):
    requests: int = 0
    input: int = 0
    cache_write: int = 0
    cache_read: int = 0
    output: int = 0
    usd: float = 0
    unpriced_requests: int = 0
    web_searches: int = 0  # their fees are in `usd`

    @property
    def tokens(self) -> int:
        return self.input + self.cache_write + self.cache_read + self.output


class Cell(NamedTuple):
    """Requests that are alike in every way that a report groups by."""

    day: str
    project: str
    model: str
    session: str
    subagent: bool
    totals: Totals
    usd_by_kind: tuple[float, ...]  # one for each of KINDS
    uncached_usd: float
    block: str  # the local time at which its five-hour block began
    unrecorded_agents: int = 0  # a thread's count, which only its first cell holds

    @property
    def week(self) -> str:
        """The date of the week's Monday."""
        day = date.fromisoformat(self.day)
        return (day - timedelta(days=day.weekday())).isoformat()

    @property
    def month(self) -> str:
        return self.day[: len("2026-01")]


def block_name(began: float) -> str:
    return f"{datetime.fromtimestamp(began):%Y-%m-%d %H:%M}"


def cells(works: Iterable[CountedWork], block_starts: Sequence[float] = ()) -> list[Cell]:
    @cache
    def span(quarter: float, block: int) -> tuple[float, float, tuple[str, str]]:
        """The start and end of the time that a quarter of an hour and a block share, and its day and block."""
        began = max([quarter, *block_starts[block - 1 : block]])  # a real window begins at any minute
        ends = min([quarter + QUARTER_HOUR_SECONDS, *block_starts[block : block + 1]])
        name = block_name(block_starts[block - 1]) if block else ""
        return began, ends, (date.fromtimestamp(began).isoformat(), name)

    canonical, found = cache(prices.canonical), list[Cell]()
    for work in works:
        alike: dict[tuple[tuple[str, str], str, Rates], list[Request]] = defaultdict(list)
        price, model, began, ends = None, "", 0.0, 0.0  # what the latest requests have in common
        for request, rates in zip(work.thread.requests, work.rates, strict=True):
            if not rates:
                continue
            if rates is not price or request.model != model or not began <= request.time < ends:
                price, model, quarter = rates, request.model, request.time // QUARTER_HOUR_SECONDS
                began, ends, period = span(quarter * QUARTER_HOUR_SECONDS, bisect(block_starts, request.time))
                run = alike[period, canonical(model), rates]
            run.append(request)
        own = [_cell(work, *key, requests) for key, requests in alike.items()]
        found += [own[0]._replace(unrecorded_agents=work.unrecorded_agents), *own[1:]] if own else ()
    return found


def _cell(work: CountedWork, period: tuple[str, str], model: str, rates: Rates, requests: list[Request]) -> Cell:
    plain = write_5m = write_1h = read = output = searches = 0
    for request in requests:
        plain += request.input
        write_5m += request.write_5m
        write_1h += request.write_1h
        read += request.cache_read
        output += request.output
        searches += request.web_searches
    counts = plain, write_5m, write_1h, read, output
    usd = [count * rate * PER_MILLION for count, rate in zip(counts, rates, strict=True)]
    unpriced, fees = len(requests) if rates is UNPRICED else 0, searches * prices.WEB_SEARCH_USD
    totals = Totals(len(requests), plain, write_5m + write_1h, read, output, sum(usd) + fees, unpriced, searches)
    uncached = (totals.tokens - output) * rates.input * PER_MILLION + usd[4] + fees
    by_kind = usd[0], usd[1] + usd[2], usd[3], usd[4]
    (day, block), subagent = period, work.thread.subagent and work.thread.serves != MAIN_AGENT
    return Cell(day, work.project, model, work.session, subagent, totals, by_kind, uncached, block)


def total(found: Iterable[Cell]) -> Totals:
    return Totals(*map(sum, zip(*[astuple(cell.totals) for cell in found], strict=True)))


def unpriced_models(found: list[Cell]) -> list[str]:
    return sorted({cell.model for cell in found if cell.totals.unpriced_requests})


def split(found: list[Cell], key: Callable[[Cell], str]) -> dict[str, list[Cell]]:
    return {name: list(members) for name, members in groupby(sorted(found, key=key), key)}


def grouped(found: list[Cell], key: Callable[[Cell], str]) -> dict[str, Totals]:
    """The totals of each group, the dearest first."""
    totals = {name: total(members) for name, members in split(found, key).items()}
    return dict(sorted(totals.items(), key=lambda item: (item[1].usd, item[1].tokens), reverse=True))
