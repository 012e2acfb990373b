import os

import click
from click.core import ParameterSource

from zenify.cli import output, reporting
from zenify.core import config

LAST_RESTARTS = 20


@click.command("gain")
@reporting.since_install_option
@reporting.until_option
@reporting.project_option
@reporting.folder_option
@click.option(
    "--last",
    type=click.IntRange(min=1),
    default=LAST_RESTARTS,
    metavar="N",
    help=f"List the latest N restarts; by default {LAST_RESTARTS}. The totals and --json cover all.",
)
@output.json_option
def command(since: float, until: float, project: str, folders: tuple[str, ...], last: int, as_json: bool) -> None:
    """Show what each real fold, hand-off and compaction since the install has saved, or lost.

    \b
    Example:
      zenify gain --since 7d
    """
    from zenify.cli import gain_view
    from zenify.reports import gain
    from zenify.reports.gain import installation

    settings = config.load_valid(os.getcwd())
    history = reporting.load(settings, since, until, project, folders)
    installed = installation.find(history.everything)
    from_install = click.get_current_context().get_parameter_source("since") is ParameterSource.DEFAULT
    if from_install:
        history = installation.since(installed, history, settings)
    report = gain.report(history, installed)
    if not (history.works or (from_install and installed.time)):
        reporting.warn(reporting.nothing_found(history))
    if as_json:
        gain_view.print_json(report)
    else:
        gain_view.print_text(report, history, settings, from_install, last)
