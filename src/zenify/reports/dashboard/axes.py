"""A chart's frame. Shapes stretch with the window, and labels are HTML, which stays legible as they do."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from zenify.reports.dashboard.markup import tag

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
