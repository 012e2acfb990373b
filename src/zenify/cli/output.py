"""How commands print. Colour appears only on a terminal, and other people's text stays text."""

import json
import sys
from collections.abc import Iterable, Mapping

import click
from rich import box
from rich.console import Console
from rich.table import Table

from zenify.core.text import printable

SCHEMA = 1
PIPED_COLUMNS = 200  # a pipe has no width, and wrapped paths cannot be searched

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(report: Mapping[str, object]) -> None:
    click.echo(json.dumps({"schema": SCHEMA, **report}, indent=2))


def console() -> Console:
    """Strings are never read as markup; style with `rich.text.Text`, after `printable`."""
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPED_COLUMNS)


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> Table:
    """A heading that starts with `>` marks a column aligned to the right."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        numeric = heading.startswith(">")
        grid.add_column(heading.lstrip(">"), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric)
    for row in rows:
        grid.add_row(*map(printable, row))
    return grid


def say(lines: str) -> None:
    click.echo("\n".join(map(printable, lines.split("\n"))))
