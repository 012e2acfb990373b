"""Sessions as people recognise them, for every list of sessions. `wording.session` puts one on a line."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct

from zenify.core import text
from zenify.core.config import Config
from zenify.core.prices import Prices
from zenify.history import loader, selection, sources
from zenify.history.catalogue import Catalogue
from zenify.reports import spend
from zenify.reports.spend import Cell, Totals

NAME_CHARS = 120  # the most of a prompt that any report shows


class SessionSummary(Struct):
    id: str
    title: str  # the host's; where it gave none, `named` puts the start of the first prompt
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


def named(cells: list[Cell], places: Iterable[str | Path], shown: Container[str]) -> list[Cell]:
    """The same cells, in which each `shown` session that had no title has the start of its first prompt.

    That is read from its transcript, if one of the history folders and files in `places` still holds it.
    """
    if not (untitled := {cell.session for cell in cells if not cell.title and cell.session in shown}):
        return cells
    from zenify.history import first_prompts  # a report from the index needs no reader of transcripts until now

    prompts = first_prompts.find(untitled, places)
    titles = {session: text.shorten(prompts.get(session, ""), NAME_CHARS) for session in untitled}
    return [cell._replace(title=titles[cell.session]) if cell.session in titles else cell for cell in cells]


def among(cells: list[Cell], places: Iterable[str | Path], ids: Container[str]) -> list[SessionSummary]:
    """The sessions with these ids, named, the dearest first."""
    return list(describe(named([cell for cell in cells if cell.session in ids], places, ids)).values())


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
    wanted = [listing for listing in catalogue.listings if listing.session in ids]
    cells = spend.cells(selection.works(catalogue, wanted, selection.Selection(), Prices(config)))
    return describe(named(cells, [*files, *(source.root for source in chosen)], ids))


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
