"""What the report commands share: their options, loading the history, and printing."""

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

import click

from zenify.cli import output
from zenify.core import text
from zenify.core.config import Config
from zenify.core.config import load as load_config
from zenify.core.errors import ZenifyError
from zenify.history import loader, sources
from zenify.history.selection import History, Selection
from zenify.host import repository
from zenify.reports.page import Block, Grid, NextStep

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
since_option = _limit("--since", help="Start here. The default is all, or for `gain` the install.")
_until_option = _limit("--until", help="End here, including that day.")
_project_option = click.option(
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


def selection_options(command: output.Function) -> output.Function:
    return since_option(_until_option(_project_option(folder_option(command))))


def load(
    since: float = -math.inf,
    until: float = math.inf,
    project: str = "",
    folders: Sequence[str] = (),
    files: Sequence[Path] = (),
) -> tuple[History, Config]:
    if (config := load_config(os.getcwd())).problems:  # only a hook has to go on regardless
        raise ZenifyError(config.problems[0])
    if since >= until:
        raise click.UsageError("--since is later than --until.", click.get_current_context())
    if project == CURRENT_PROJECT:
        found = repository.around(Path.cwd())
        project = str(found.main if found else Path.cwd())
    for folder in folders:
        if not sources.is_known(folder):
            raise click.BadParameter(f"{folder} is not a folder.", click.get_current_context(), param_hint="--folder")
    for folder in config.strings(sources.KEY):
        if not sources.is_known(folder):  # it may be on a disk that is not there today
            warn(f"{folder}, in {sources.KEY}, is not a folder, and is not counted")
    history = loader.history(config, folders, files, warn, progress)
    return history.within(Selection(since, until, os.path.expanduser(project))), config


def nothing_found(history: History) -> str:
    folder, catalogue = ", ".join(map(str, history.folders)), history.catalogue
    if not catalogue.transcripts:
        return f"no transcripts in {folder}; set CLAUDE_CONFIG_DIR if Claude Code keeps them elsewhere"
    damaged = f" ({text.plural(catalogue.damaged_lines, 'damaged line')} skipped)" if catalogue.damaged_lines else ""
    searched = text.plural(len(catalogue.transcripts), "transcript")
    session = "".join(f"of session {name} " for name in history.selection.sessions)
    return f"no requests {session}for these dates and projects in the {searched} of {folder}{damaged}"


def warn(message: str) -> None:
    click.echo(f"zenify: {text.printable(message)}", err=True)


@contextmanager
def progress(total_bytes: int) -> Iterator[Callable[[int], None]]:
    hidden = total_bytes < PROGRESS_BYTES or not (sys.stdout.isatty() and sys.stderr.isatty())
    label = f"Reading {text.size(total_bytes)} of transcripts"
    with click.progressbar(length=total_bytes, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield bar.update


def show(*blocks: Block) -> None:
    """Print tables and paragraphs with a blank line between them."""
    console = output.console()
    for number, block in enumerate(block for block in blocks if (block.rows if isinstance(block, Grid) else block)):
        if number or isinstance(block, NextStep):
            console.print()
        if isinstance(block, Grid):
            output.print_table(*block)
        elif isinstance(block, NextStep):
            show(f"{block.lead} Next{f', {block.purpose}' if block.purpose else ''}:".strip())
            output.say(f"\n  {block.command}")
        else:
            console.print(text.printable(block, "\n"), soft_wrap=not output.columns())
