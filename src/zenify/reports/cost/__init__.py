"""The cost report. Its field names are the keys of `zenify cost --json`."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import attrgetter

from msgspec import Struct

from zenify.core import prices
from zenify.core.prices import Prices
from zenify.history import parallel, selection
from zenify.history.catalogue import Catalogue, Listing
from zenify.history.selection import CountedWork, History, Selection
from zenify.reports import spend
from zenify.reports.cost import carry, habits
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.habits import Habits
from zenify.reports.spend import Totals

PERIODS = ("day", "week", "month", "block")
WORKER_REQUESTS = 8_000  # fewer are tallied in the time that a worker takes to start and answer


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
    shares, starts = _shares(selection.listings(catalogue, wanted)), spend.blocks(catalogue.hours)

    def tally(share: list[Listing]) -> tuple[list[spend.Cell], carry.CarryTally, habits.HabitsTally]:
        carried, seen = carry.CarryTally(), habits.HabitsTally()

        def passing() -> Iterator[CountedWork]:
            for work in selection.works(catalogue, share, wanted, table):
                carried.add(work)
                seen.add(work)
                yield work

        return spend.cells(passing(), starts), carried, seen

    (cells, carried, seen), *others = parallel.forked_map(tally, shares)
    for more_cells, more_carried, more_seen in others:
        cells += more_cells
        carried.merge(more_carried)
        seen.merge(more_seen)
    found = _assemble(cells, carried.finish(), seen.finish(), top)
    found.damaged_lines, found.uncounted_replies = catalogue.damaged_lines, catalogue.uncounted_replies
    return found, cells


def _shares(listings: list[Listing]) -> list[list[Listing]]:
    """Split the listings among workers, with about as many requests in each share."""
    ends = list(accumulate(listing.requests for listing in listings))
    requests = ends[-1] if ends else 0
    count = parallel.forks(requests // WORKER_REQUESTS)
    cuts = [bisect(ends, requests * number // count) for number in range(1, count)]
    return [listings[start:end] for start, end in pairwise([0, *cuts, len(listings)])]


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
