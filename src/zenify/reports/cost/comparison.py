"""A period against the one of the same length before it. The field names are keys of `zenify cost --json`."""

from __future__ import annotations

import math
import time
from datetime import date, datetime
from operator import attrgetter
from typing import TYPE_CHECKING

from msgspec import Struct

from zenify.history.selection import Selection
from zenify.reports import spend
from zenify.reports.spend import Totals

if TYPE_CHECKING:
    from zenify.reports.cost import Cost

PER_KIND = 3  # rows of projects, of models and so on
LEAST_SHARE = 0.01  # growth under this share of the period's total explains nothing


class Growth(Struct):
    kind: str
    name: str
    before: float
    after: float


class Comparison(Struct):
    first_day: str
    last_day: str
    totals: Totals
    median_context: int
    unit: str  # the unit of `grew`: "usd", or "tokens" where a model has no price
    grew: list[Growth]
    history_starts: str | None  # the history's first day, if it is within the period, which is then only partly known


def period_before(wanted: Selection) -> Selection | None:
    """The period of the same length before `wanted`, or None if that has no start or is in the future.

    Days are local, so a change of clocks adds no hour.
    """
    end = min(wanted.until, time.time())
    if wanted.sessions or not 0 < wanted.since < end:
        return None
    start = datetime.fromtimestamp(wanted.since)
    earlier = max(start - (datetime.fromtimestamp(end) - start), datetime(1971, 1, 1))
    return wanted._replace(since=earlier.timestamp(), until=wanted.since)


def compare(period: Selection, then: Cost, report: Cost, oldest: float) -> Comparison:
    """`oldest` is the time of the first request in the whole history."""
    unit = "tokens" if then.unpriced_models or report.unpriced_models else "usd"
    before, after = _amounts(then, unit), _amounts(report, unit)
    least = getattr(report.totals, unit) * LEAST_SHARE
    grew = []
    for kind, amounts in after.items():
        if len(amounts.keys() | before[kind].keys()) > 1:  # a kind with one member only repeats the total
            changes = [Growth(kind, name, before[kind].get(name, 0), amount) for name, amount in amounts.items()]
            changes.sort(key=lambda growth: growth.before - growth.after)
            grew += [growth for growth in changes[:PER_KIND] if growth.after - growth.before > least]
    first, last, begun = map(str, map(date.fromtimestamp, (period.since, math.ceil(period.until) - 1, oldest)))
    partly = begun if first < begun <= last else None
    return Comparison(first, last, then.totals, then.context.median, unit, grew if then.totals.requests else [], partly)


def _amounts(report: Cost, unit: str) -> dict[str, dict[str, float]]:
    groups = {
        "project": spend.grouped(report.cells, attrgetter("project")),
        "model": spend.grouped(report.cells, attrgetter("model")),
        "agent": spend.grouped(report.cells, lambda cell: "subagents" if cell.subagent else "main"),
    }
    amounts = {kind: {name: getattr(totals, unit) for name, totals in named.items()} for kind, named in groups.items()}
    amounts["tokens"] = {
        kind.replace("_", " "): report.usd_by_kind[kind] if unit == "usd" else getattr(report.totals, kind)
        for kind in spend.KINDS
    }
    amounts["context"] = {part.name: part.usd if unit == "usd" else part.carried_tokens for part in report.parts}
    return amounts
