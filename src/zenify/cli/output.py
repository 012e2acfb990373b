"""How commands print. Colour appears only on a terminal, and other people's text stays text."""

import json
import sys
from collections.abc import Iterable, Mapping

import click
from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from zenify.core.text import printable

SCHEMA = 1
PIPED_COLUMNS = 200  # a pipe has no width, and wrapped paths cannot be searched
LABEL_COLUMNS = 12  # a date fits, with its padding
COLUMN_GAP = 3

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def print_json(report: Mapping[str, object]) -> None:
    click.echo(json.dumps({"schema": SCHEMA, **report}, indent=2))


def console() -> Console:
    """Strings are never read as markup; style with `rich.text.Text`, after `printable`."""
    return Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPED_COLUMNS)


def table(headings: Iterable[str]) -> Table:
    """A heading that starts with `>` marks a column of numbers."""
    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in headings:
        numeric = heading.startswith(">")
        grid.add_column(heading.lstrip(">"), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric)
    return grid


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """On a narrow terminal labels fold and then lines wrap, where rich would drop columns and cut digits."""
    grid, screen = table(headings), console()
    for row in rows:
        grid.add_row(*map(printable, row))
    least = -COLUMN_GAP
    for column in grid.columns:
        widest = max(cell_len(line) for cell in (column.header, *column.cells) for line in str(cell).split("\n"))
        least += COLUMN_GAP + (widest if column.no_wrap else min(widest, LABEL_COLUMNS))
    screen.width = max(screen.width, least)
    screen.print(grid)


def say(lines: str) -> None:
    click.echo("\n".join(map(printable, lines.split("\n"))))
