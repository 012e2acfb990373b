import os

import click

from zenify.cli import output, reporting
from zenify.core import config


@click.command("cost")
@reporting.since_option
@reporting.until_option
@reporting.project_option
@click.option("--by", type=click.Choice(("day", "project", "model", "session", "tool")), help="Break the totals down.")
@click.option(
    "--top", type=click.IntRange(min=1), metavar="N", help="Rows in each list. By default 10, and all of --by."
)
@output.json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows of --by (days, by default) as CSV.")
def command(
    since: float, until: float, project: str, by: str | None, top: int | None, as_json: bool, as_csv: bool
) -> None:
    """Total tokens and dollars, and show what carrying each result cost.

    \b
    Example:
      zenify cost --since 30d --by project
    """
    from zenify.cli import cost_view
    from zenify.reports import cost, spend

    if as_json and as_csv:
        raise click.UsageError("Choose one of --json and --csv.", click.get_current_context())
    history = reporting.load(config.load_valid(os.getcwd()), since, until, project)
    if not history.works:
        reporting.warn(reporting.nothing_found(history))
    cells = spend.cells(history.works)
    report = cost.report(history, cells, top or reporting.TOP)
    if as_json:
        cost_view.print_json(report, cells, by or "day", top)
    elif as_csv:
        cost_view.print_csv(report, cells, by or "day", top)
    elif history.works:
        cost_view.print_text(report, cells, by, top)
