"""The cost report. Its field names are the keys of `zenify cost --json`."""

from collections.abc import Iterator
from operator import attrgetter

from msgspec import Struct

from zenify.core import prices
from zenify.core.prices import Prices
from zenify.history import parallel as parallel
from zenify.history import selection
from zenify.history.catalogue import Catalogue
from zenify.history.catalogue import Listing as Listing
from zenify.history.selection import CountedWork, History, Selection
from zenify.reports import spend
from zenify.reports.cost import carry, habits
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.habits import Habits
from zenify.reports.spend import Totals

PERIODS = ("day", "week", "month", "block")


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
    parts: list[Carry] = []
    unrecorded_agents: int = 0
    uncounted_replies: int = 0


def measure(catalogue: Catalogue, wanted: Selection, table: Prices, top: int) -> tuple[Cost, list[spend.Cell]]:
    """The report and its cells, from one pass that keeps no thread."""
    carried, seen = carry.CarryTally(), habits.HabitsTally()

    def passing() -> Iterator[CountedWork]:
        for work in selection.works(catalogue, selection.listings(catalogue, wanted), wanted, table):
            carried.add(work)
            seen.add(work)
            yield work

    cells = spend.cells(passing(), spend.blocks(catalogue.hours))
    found = _assemble(cells, carried.finish(), seen.finish(), top)
    found.damaged_lines, found.uncounted_replies = catalogue.damaged_lines, catalogue.uncounted_replies
    return found, cells


def report(history: History, cells: list[spend.Cell], top: int) -> Cost:
    found = _assemble(cells, carry.measure(history.works), habits.measure(history.works), top)
    found.damaged_lines = history.damaged_lines
    found.uncounted_replies = sum([transcript.uncounted_replies for transcript in history.everything])
    return found


def _assemble(cells: list[spend.Cell], carried: carry.Carried, seen: Habits, top: int) -> Cost:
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
        context=seen,
        tools=carried.tools,
        files=carried.files[:top],
        commands=carried.commands[:top],
        damaged_lines=0,
        parts=list(carried.parts),
        unrecorded_agents=sum(cell.unrecorded_agents for cell in cells),
    )


def breakdown(cells: list[spend.Cell], by: str, top: int | None) -> dict[str, Totals]:
    """The `top` dearest periods, projects, models or sessions. Periods are in the calendar's order."""
    dearest = list(spend.grouped(cells, attrgetter(by)).items())[:top]
    return dict(sorted(dearest) if by in PERIODS else dearest)
