import math
import os
import time

import click

from zenify.cli import reporting
from zenify.core import config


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

    settings = config.load_valid(os.getcwd())
    reporting.show(*why.page(reporting.load(settings, -math.inf, folders=folders), settings, time.time()))
