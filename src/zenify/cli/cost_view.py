"""The cost report as text, JSON and CSV."""

import csv
import sys

import msgspec

from zenify.cli import output, reporting
from zenify.core import text
from zenify.reports import cost, wording
from zenify.reports.cost import Cost
from zenify.reports.cost.carry import Carry
from zenify.reports.spend import Cell, Totals
from zenify.reports.wording import Grid

FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would run such a cell


def print_text(report: Cost, cells: list[Cell], by: str | None, top: int | None) -> None:
    parts: list[Grid | str] = [wording.scope(report), wording.kinds(report), "\n".join(wording.pricing(report))]
    if by == "tool":
        parts += [wording.carry("tool", report.tools[:top], report), wording.carry_note(report)]
    elif by:
        parts.append(wording.groups(by, cost.breakdown(cells, by, top)))
    else:
        lists = {"tool": report.tools[: top or reporting.TOP], "file": report.files, "command": report.commands}
        parts += [wording.habits(report), *(wording.carry(noun, rows, report) for noun, rows in lists.items())]
        parts.append(wording.carry_note(report))
    reporting.show(*parts, *wording.damage(report.damaged_lines))


def print_json(report: Cost, cells: list[Cell], by: str, top: int | None) -> None:
    output.print_json({**msgspec.to_builtins(report), "by": by, "rows": _rows(report, cells, by, top)})


def print_csv(report: Cost, cells: list[Cell], by: str, top: int | None) -> None:
    columns = Carry.__struct_fields__[1:] if by == "tool" else Totals.__struct_fields__
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow((by, *columns))
    writer.writerows(map(_cell, row.values()) for row in _rows(report, cells, by, top))
    for note in wording.damage(report.damaged_lines):
        reporting.warn(note)


def _rows(report: Cost, cells: list[Cell], by: str, top: int | None) -> list[dict[str, object]]:
    if by == "tool":
        return [msgspec.structs.asdict(tool) for tool in report.tools[:top]]
    return [{"name": name, **msgspec.structs.asdict(totals)} for name, totals in cost.breakdown(cells, by, top).items()]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if value.lstrip().startswith(FORMULA_STARTS) else "") + text.printable(value)
    return f"{value:.6f}" if isinstance(value, float) else value
