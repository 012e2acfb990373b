import os
from collections.abc import Collection
from pathlib import Path

import click

from zenify.cli import output, reporting
from zenify.core import config

GROUPS = ("day", "week", "month", "block", "project", "model", "session", "tool", "part")


@click.command("cost")
@reporting.since_option
@reporting.until_option
@reporting.project_option
@click.option(
    "--session",
    metavar="[SESSION|FILE]",
    is_flag=False,
    flag_value="",
    help="Only this session and its subagents, by its id or the start of it; alone, the current or latest one.",
)
@reporting.folder_option
@click.option("--by", type=click.Choice(GROUPS), help="Break the totals down. A block is a plan's five-hour window.")
@click.option(
    "--top",
    type=click.IntRange(min=1),
    metavar="N",
    help="Rows of --by, by default all; without it, of each table of --details, by default 10.",
)
@reporting.details_option
@output.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows of --by (days, by default) as CSV.")
def command(
    since: float,
    until: float,
    project: str,
    session: str | None,
    folders: tuple[str, ...],
    by: str | None,
    top: int | None,
    details: bool,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Total tokens and dollars, and show where they went.

    With --since, it also names what grew since the period before.

    \b
    Example:
      zenify cost --since 30d --by project
    """
    from zenify.cli import cost_view
    from zenify.core.prices import Prices
    from zenify.history import loader
    from zenify.history.catalogue import Catalogue
    from zenify.history.selection import History
    from zenify.reports import cost, wording
    from zenify.reports.cost import comparison

    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.", click.get_current_context())
    settings = config.load_valid(os.getcwd())
    wanted, sources = reporting.choose(since, until, project), reporting.find_sources(settings, folders)
    transcripts = loader.load_all(sources, reporting.warn, reporting.progress)
    if session is not None and (os.path.isfile(session) or session.endswith(".jsonl")):
        transcripts = transcripts.including(loader.read_outside(Path(session), sources, reporting.warn))
    catalogue, prices, roots = Catalogue(transcripts), Prices(settings), [str(source.root) for source in sources]
    if session is not None:
        wanted = wanted._replace(session=_session_id(session, catalogue.sessions))
    report, cells = cost.measure(catalogue, wanted, prices, top or reporting.TOP)
    cells = cost_view.with_names(cells, [*roots, *([session] if session else [])], by, top)
    earlier = None
    if not as_csv and (period := comparison.period_before(wanted)):
        oldest = min([listing.first for listing in catalogue.listings], default=period.since)
        earlier = comparison.compare(period, cost.measure(catalogue, period, prices, 0), (report, cells), oldest)
    if not cells:
        reporting.warn(reporting.nothing_found(History([], len(transcripts), report.damaged_lines, (), wanted, roots)))
        for line in wording.missing(report):
            reporting.warn(line)
    reporting.mention_other_folders(sources)
    if as_json:
        cost_view.print_json(report, cells, by or "day", top, earlier, roots)
    elif as_csv:
        cost_view.print_csv(report, cells, by or "day", top)
    elif cells:
        view = cost_view.print_text if details or (top and not by) else cost_view.print_brief
        view(report, cells, by, top, earlier)


def _session_id(name: str, indexed: Collection[str]) -> str:
    """The whole id of the session that `name` means.

    The index is searched first, since it also knows sessions whose files are gone or are in other history folders.
    """
    from zenify.history import reader
    from zenify.host import session_finder

    if whole := name and session_finder.whole_id(name, indexed):
        return whole
    found = session_finder.find(name)
    return found.id if found.id in indexed else reader.read(str(found.existing_transcript())).session
