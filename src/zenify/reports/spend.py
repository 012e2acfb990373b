"""Exact totals: tokens by kind and dollars, in any grouping."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from zenify.core import prices
from zenify.core.prices import Rates
from zenify.history.model import Request
from zenify.history.selection import PER_MILLION, UNPRICED, Work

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
    usd_by_kind: tuple[float, ...]  # beside KINDS
    uncached_usd: float


def cells(works: list[Work]) -> list[Cell]:
    day = cache(lambda quarter: date.fromtimestamp(quarter * QUARTER_HOUR_SECONDS).isoformat())
    canonical = cache(prices.canonical)
    found = []
    for work in works:
        alike: dict[tuple[str, str, Rates], list[Request]] = defaultdict(list)
        for request, rates in work.counted():
            alike[day(request.time // QUARTER_HOUR_SECONDS), request.model, rates].append(request)
        found += [_cell(work, key[0], canonical(key[1]), key[2], requests) for key, requests in alike.items()]
    return found


def _cell(work: Work, day: str, model: str, rates: Rates, requests: list[Request]) -> Cell:
    columns = zip(*[(r.input, r.write_5m, r.write_1h, r.cache_read, r.output) for r in requests], strict=True)
    counts = plain, write_5m, write_1h, read, output = list(map(sum, columns))
    usd = [count * rate * PER_MILLION for count, rate in zip(counts, rates, strict=True)]
    unpriced = len(requests) if rates is UNPRICED else 0
    totals = Totals(len(requests), plain, write_5m + write_1h, read, output, sum(usd), unpriced)
    uncached = (totals.tokens - output) * rates.input * PER_MILLION + usd[4]
    by_kind = usd[0], usd[1] + usd[2], usd[3], usd[4]
    return Cell(day, work.project, model, work.session, work.thread.subagent, totals, by_kind, uncached)


def total(found: Iterable[Cell]) -> Totals:
    parts = [cell.totals for cell in found]
    return Totals(*(sum([getattr(part, name) for part in parts]) for name in Totals.__struct_fields__))


def unpriced_models(found: list[Cell]) -> list[str]:
    return sorted({cell.model for cell in found if cell.totals.unpriced_requests})


def grouped(found: list[Cell], key: Callable[[Cell], str]) -> dict[str, Totals]:
    """The dearest group first."""
    groups = defaultdict(list)
    for cell in found:
        groups[key(cell)].append(cell)
    totals = {name: total(members) for name, members in sorted(groups.items())}
    return dict(sorted(totals.items(), key=lambda item: (item[1].usd, item[1].tokens), reverse=True))
