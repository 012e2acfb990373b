"""The dashboard's charts. Whatever one shows on touch or hover is also in text or a table beside it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.history import parts
from zenify.reports.dashboard import periods
from zenify.reports.dashboard.markup import table, tag
from zenify.reports.dashboard.periods import Periods
from zenify.reports.page import Grid, peaks
from zenify.reports.unit import Unit, tokens_tick

MOST_POINTS = 400  # about one a pixel
LEAST_REQUESTS = 8  # the axis is at least this long, or a few requests would be drawn as slabs
MARKS_CHARS = 24  # the characters of labels that fit along a phone's axis
CENT = 0.01
LEAST_KEYED_SHARE = 0.005  # a smaller group would be keyed as 0%
GROUPS = {  # by a part's name up to its colon, in the order of their colours
    parts.FIXED: "fixed parts",
    "results": "tool results",
    "inputs": "tool inputs",
    parts.THINKING: "thinking",
    parts.REPLIES: "replies",
    parts.PROMPTS: "prompts and pastes",
    parts.PASTED: "prompts and pastes",
    "": "other text",
    parts.UNEXPLAINED: "unexplained",
}
OTHER_FIXED = "fixed (not itemised)"
COLOURS = {group: f"c{number}" for number, group in enumerate(dict.fromkeys(GROUPS.values()))}
MOST_STEPS = 4  # on either axis: five labels fit a phone


class Scale(NamedTuple):
    """A vertical axis, from zero to a round number."""

    title: str
    ticks: list[float]
    label: Callable[[float], str]

    def share(self, value: float) -> float:
        return value / self.ticks[-1]


def round_step(most: float, least: float) -> float:
    """The distance between an axis's ticks: 1, 2 or 5 times a power of ten, and at least `least`."""
    rough = max(most / MOST_STEPS, least)
    power = 10.0 ** math.floor(math.log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


def scale(title: str, most: float, label: Callable[[float], str], least_step: float = 1) -> Scale:
    step = round_step(most, least_step)
    return Scale(title, [round(step * count, 2) for count in range(max(math.ceil(most / step), 1) + 1)], label)


def frame(summary: str, up: Scale, across: str, marks: Iterable[tuple[float, str]], *drawn: Element) -> Element:
    """`marks` label the horizontal axis, each at a share of its length."""
    levels = (tag("div.level", tag("span", up.label(tick)), style=f"bottom:{up.share(tick):.2%}") for tick in up.ticks)
    labels = (tag("span", words, style=f"left:{share:.2%}") for share, words in marks)
    width = max(len(up.label(tick)) for tick in up.ticks)
    return tag(
        "figure.chart",
        tag("div.y-title", up.title),
        tag("div.plot", *levels, *drawn, role="img", aria_label=summary),
        tag("div.marks", *labels, aria_hidden="true"),
        tag("div.x-title", across),
        style=f"--gutter:{width}ch",
    )


def columns(shown: Periods, unit: Unit) -> Element:
    used = [(slot.name, slot.totals) for slot in shown.slots if slot.totals]
    top_name, top = max(used, key=lambda pair: unit.amount(pair[1]))
    name, least_step = ("US dollars", CENT) if unit.in_dollars else ("tokens", 1)
    up = scale(f"{name} per {shown.noun}", unit.amount(top), unit.tick, least_step)

    def column(slot: periods.Slot) -> Element:
        if not slot.totals:
            return tag("div")
        bar = tag("i.bar", style=f"height:{up.share(unit.amount(slot.totals)):.2%}")
        reading = tag("span.reading", f"{slot.name}: {unit.label(slot.totals)}")
        # A touch focuses a column. The tab key skips it, since the table below has the same figures.
        return tag("div.top" if slot.totals is top else "div", bar, reading, tabindex=-1)

    count = len(shown.slots)
    room = min(MOST_STEPS, MARKS_CHARS // max(len(slot.mark) for slot in shown.slots))
    step = math.ceil(count / room)
    marks = [((place + 0.5) / count, shown.slots[place].mark) for place in range(0, count, step)]
    summary = f"{up.title}; the most is {unit.label(top)}, {top_name}"
    return frame(summary, up, shown.across, marks, tag("div.columns", *map(column, shown.slots)))


def contexts(timeline: list[int], restarts: Sequence[int], budget_tokens: int, whose: str) -> Element:
    """A chart of the context at each request.

    `restarts` holds the numbers, from 1, of the requests that followed a restart. Lines are named in a key, clear of
    the data.
    """
    points, count = peaks(timeline, MOST_POINTS), max(len(timeline), LEAST_REQUESTS)
    up = scale(f"{whose}context, in tokens", max(*points, budget_tokens), tokens_tick)
    width = 100 * len(timeline) / count / len(points)
    outline = "".join(f"V{100 - up.share(point) * 100:.1f}H{(n + 1) * width:.2f}" for n, point in enumerate(points))
    shapes = [tag("path.context", d=f"M0 100{outline}V100Z")]
    shapes += [tag("path.compaction", d=f"M{(number - 1) / count * 100:.2f} 0V100") for number in restarts]
    drawn = [tag("svg", *shapes, viewBox="0 0 100 100", preserveAspectRatio="none")]
    keys = [tag("span", tag("i.area"), f"peak {text.tokens(max(points))}")]
    if budget_tokens:
        drawn.append(tag("div.budget", style=f"bottom:{up.share(budget_tokens):.2%}"))
        keys.append(tag("span", tag("i.dashed"), f"budget {text.tokens(budget_tokens)}"))
    if restarts:
        keys.append(tag("span", tag("i.dotted"), text.plural(len(restarts), "restart")))
    step = round(round_step(count, 2))
    marks = [((number - 0.5) / count, f"{number:,}") for number in (1, *range(step, count + 1, step))]
    chart = frame(f"Context by request; the peak is {max(points):,} tokens", up, "request", marks, *drawn)
    chart.append(tag("figcaption.keys", *keys))
    return chart


def colour(part: str) -> str:
    return COLOURS[_group(part)]


def _group(part: str) -> str:
    return GROUPS.get(part.partition(":")[0], GROUPS[""])


def stack(caption: str, sizes: Mapping[str, int]) -> Element:
    """One bar of the parts of a context, by group, with each group's share beneath."""
    groups = Counter(dict.fromkeys(COLOURS, 0))
    for name, tokens in sizes.items():
        groups[_group(name)] += tokens
    shown = +groups
    bar = tag("div.stack", *(tag(f"i.{COLOURS[name]}", style=f"flex:{size}") for name, size in shown.items()))
    shares = {name: size / shown.total() for name, size in shown.items()}
    keys = (
        tag("span", tag(f"i.{COLOURS[name]}"), f"{name} {share:.0%}")
        for name, share in shares.items()
        if share > LEAST_KEYED_SHARE
    )
    return tag("figure", tag("figcaption", caption), bar, tag("div.keys", *keys))


def ranking(grid: Grid, lengths: Iterable[tuple[float, str]]) -> Element:
    """A table with a bar under each row's name: its length, and its colour."""
    bars = list(lengths)
    most = max((length for length, _ in bars), default=0) or 1
    drawn = table(grid)
    for row, (length, shade) in zip(drawn.iterfind("table/tbody/tr"), bars, strict=True):
        row[0].append(tag(f"i.rank.{shade}", style=f"width:{max(length, 0) / most:.1%}"))
    return drawn
