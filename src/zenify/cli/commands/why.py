import os
import time

import click

from zenify.cli import output, reporting
from zenify.core import config


@click.command("why")
@reporting.folder_option
@output.json_option
def command(folders: tuple[str, ...], as_json: bool) -> None:
    """Say what took your plan's limits, or today's dollars, and what would help most.

    In a session, `/znf why` shows this on screen only.

    \b
    Example:
      zenify why
    """
    from msgspec import to_builtins

    from zenify.reports import why
    from zenify.reports.why import view

    settings, now = config.load_valid(os.getcwd()), time.time()
    report = why.report(reporting.load(settings, 0, folders=folders), settings, now)
    if as_json:
        output.print_json(to_builtins(report))
    else:
        reporting.show(*view.page(report, now))
