"""Sessions' windows as text and JSON."""

import math
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from zenify.cli import output, reporting
from zenify.core import config, text
from zenify.core.errors import ZenifyError
from zenify.history import reader
from zenify.history.parts import UNEXPLAINED
from zenify.reports import sessions, wording
from zenify.reports.context.window import ID_CHARS, Window, at_end, peaks
from zenify.reports.sessions import SessionSummary
from zenify.reports.wording import Grid

LEAST_SHARE = 0.005  # of the context, for a part to get a row within its group
CHART_ROWS = 5
CHART_COLUMNS = 64
AXIS_COLUMNS = 7
BARS, PLAIN_BARS = " ▁▂▃▄▅▆▇█", " ...::::#"


class MeasuredSession(NamedTuple):
    path: Path
    window: Window
    damaged_lines: int
    session: SessionSummary | None = None


def read(path: Path, top: int) -> MeasuredSession:
    """Measure the main agent's window, or the subagent's if the file is a subagent's own."""
    try:
        transcript = reader.read(str(path))
    except OSError as error:
        raise ZenifyError(f"{path}: {error.strerror}") from error
    if not transcript.threads:
        notes = ["Is it a Claude Code transcript?", *wording.damage(transcript.damaged_lines)]
        raise ZenifyError(f"{path} holds no request to the model. {' '.join(notes)}")
    found = at_end(transcript.session, transcript.project, transcript.threads[0], top)
    return MeasuredSession(path.absolute(), found, transcript.damaged_lines)


def with_sessions(found: list[MeasuredSession]) -> list[MeasuredSession]:
    """Add each session's title, dates and dollars. Those need its subagents' files and the rest of the history."""
    ids, paths = {measured.window.id for measured in found}, [measured.path for measured in found]
    known = sessions.look_up(ids, config.load(os.getcwd()), paths, reporting.warn, reporting.progress)
    return [measured._replace(session=known.get(measured.window.id)) for measured in found]


def print_json(found: list[MeasuredSession]) -> None:
    def listed(measured: MeasuredSession) -> dict[str, object]:
        facts = {**msgspec.to_builtins(measured.session or {}), **msgspec.to_builtins(measured.window)}
        return {**facts, "path": str(measured.path), "damaged_lines": measured.damaged_lines}

    output.print_json({"sessions": list(map(listed, found))})


def print_text(found: list[MeasuredSession]) -> None:
    parts: list[Grid | str] = [_side_by_side([measured.window for measured in found])]
    for _, window, damaged_lines, session in found:
        facts = [wording.session(session) if session else window.id, f"{window.model} in {window.project}"]
        facts += [wording.accuracy(window), *wording.damage(damaged_lines)]
        if window.final_context_estimated:
            facts.append("No request has measured the final context, so it is an estimate.")
        rows = [(result.tool, result.target, f"{result.tokens:,}", str(result.request)) for result in window.largest]
        largest = Grid(("largest results", "", ">tokens", ">since request"), list(rows))
        parts += ["\n".join(map(text.printable, facts)), _chart(window), largest]
    reporting.show(*parts)


def _side_by_side(windows: list[Window]) -> Grid:
    def row(name: str, sizes: list[int]) -> tuple[str, ...]:
        pairs = zip(sizes, windows, strict=True)
        return name, *(f"{size:,} {wording.share(size, window.final_context):>6}" for size, window in pairs)

    rows = [
        row(label, [sum([window.parts.get(name, 0) for name in names]) for window in windows])
        for label, names in _outline(windows)
    ]
    rows += [
        row("final context", [window.final_context for window in windows]),
        ("requests", *(f"{len(window.timeline):,}" for window in windows)),
        ("compactions", *(f"{window.compactions - window.folds:,}" for window in windows)),
    ]
    if any(window.folds for window in windows):
        rows.append(("folds", *(f"{window.folds:,}" for window in windows)))
    return Grid(("tokens", *(f">{text.printable(window.id[:ID_CHARS])}" for window in windows)), rows)


def _outline(windows: list[Window]) -> Iterator[tuple[str, list[str]]]:
    """Each row's label and the parts that it sums: a group such as `results`, and under it its larger members."""
    shares: dict[str, float] = defaultdict(float)
    for window in windows:
        for name, size in window.parts.items():
            shares[name] += size / (window.final_context or 1)
    groups = defaultdict(list)
    for name in sorted(shares, key=lambda name: -shares[name]):
        groups[name.partition(": ")[0]].append(name)
    for group in sorted(groups, key=lambda name: (name == UNEXPLAINED, -sum(map(shares.__getitem__, groups[name])))):
        members = groups[group]
        if len(members) == 1:
            yield members[0], members
            continue
        yield group, members
        named = [name for name in members if name != group and shares[name] >= LEAST_SHARE]
        yield from ((f"  {name.partition(': ')[2]}", [name]) for name in named)
        if named and (rest := [name for name in members if name not in named]):
            yield "  the rest", rest


def _chart(window: Window) -> str:
    """Context by request, with `^` under each compaction."""
    console = output.console()
    bars = PLAIN_BARS if console.options.ascii_only else BARS
    points = peaks(window.timeline, max(min(CHART_COLUMNS, console.width - AXIS_COLUMNS), 1))
    steps, highest = len(bars) - 1, max(points) or 1
    heights = [math.ceil(point / highest * CHART_ROWS * steps) for point in points]
    labels = {CHART_ROWS - 1: text.tokens(highest), 0: "0"}
    lines = [
        f"{labels.get(row, ''):>{AXIS_COLUMNS - 1}} "
        + "".join(bars[min(max(height - row * steps, 0), steps)] for height in heights)
        for row in reversed(range(CHART_ROWS))
    ]
    marked = {(number - 1) * len(points) // len(window.timeline) for number in window.compacted_before}
    if marked:
        lines.append(" " * AXIS_COLUMNS + "".join("^" if column in marked else " " for column in range(len(points))))
    caption = f"context over {text.plural(len(window.timeline), 'request')}{'; ^ is a compaction' if marked else ''}"
    return "\n".join([*map(str.rstrip, lines), " " * AXIS_COLUMNS + caption])
