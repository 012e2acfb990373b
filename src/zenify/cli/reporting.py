"""What the report commands share: their options, loading the history, and printing."""

from __future__ import annotations

import math
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zenify.cli import output
from zenify.core import text
from zenify.host import paths, repository

if TYPE_CHECKING:
    from zenify.core.config import Config
    from zenify.history.selection import History, Selection
    from zenify.history.sources import HistorySource
    from zenify.reports.wording import Grid

TOP = 10
CURRENT_PROJECT = "\0"  # a marker that no real argument can contain
PROGRESS_BYTES = 20_000_000  # less is read before a bar could be seen
UNIT_SECONDS = {"h": 3600, "d": 86_400, "w": 604_800}


def _moment(_context: click.Context, option: click.Parameter, value: str) -> float:
    """A limit on time, in seconds since the epoch. A date is local, and is included whole."""
    closing = option.name == "until"
    if value == "all":
        return math.inf if closing else -math.inf
    if age := re.fullmatch(r"(\d{1,6})([hdw])", value):
        return time.time() - int(age[1]) * UNIT_SECONDS[age[2]]
    try:
        whole_day = closing and len(value) <= len("2026-01-31")
        return (datetime.fromisoformat(value) + timedelta(days=whole_day)).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise click.BadParameter(f"{value!r} is not an age (12h, 30d, 4w), a date (2026-01-31) or `all`.") from error


_limit = partial(click.option, metavar="30d|DATE|all", default="all", callback=_moment)
since_option = _limit("--since", help="Start here. The default is all.")
since_install_option = _limit("--since", help="Start here. The default is the install.")
until_option = _limit("--until", help="End here, including that day.")
project_option = click.option(
    "--project",
    metavar="[NAME|PATH]",
    default="",
    is_flag=False,
    flag_value=CURRENT_PROJECT,
    help="Only sessions started in or under this folder; alone, the current repository or folder.",
)
folder_option = click.option(
    "--folder",
    "folders",
    metavar="PATH|all",
    multiple=True,
    help="Count this history folder too; repeat it for several. `all` adds the usual ones, such as the desktop app's.",
)
details_option = click.option("--details", is_flag=True, help="Print every table, and the assumptions.")


def load(config: Config, since: float, until: float, project: str, folders: Sequence[str] = ()) -> History:
    from zenify.core.prices import Prices
    from zenify.history import loader, selection

    wanted, found = choose(since, until, project), find_sources(config, folders)
    history = selection.select(loader.load_all(found, warn, progress).light(), wanted, Prices(config))
    return history._replace(folders=[str(source.root) for source in found])


def choose(since: float, until: float, project: str) -> Selection:
    from zenify.history.selection import Selection

    if since >= until:
        raise click.UsageError("--since is later than --until.", click.get_current_context())
    if project == CURRENT_PROJECT:
        found = repository.around(Path.cwd())
        project = str(found.main if found else Path.cwd())
    return Selection(since, until, os.path.expanduser(project))


def find_sources(config: Config, folders: Sequence[str]) -> list[HistorySource]:
    """A folder in the configuration may be on a disk that is not there today, so only one in a flag is an error."""
    from zenify.history import sources

    for folder in folders:
        if not sources.is_known(folder):
            raise click.BadParameter(f"{folder} is not a folder.", click.get_current_context(), param_hint="--folder")
    for folder in config.strings(sources.KEY):
        if not sources.is_known(folder):
            warn(f"{folder}, in {sources.KEY}, is not a folder, and is not counted")
    return sources.chosen(config, folders)


def mention_other_folders(found: list[HistorySource]) -> None:
    """Warn of history in the usual other folders, unless the user has chosen folders and so knows how to."""
    from zenify.history import sources

    if len(found) == 1 and not os.environ.get("CLAUDE_CONFIG_DIR") and (others := sources.left_out(found)):
        warn(f"history in {' and '.join(str(source.root) for source in others)} is not counted; add `--folder all`")


def nothing_found(history: History) -> str:
    folder = ", ".join(history.folders) or paths.projects_folder()
    if not history.transcripts:
        return f"no transcripts in {folder}; set CLAUDE_CONFIG_DIR if Claude Code keeps them elsewhere"
    damaged = f" ({text.plural(history.damaged_lines, 'damaged line')} skipped)" if history.damaged_lines else ""
    searched = text.plural(history.transcripts, "transcript")
    session = f"of session {history.selection.session} " if history.selection.session else ""
    return f"no requests {session}for these dates and projects in the {searched} of {folder}{damaged}"


def warn(message: str) -> None:
    click.echo(f"zenify: {text.printable(message)}", err=True)


@contextmanager
def progress(total_bytes: int) -> Iterator[Callable[[int], None]]:
    hidden = total_bytes < PROGRESS_BYTES or not (sys.stdout.isatty() and sys.stderr.isatty())
    label = f"Reading {text.size(total_bytes)} of transcripts"
    with click.progressbar(length=total_bytes, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def end(more: str, command: str, purpose: str = "") -> None:
    """Close a report with the next command. That is never wrapped, so that it can be pasted."""
    output.say("")
    show(f"{more} Next{f', {purpose}' if purpose else ''}:".strip())
    output.say(f"\n  {command}")


def show(*parts: Grid | str) -> None:
    """Print tables and paragraphs with a blank line between them. Empty ones are left out."""
    console = output.console()
    for number, part in enumerate(part for part in parts if (part if isinstance(part, str) else part.rows)):
        if number:
            console.print()
        if isinstance(part, str):
            console.print("\n".join(map(text.printable, part.split("\n"))), soft_wrap=not output.has_width())
        else:
            output.print_table(*part)
