from typing import Any

import click
from click.core import ParameterSource

from zenify.cli import output, reporting

LAST_RESTARTS, BRIEF_RESTARTS = 20, 5


@click.command("gain")
@reporting.selection_options
@click.option(
    "--last",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"List the latest N restarts; by default {BRIEF_RESTARTS}, or {LAST_RESTARTS} with --details.",
)
@reporting.details_option
@output.json_option
def command(last: int | None, details: bool, as_json: bool, **selected: Any) -> None:
    """Show what zenify has really saved since the install.

    It lists each fold, hand-off and compaction, with what it saved or lost.

    \b
    Example:
      zenify gain --since 7d
    """
    from zenify.reports import gain
    from zenify.reports.gain import installation, view

    history, settings = reporting.load(**selected)
    installed = installation.find(history.all_threads)
    from_install = click.get_current_context().get_parameter_source("since") is ParameterSource.DEFAULT
    if from_install:
        history = installed.since(history)
    report = gain.report(history, installed, settings)
    if not (history.works or (from_install and installed.time)):
        reporting.warn(reporting.nothing_found(history))
    if as_json:
        output.print_json(view.as_json(report))
    else:
        last = last or (LAST_RESTARTS if details else BRIEF_RESTARTS)
        reporting.show(*view.page(report, history, from_install, last, details))
