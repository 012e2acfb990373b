"""How commands print. Colour appears only on a terminal, and other people's text stays text."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, TypeVar

from zenify.core.text import printable

if TYPE_CHECKING:  # rich takes as long to import as a report takes to print as JSON
    from rich.console import Console

JSON_HELP = "Print one JSON object."
SCHEMA = 1
PIPED_COLUMNS = 200  # a pipe has no width, and wrapped paths cannot be searched
LABEL_COLUMNS = 12  # a date fits, with its padding
COLUMN_GAP = 3

Function = TypeVar("Function", bound=Callable[..., object])


def json_option(function: Function) -> Function:
    import click  # the commands that run on a bare Python print through this module too

    return click.option("--json", "as_json", is_flag=True, help=JSON_HELP)(function)


def print_json(report: Mapping[str, object]) -> None:
    print(json.dumps({"schema": SCHEMA, **report}, indent=2), flush=True)


def columns() -> int:
    """The width that lines must fit: a terminal's, or COLUMNS. A pipe has none."""
    given = os.environ.get("COLUMNS", "")
    chosen = int(given) if given.isdecimal() and len(given) < 6 else 0
    return chosen or (shutil.get_terminal_size().columns if sys.stdout.isatty() else 0)


def console() -> Console:
    """Strings are never read as markup; style with `rich.text.Text`, after `printable`."""
    from rich.console import Console

    return Console(markup=False, emoji=False, highlight=False, width=columns() or PIPED_COLUMNS)


def print_table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    """On a narrow screen labels fold, and then the columns that do not fit follow in a table of their own.

    Left to itself, rich would drop columns and cut digits. A heading that starts with `>` marks a column of numbers.
    """
    from rich import box
    from rich.table import Table

    titles, screen = list(headings), console()
    cells = [list(map(printable, row)) for row in rows]
    cells = [row + [""] * (len(titles) - len(row)) for row in cells]
    least = [_least_width(title, [row[place] for row in cells]) for place, title in enumerate(titles)]
    sheets = [[0]]
    for place in range(1, len(titles)):
        needed = sum([least[column] + COLUMN_GAP for column in sheets[-1]]) + least[place]
        if needed > screen.width and len(sheets[-1]) > 1:
            sheets.append([0])
        sheets[-1].append(place)
    for sheet in sheets:
        grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for title in (titles[place] for place in sheet):
            numeric = title.startswith(">")
            grid.add_column(title.lstrip(">"), justify="right" if numeric else "left", overflow="fold", no_wrap=numeric)
        for row in cells:
            grid.add_row(*(row[place] for place in sheet))
        screen.width = max(screen.width, sum([least[place] + COLUMN_GAP for place in sheet]) - COLUMN_GAP)
        if sheet is not sheets[0]:
            screen.print()
        screen.print(grid)


def _least_width(heading: str, cells: list[str]) -> int:
    from rich.cells import cell_len

    widest = max(map(cell_len, [*heading.lstrip(">").split("\n"), *cells]))
    return widest if heading.startswith(">") else min(widest, LABEL_COLUMNS)


def say(lines: str) -> None:
    print(printable(lines, "\n"), flush=True)
