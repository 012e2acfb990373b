"""The carry cost of each part of the context, and of the results of each tool, command and file."""

from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.history.parts import FIXED, UNEXPLAINED
from zenify.reports.cost import TOP_ROWS, Cost
from zenify.reports.cost import view as cost_view
from zenify.reports.dashboard import charts
from zenify.reports.dashboard.markup import disclosure, table, tag
from zenify.reports.page import Grid
from zenify.reports.unit import Unit

RANKED_PARTS = 12


def by_part(spent: Cost, unit: Unit) -> list[Element]:
    if not spent.parts:
        return []
    cost = ", and its cost is its share of what those prompts cost" if unit.in_dollars else ""
    meaning = (
        "Every request sends the whole context again. A part's carried tokens are its size times the requests that it "
        f"stayed for{cost}. The fixed parts are there from the first request, and the host is Claude Code. "
        "The split is an estimate."
    )
    sizes = {part.name: part.carried_tokens for part in spent.parts}
    grid = unit.grid(cost_view.parts(spent, RANKED_PARTS))
    rest = sum(sizes.values()) - sum([sizes.get(row[0], 0) for row in grid.rows])
    bars = [
        (sizes[name], charts.colour(name)) if name in sizes else (rest, charts.colour(UNEXPLAINED))
        for name, *_ in grid.rows
    ]
    shown = [
        tag("p.quiet", meaning),
        charts.stack(f"All {text.tokens(spent.context.carried_tokens)} carried tokens", sizes),
        charts.ranking(_itemised(grid), bars),
    ]
    if len(sizes) > len(grid.rows):
        shown.append(disclosure(f"All {len(sizes)} parts", table(unit.grid(_itemised(cost_view.parts(spent))))))
    return shown


def _itemised(grid: Grid) -> Grid:
    """The part called `fixed` is only what is left of the fixed parts, which the key above the table sums."""
    rows = [(charts.OTHER_FIXED if name == FIXED else name, *figures) for name, *figures in grid.rows]
    return grid._replace(rows=rows)


def by_result(spent: Cost, unit: Unit, is_cut: bool) -> list[Element]:
    """The tables of tools, commands and files, without any that is empty.

    `is_cut` says that some session began before the period.
    """
    if not spent.tools:
        return []
    note = (
        "A result's carried tokens are its size times the requests that it stayed for, estimated. "
        f"A share is of all {text.tokens(spent.context.carried_tokens)} carried tokens."
        f"{' Results from before the period count only as carried.' if is_cut else ''}"
    )
    lists = {"tool": spent.tools[:TOP_ROWS], "command": spent.commands, "file": spent.files}
    tables = {noun: table(unit.grid(cost_view.carry(noun, found, spent))) for noun, found in lists.items() if found}
    files = [tables.pop("file")] if spent.files else []
    return [tag("p.quiet", note), tag("div.cards", *tables.values()), *files]
