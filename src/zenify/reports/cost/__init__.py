"""The cost report. Its field names, up to `previous`, are keys of `zenify cost --json`."""

from collections.abc import Sequence

from msgspec import Struct

from zenify.core import prices
from zenify.history import parallel
from zenify.history.selection import History
from zenify.host import tools
from zenify.reports import sessions, spend, windows
from zenify.reports.cost import comparison
from zenify.reports.cost.carry import Carry, CarryTally
from zenify.reports.cost.comparison import Comparison
from zenify.reports.cost.habits import Habits, HabitsTally
from zenify.reports.sessions import SessionSummary
from zenify.reports.spend import Cell, Totals

TOP_ROWS, TOP_SESSIONS = 10, 5  # unless the user asks for another number
SHARES = 16  # whatever the number of cores, so that dollars are always summed in one order
WORKER_REQUESTS = 10_000  # fewer are tallied in the time that a worker takes to start and answer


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
    parts: list[Carry]
    unrecorded_agents: int
    uncounted_replies: int
    folders: list[str]
    regional: bool  # some requests paid the surcharge of a regional endpoint
    previous: Comparison | None = None
    cells: list[Cell] = []
    blocks: dict[str, windows.BlockUse] = {}  # by a cell's `block`
    dearest: list[SessionSummary] = []  # as many as its view lists, or its only session


def report(history: History, by: str | None, top: int | None, compared: bool) -> Cost:
    found = measure(history, top or TOP_ROWS)
    if by in (None, "session") or found.sessions == 1:
        found.dearest = sessions.describe(history, found.cells, top if by else top or TOP_SESSIONS)
    if compared and (period := comparison.period_before(history.selection)):
        times = [transcript.first for transcript in history.catalogue.transcripts if transcript.fingerprints]
        earlier = measure(history.within(period), 0)
        found.previous = comparison.compare(period, earlier, found, min(times, default=period.since))
    return found


def measure(history: History, top: int = TOP_ROWS) -> Cost:
    """The figures, from one pass that holds only a share of the threads at a time."""
    transcripts, numbers = history.catalogue.transcripts, history.numbers()
    starts = windows.block_starts(transcripts, known := windows.known(transcripts))

    def tally(share: Sequence[int]) -> tuple[list[Cell], CarryTally, HabitsTally, bool]:
        works = list(history.each_work(share))
        firsts = (work.thread.requests[0] for work in works)
        regional = any(history.prices.is_regional(first.model, first.id) for first in firsts)
        return spend.cells(works, starts), CarryTally(works), HabitsTally(works), regional

    length = len(numbers) // SHARES + 1
    shares = [tuple(numbers[start : start + length]) for start in range(0, len(numbers), length)]
    requests = {share: sum([len(transcripts[number].fingerprints) for number in share]) for share in shares}
    tallied = dict(parallel.each(tally, requests, WORKER_REQUESTS, in_memory=True))
    cells, carried, seen = list[Cell](), CarryTally(), HabitsTally()
    for own_cells, own_carried, own_seen, _ in map(tallied.__getitem__, shares):
        cells += own_cells
        carried.merge(own_carried)
        seen.merge(own_seen)
    return Cost(
        first_day=min([cell.day for cell in cells], default=None),
        last_day=max([cell.day for cell in cells], default=None),
        sessions=len({cell.session for cell in cells}),
        totals=spend.total(cells),
        main=spend.total(cell for cell in cells if not cell.subagent),
        subagents=spend.total(cell for cell in cells if cell.subagent),
        usd_by_kind={kind: sum(cell.usd_by_kind[place] for cell in cells) for place, kind in enumerate(spend.KINDS)},
        uncached_usd=sum(cell.uncached_usd for cell in cells),
        unpriced_models=spend.unpriced_models(cells),
        prices_date=prices.DATE,
        context=seen.finish(),
        tools=carried.by_tool(),
        files=carried.by_target(tools.FILE_TOOLS)[:top],
        commands=carried.by_target(tools.SHELL_TOOLS)[:top],
        damaged_lines=history.catalogue.damaged_lines,
        parts=carried.by_part(),
        unrecorded_agents=sum(cell.unrecorded_agents for cell in cells),
        uncounted_replies=sum([transcript.uncounted_replies for transcript in transcripts]),
        folders=list(map(str, history.folders)),
        regional=any(regional for *_, regional in tallied.values()),
        cells=cells,
        blocks=windows.by_block(starts, known),
    )
