import time

import click

from zenify.cli import reporting


@click.command("why")
@reporting.folder_option
def command(folders: tuple[str, ...]) -> None:
    """Say what took your plan's limits, or today's dollars, and what would help most.

    In a session, `/znf why` shows this on screen only.

    \b
    Example:
      zenify why
    """
    from zenify.reports import why

    reporting.show(*why.page(*reporting.load(folders=folders), time.time()))
