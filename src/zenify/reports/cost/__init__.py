"""The cost report. Its field names are the keys of `zenify cost --json`."""

from operator import attrgetter

from msgspec import Struct

from zenify.core import prices
from zenify.history.selection import History
from zenify.reports import spend
from zenify.reports.cost import carry, habits
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.habits import Habits
from zenify.reports.spend import Totals


class Cost(Struct):
    first_day: str | None
    last_day: str | None
    sessions: int
    totals: Totals
    main: Totals
    subagents: Totals
    usd_by_kind: dict[str, float]
    uncached_usd: float
    unpriced_models: list[str]
    prices_date: str
    context: Habits
    tools: list[Carry]
    files: list[Carry]
    commands: list[Carry]
    damaged_lines: int


def report(history: History, cells: list[spend.Cell], top: int) -> Cost:
    carried = carry.measure(history.works)
    days = sorted({cell.day for cell in cells})
    return Cost(
        first_day=days[0] if days else None,
        last_day=days[-1] if days else None,
        sessions=len({cell.session for cell in cells}),
        totals=spend.total(cells),
        main=spend.total(cell for cell in cells if not cell.subagent),
        subagents=spend.total(cell for cell in cells if cell.subagent),
        usd_by_kind={kind: sum(cell.usd_by_kind[place] for cell in cells) for place, kind in enumerate(spend.KINDS)},
        uncached_usd=sum(cell.uncached_usd for cell in cells),
        unpriced_models=spend.unpriced_models(cells),
        prices_date=prices.DATE,
        context=habits.measure(history.works),
        tools=carried.tools,
        files=carried.files[:top],
        commands=carried.commands[:top],
        damaged_lines=history.damaged_lines,
    )


def breakdown(cells: list[spend.Cell], by: str, top: int | None) -> dict[str, Totals]:
    """The `top` dearest days, projects, models or sessions. Days are in the calendar's order."""
    dearest = list(spend.grouped(cells, attrgetter(by)).items())[:top]
    return dict(sorted(dearest) if by == "day" else dearest)
