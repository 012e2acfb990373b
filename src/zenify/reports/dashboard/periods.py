"""Totals laid along a calendar, in periods that suit its length."""

from datetime import date, datetime, timedelta
from operator import attrgetter
from typing import NamedTuple

from zenify.history.model import HOUR_SECONDS
from zenify.history.selection import CountedWork
from zenify.reports import spend, wording
from zenify.reports.spend import Cell, Totals

MOST_BARS = 70  # each is then 4 pixels wide on a phone
HOURS = 24


class Slot(NamedTuple):
    name: str
    mark: str  # its name on the axis
    totals: Totals | None


class Periods(NamedTuple):
    noun: str
    across: str  # the axis's title
    slots: list[Slot]


def of_history(works: list[CountedWork], cells: list[Cell]) -> Periods:
    days = spend.grouped(cells, attrgetter("day"))
    if len(days) == 1:
        return _hours(works, min(days))
    first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
    years, dates = wording.days(str(first.year), str(last.year)), _dates(first, last)
    if len(dates) <= MOST_BARS:
        return Periods("day", f"day, {years}", [Slot(str(day), _mark(day), days.get(str(day))) for day in dates])
    mondays = _dates(first - timedelta(days=first.weekday()), last, step=7)
    if len(mondays) <= MOST_BARS:
        weeks = spend.grouped(cells, attrgetter("week"))
        slots = [Slot(f"week of {day}", _mark(day), weeks.get(str(day))) for day in mondays]
        return Periods("week", f"week, by its Monday, {years}", slots)
    months, across = spend.grouped(cells, attrgetter("month")), "month"
    names = list(dict.fromkeys(str(day)[: len("2026-01")] for day in dates))
    if len(names) > MOST_BARS:
        names, across = sorted(months), "month; idle ones are left out"
    return Periods("month", across, [Slot(name, name, months.get(name)) for name in names])


def _hours(works: list[CountedWork], day: str) -> Periods:
    midnight = datetime.fromisoformat(day).timestamp()
    starts = [midnight + hour * HOUR_SECONDS for hour in range(HOURS + 1)]  # a day on which clocks go back is longer
    hours = spend.grouped(spend.cells(works, starts), attrgetter("block"))
    marks = [f"{hour:02}:00" for hour in range(HOURS)]
    slots = [Slot(f"{day} {mark}", mark, hours.get(f"{day} {mark}")) for mark in marks]
    return Periods("hour", f"hour of {day}", slots)


def _dates(first: date, last: date, step: int = 1) -> list[date]:
    return [first + timedelta(days=count) for count in range(0, (last - first).days + 1, step)]


def _mark(day: date) -> str:
    return f"{day:%b} {day.day}"
