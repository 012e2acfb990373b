"""Sessions' windows as text and JSON."""

import math
from pathlib import Path
from typing import NamedTuple

import msgspec

from zenify.cli import output, reporting
from zenify.core import text
from zenify.core.errors import ZenifyError
from zenify.history import reader
from zenify.reports import wording
from zenify.reports.context import window
from zenify.reports.context.window import Window
from zenify.reports.wording import Grid

LABEL_COLUMNS, SESSION_COLUMNS = 26, 17
CHART_ROWS = 5
CHART_COLUMNS = 64
AXIS_COLUMNS = 7
BARS, PLAIN_BARS = " ▁▂▃▄▅▆▇█", " ...::::#"


class Found(NamedTuple):
    path: Path
    window: Window
    damaged_lines: int


def read(path: Path, top: int) -> Found:
    """The main agent's window; in a subagent's own file, the subagent's."""
    try:
        transcript = reader.read(str(path))
    except OSError as error:
        raise ZenifyError(f"{path}: {error.strerror}") from error
    if not transcript.threads:
        notes = ["Is it a Claude Code transcript?", *wording.damage(transcript.damaged_lines)]
        raise ZenifyError(f"{path} holds no request to the model. {' '.join(notes)}")
    found = window.at_end(transcript.session, transcript.project, transcript.threads[0], top)
    return Found(path.absolute(), found, transcript.damaged_lines)


def print_json(found: list[Found]) -> None:
    sessions = [
        {**msgspec.to_builtins(one.window), "path": str(one.path), "damaged_lines": one.damaged_lines} for one in found
    ]
    output.print_json({"sessions": sessions})


def print_text(found: list[Found]) -> None:
    windows, across = [one.window for one in found], max((output.console().width - LABEL_COLUMNS) // SESSION_COLUMNS, 1)
    parts: list[Grid | str] = [_side_by_side(windows[n : n + across]) for n in range(0, len(windows), across)]
    for _, one, damaged_lines in found:
        facts = [f"{one.id}: {one.model} in {one.project}", wording.accuracy(one), *wording.damage(damaged_lines)]
        if one.final_context_estimated:
            facts.append("It ends in a compaction, so the final context is an estimate.")
        rows = [(result.tool, result.target, f"{result.tokens:,}", str(result.request)) for result in one.largest]
        largest = Grid(("largest results", "", ">tokens", ">since request"), list(rows))
        parts += ["\n".join(map(text.printable, facts)), _chart(one), largest]
    reporting.show(*parts)


def _side_by_side(windows: list[Window]) -> Grid:
    def row(name: str, sizes: list[int]) -> tuple[str, ...]:
        pairs = zip(sizes, windows, strict=True)
        return name, *(f"{size:,} {wording.share(size, one.final_context):>6}" for size, one in pairs)

    names = sorted({name for one in windows for name in one.families})
    families = {name: [one.families.get(name, 0) for one in windows] for name in names}
    rows = [row(name, sizes) for name, sizes in sorted(families.items(), key=lambda item: -sum(item[1])) if any(sizes)]
    rows += [
        row("base", [one.base for one in windows]),
        row("  fixed: the first request", [one.fixed for one in windows]),
        row("  prompts and replies", [one.base - one.fixed for one in windows]),
        row("final context", [one.final_context for one in windows]),
        ("requests", *(f"{len(one.timeline):,}" for one in windows)),
        ("compactions", *(f"{one.compactions:,}" for one in windows)),
    ]
    return Grid(("tokens", *(f">{text.printable(one.id[: window.ID_CHARS])}" for one in windows)), rows)


def _chart(one: Window) -> str:
    """Context by request, with `^` under each compaction."""
    console = output.console()
    bars = PLAIN_BARS if console.options.ascii_only else BARS
    points = window.peaks(one.timeline, max(min(CHART_COLUMNS, console.width - AXIS_COLUMNS), 1))
    steps, highest = len(bars) - 1, max(points) or 1
    heights = [math.ceil(point / highest * CHART_ROWS * steps) for point in points]
    labels = {CHART_ROWS - 1: text.tokens(highest), 0: "0"}
    lines = [
        f"{labels.get(row, ''):>{AXIS_COLUMNS - 1}} "
        + "".join(bars[min(max(h - row * steps, 0), steps)] for h in heights)
        for row in reversed(range(CHART_ROWS))
    ]
    marked = {(number - 1) * len(points) // len(one.timeline) for number in one.compacted_before}
    if marked:
        lines.append(" " * AXIS_COLUMNS + "".join("^" if column in marked else " " for column in range(len(points))))
    caption = f"context over {text.plural(len(one.timeline), 'request')}{'; ^ is a compaction' if marked else ''}"
    return "\n".join([*map(str.rstrip, lines), " " * AXIS_COLUMNS + caption])
