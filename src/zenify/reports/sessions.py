"""Sessions as people recognise them, for every list of sessions. `wording.session` puts one on a line."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct

from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import loader, selection, sources
from zenify.history.catalogue import Catalogue
from zenify.reports import spend
from zenify.reports.spend import Cell, Totals


class SessionSummary(Struct):
    id: str
    title: str  # empty where the host gave it none
    project: str
    branch: str
    first_day: str
    last_day: str
    totals: Totals  # with its subagents
    subagent_usd: float
    unrecorded_agents: int


def describe(cells: list[Cell]) -> dict[str, SessionSummary]:
    """The sessions of a report by id, the dearest first."""
    groups = defaultdict(list)
    for cell in cells:
        groups[cell.session].append(cell)
    found = [_session(name, own) for name, own in sorted(groups.items())]
    found.sort(key=lambda session: (-session.totals.usd, -session.totals.tokens))
    return {session.id: session for session in found}


def look_up(
    ids: Collection[str],
    config: Config,
    files: Sequence[Path] = (),
    warn: loader.Warn = lambda _: None,
    progress: loader.Progress = lambda _: nullcontext(lambda _: None),
) -> dict[str, SessionSummary]:
    """The sessions with these ids, as `cost` counts them, from the index and `files`.

    A session that made no request is left out.
    """
    if not ids:
        return {}
    chosen = sources.chosen(config)
    outside = [transcript for path in files for transcript in loader.read_outside(path, chosen, warn)]
    catalogue = Catalogue(loader.load_all(chosen, warn, progress).including(outside))
    among = [listing for listing in catalogue.listings if listing.session in ids]
    return describe(spend.cells(selection.works(catalogue, among, selection.Selection(), Prices(config))))


def _session(name: str, cells: list[Cell]) -> SessionSummary:
    main, days = min(cells, key=lambda cell: cell.subagent), [cell.day for cell in cells]
    return SessionSummary(
        id=name,
        title=main.title,
        project=main.project,
        branch=main.branch,
        first_day=min(days),
        last_day=max(days),
        totals=spend.total(cells),
        subagent_usd=sum([cell.totals.usd for cell in cells if cell.subagent]),
        unrecorded_agents=sum([cell.unrecorded_agents for cell in cells]),
    )


Session = SessionSummary  # its released name
