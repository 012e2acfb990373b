import os
from pathlib import Path
from typing import Any

import click

from zenify.cli import output, reporting
from zenify.core import files
from zenify.core.errors import ZenifyError


@click.command("dashboard")
@click.option(
    "-o",
    "--output",
    "file",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="zenify-dashboard.html",
    show_default=True,
    help="Where to write the page; - is standard output.",
)
@click.option("--open", "show", is_flag=True, help="Open it in a browser.")
@reporting.selection_options
def command(file: str, show: bool, **selected: Any) -> None:
    """Write the reports as one self-contained HTML page.

    \b
    Example:
      zenify dashboard --since 30d --open
    """
    import webbrowser

    from zenify.reports import dashboard

    history, settings = reporting.load(**selected)
    if not history.works:
        raise ZenifyError(reporting.nothing_found(history))
    page = dashboard.page(history, settings)
    if file == "-" or (os.path.exists(file) and not os.path.isfile(file)):  # a device or a pipe cannot be replaced
        with click.open_file(file, "wb") as stream:
            stream.write(page)
        return
    path = Path(os.path.realpath(file))
    if path.suffix == ".jsonl" and path.exists():
        raise ZenifyError(f"{path} looks like a transcript; -o names the page to write")
    files.write_atomic(str(path), page)
    output.say(f"Wrote {path}")
    if show and not webbrowser.open(path.as_uri()):
        reporting.warn("no browser was found; open the file yourself")
