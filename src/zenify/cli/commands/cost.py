import csv
import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click

from zenify.cli import output, reporting
from zenify.history import sources
from zenify.host import session_finder

GROUPS = ("day", "week", "month", "block", "project", "model", "session", "tool", "part")


@click.command("cost")
@reporting.selection_options
@click.option(
    "--session",
    metavar="[SESSION|FILE]",
    is_flag=False,
    flag_value="",
    help="Only this session and its subagents, by its id or the start of it; alone, the current or latest one.",
)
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
    session: str | None, by: str | None, top: int | None, details: bool, as_json: bool, as_csv: bool, **selected: Any
) -> None:
    """Total tokens and dollars, and show where they went.

    With --since, it also names what grew since the period before.

    \b
    Example:
      zenify cost --since 30d --by project
    """
    from zenify.reports import cost, wording
    from zenify.reports.cost import view

    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.", click.get_current_context())
    files = [Path(session)] if session and (os.path.isfile(session) or session.endswith(".jsonl")) else []
    history, _ = reporting.load(**selected, files=files)
    if session is not None:
        whole_id = _session_id(session, history.catalogue.sessions)
        history = history.within(history.selection._replace(sessions=[whole_id]))
    rows_by = by or "day"
    report = cost.report(history, rows_by if as_json or as_csv else by, top, compared=not as_csv)
    if not report.cells:
        for line in (reporting.nothing_found(history), *view.missing(report)):
            reporting.warn(line)
    has_chosen_folders = len(history.folders) > 1 or os.environ.get("CLAUDE_CONFIG_DIR")  # and so knows how to
    if not has_chosen_folders and (others := sources.left_out(history.folders)):
        reporting.warn(f"history in {' and '.join(map(str, others))} is not counted; add `--folder all`")
    if as_json:
        output.print_json(view.as_json(report, rows_by, top))
    elif as_csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(view.as_csv(report, rows_by, top))
        for line in (*view.missing(report), *wording.damage(report.damaged_lines)):
            reporting.warn(line)
    elif report.cells:
        reporting.show(*(view.details if details or (top and not by) else view.brief)(report, by, top))


def _session_id(name: str, indexed: Collection[str]) -> str:
    """The whole id of the session that `name` means.

    The index is searched first, since it also knows sessions whose files are gone or are in other history folders.
    """
    from zenify.history import reader  # a report from the index needs none

    if whole := name and session_finder.whole_id(name, indexed):
        return whole
    found = session_finder.find(name)
    return found.id if found.id in indexed else reader.read(str(found.existing_transcript())).session
