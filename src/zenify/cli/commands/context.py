import os

import click

from zenify.cli import output, reporting
from zenify.core import config
from zenify.history import loader
from zenify.host import session_finder


@click.command("context")
@click.argument("sessions", nargs=-1, metavar="[SESSION|FILE]...")
@click.option("--top", type=click.IntRange(min=1), default=10, metavar="N", help="Largest results to list.")
@output.json_option
def command(sessions: tuple[str, ...], top: int, as_json: bool) -> None:
    """Show what occupies the window at the end of a session.

    SESSION is an id or the start of one. The default is the session that this runs in, or else the workspace's latest.

    \b
    Example:
      zenify context
    """
    from zenify.reports import context
    from zenify.reports.context import view

    files = [session_finder.find(name).existing_transcript() for name in sessions or [""]]
    history = loader.history(config.load(os.getcwd()), (), files, reporting.warn, reporting.progress)
    windows = context.report(history, top)
    if as_json:
        output.print_json(view.as_json(windows))
    else:
        console = output.console()
        reporting.show(*view.page(windows, console.width, console.options.ascii_only))
