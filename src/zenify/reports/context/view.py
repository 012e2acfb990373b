"""Sessions' windows as text and as JSON."""

import math
from collections import defaultdict
from collections.abc import Iterator

from msgspec import to_builtins

from zenify.core import text
from zenify.history.parts import UNEXPLAINED
from zenify.reports import wording
from zenify.reports.context import Window
from zenify.reports.page import ID_CHARS, Block, Grid, peaks

LEAST_SHARE = 0.005  # of the context, for a part to get a row within its group
CHART_ROWS = 5
CHART_COLUMNS = 64
AXIS_COLUMNS = 7
BARS, PLAIN_BARS = " ▁▂▃▄▅▆▇█", " ...::::#"


def as_json(windows: list[Window]) -> dict[str, object]:
    return {"sessions": [(fields.pop("session") or {}) | fields for fields in to_builtins(windows)]}


def page(windows: list[Window], columns: int, ascii_only: bool) -> Iterator[Block]:
    yield _side_by_side(windows)
    for window in windows:
        facts = [wording.session(window.session) if window.session else window.id]
        facts += [f"{window.model} in {window.project}", _accuracy(window), *wording.damage(window.damaged_lines)]
        if window.final_context_estimated:
            facts.append("No request has measured the final context, so it is an estimate.")
        rows = [(result.tool, result.target, f"{result.tokens:,}", str(result.request)) for result in window.largest]
        yield "\n".join(map(text.printable, facts))
        yield _chart(window, columns, PLAIN_BARS if ascii_only else BARS)
        yield Grid(("largest results", "", ">tokens", ">since request"), list(rows))


def _accuracy(window: Window) -> str:
    ratio = f"{window.chars_per_token:.2f} characters a token"
    if not window.calibration_gaps:
        return f"{ratio}: the model's usual ratio, as no gap between requests could calibrate it"
    error = "no error bar" if window.error is None else f"median error {window.error:.1%}"
    return f"{ratio}, measured on {text.plural(window.calibration_gaps, 'gap')}; {error}"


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


def _chart(window: Window, columns: int, bars: str) -> str:
    """Context by request, with `^` under each compaction."""
    points = peaks(window.timeline, max(min(CHART_COLUMNS, columns - AXIS_COLUMNS), 1))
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
