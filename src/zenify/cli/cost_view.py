"""The cost report as text, JSON and CSV."""

import csv
import sys
from collections.abc import Sequence

import msgspec

from zenify.cli import output, reporting
from zenify.core import text
from zenify.reports import cost, sessions, wording
from zenify.reports.cost import Cost, brief
from zenify.reports.cost.carry import Carry
from zenify.reports.cost.comparison import Comparison
from zenify.reports.sessions import SessionSummary
from zenify.reports.spend import Cell, Totals
from zenify.reports.wording import Grid

FORMULA_STARTS = ("=", "+", "-", "@")  # a spreadsheet would run such a cell
SESSION_FIELDS = tuple(name for name in SessionSummary.__struct_fields__ if name not in ("id", "totals"))
TOP_SESSIONS = 5


def print_text(
    report: Cost, cells: list[Cell], by: str | None, top: int | None, earlier: Comparison | None = None
) -> None:
    """Every table."""
    listed = list(sessions.describe(cells).values())
    heading = [wording.scope(report), *(map(wording.session, listed) if len(listed) == 1 else ())]
    parts: list[Grid | str] = ["\n".join(heading), wording.kinds(report), "\n".join(wording.pricing(report))]
    if earlier:
        parts += [wording.comparison(report, earlier), wording.growth(earlier)]
    if by:
        parts += _breakdown(report, cells, listed, by, top)
    else:
        lists = {"tool": report.tools[: top or reporting.TOP], "file": report.files, "command": report.commands}
        parts.append(wording.sessions(listed[: top or TOP_SESSIONS] if len(listed) > 1 else ()))
        parts += [wording.habits(report), wording.parts(report, top or reporting.TOP)]
        parts += [*(wording.carry(noun, rows, report) for noun, rows in lists.items()), wording.carry_note(report)]
    reporting.show(*parts, *wording.damage(report.damaged_lines))
    _end("")


def print_brief(report: Cost, cells: list[Cell], by: str | None, top: int | None, earlier: Comparison | None) -> None:
    """The total, where most of it went, and whatever makes it wrong."""
    listed = list(sessions.describe(cells).values())
    heading = [*(map(wording.session, listed) if len(listed) == 1 else ()), brief.total(report)]
    parts: list[Grid | str] = ["\n".join([*heading, *([wording.comparison(report, earlier)] if earlier else [])])]
    if by:
        parts += _breakdown(report, cells, listed, by, top)
    else:
        grew = brief.growth(earlier) if earlier and earlier.grew else None
        parts += [brief.context(report), brief.parts(report), grew or brief.dearest(listed if len(listed) > 1 else [])]
    caveats = *wording.unpriced(report.unpriced_models), *wording.missing(report), *wording.damage(report.damaged_lines)
    reporting.show(*parts, " ".join(caveats))
    _end("`--details` has every table.")


def _breakdown(
    report: Cost, cells: list[Cell], listed: list[SessionSummary], by: str, top: int | None
) -> list[Grid | str]:
    if by == "tool":
        return [wording.carry("tool", report.tools[:top], report), wording.carry_note(report)]
    if by == "part":
        return [wording.parts(report, top), wording.carry_note(report)]
    return [wording.sessions(listed[:top]) if by == "session" else wording.groups(by, cost.breakdown(cells, by, top))]


def _end(more: str) -> None:
    reporting.end(more, "zenify tune", "to see what would lower it")


def with_names(cells: list[Cell], places: list[str], by: str | None, top: int | None) -> list[Cell]:
    """Name as many sessions as a view can show. Other breakdowns show one at most, in their heading."""
    most = top if by == "session" else 1 if by else top or TOP_SESSIONS
    return sessions.named(cells, places, set(list(sessions.describe(cells))[:most]))


def print_json(
    report: Cost,
    cells: list[Cell],
    by: str,
    top: int | None,
    earlier: Comparison | None = None,
    folders: Sequence[str] = (),
) -> None:
    extra = {"previous": msgspec.to_builtins(earlier), "folders": list(folders)}
    output.print_json({**msgspec.to_builtins(report), **extra, "by": by, "rows": _rows(report, cells, by, top)})


def print_csv(report: Cost, cells: list[Cell], by: str, top: int | None) -> None:
    columns = Carry.__struct_fields__[1:] if by in ("tool", "part") else Totals.__struct_fields__
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow((by, *columns, *(SESSION_FIELDS if by == "session" else ())))
    writer.writerows(map(_cell, row.values()) for row in _rows(report, cells, by, top))
    for note in (*wording.missing(report), *wording.damage(report.damaged_lines)):
        reporting.warn(note)


def _rows(report: Cost, cells: list[Cell], by: str, top: int | None) -> list[dict[str, object]]:
    fields = msgspec.structs.asdict
    if by in ("tool", "part"):
        return [fields(carry) for carry in (report.tools if by == "tool" else report.parts)[:top]]
    if by == "session":
        return [
            {"name": session.id, **fields(session.totals), **{name: getattr(session, name) for name in SESSION_FIELDS}}
            for session in list(sessions.describe(cells).values())[:top]
        ]
    return [{"name": name, **fields(totals)} for name, totals in cost.breakdown(cells, by, top).items()]


def _cell(value: object) -> object:
    if isinstance(value, str):
        return ("'" if value.lstrip().startswith(FORMULA_STARTS) else "") + text.printable(value)
    return f"{value:.6f}" if isinstance(value, float) else value
