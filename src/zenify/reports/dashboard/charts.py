"""The dashboard's charts. Shapes stretch with the window, and labels are HTML, which stays legible as they do."""

from datetime import date, timedelta
from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.reports import wording
from zenify.reports.context import window
from zenify.reports.context.window import Window
from zenify.reports.dashboard.markup import tag
from zenify.reports.spend import Totals

MOST_POINTS = 400  # about one a pixel
MOST_CALENDAR_DAYS = 120  # over a longer span, idle days are left out
HEADROOM = 1.08
PARTS = ("fixed", "prompts and replies", "Read", "search", "Bash", "subagents", "MCP", "other")  # in colour order


def _plot(label: str, top: str, ends: tuple[str, str], *shapes: Element, over: tuple[Element, ...] = ()) -> Element:
    drawing = tag("svg", *shapes, viewBox="0 0 100 100", preserveAspectRatio="none", role="img", aria_label=label)
    axis = tag("div.axis", *(tag("span", end) for end in ends))
    return tag("figure", tag("div.axis", top), tag("div.plot", drawing, *over), axis)


def spend_by_day(days: dict[str, Totals]) -> Element:
    """In dollars, unless nothing has a price."""
    first, last = date.fromisoformat(min(days)), date.fromisoformat(max(days))
    calendar = (last - first).days < MOST_CALENDAR_DAYS
    shown = [str(first + timedelta(days=n)) for n in range((last - first).days + 1)] if calendar else sorted(days)
    priced = any(totals.usd for totals in days.values())
    heights = {day: totals.usd if priced else totals.tokens for day, totals in days.items()}
    most, width = max(heights.values()) or 1, 100 / len(shown)
    bars = [
        tag(
            "rect.bar",
            tag("title", f"{day}: {wording.price(days[day])}, {text.tokens(days[day].tokens)} tokens"),
            x=f"{(place + 0.1) * width:.3f}",
            width=f"{0.8 * width:.3f}",
            y=f"{100 - (height := heights[day] / most * 100):.2f}",
            height=f"{height:.2f}",
        )
        for place, day in enumerate(shown)
        if day in days
    ]
    top = f"most in a day: {wording.usd(most) if priced else text.tokens(most) + ' tokens'}"
    ends = str(first), str(last) if last > first else ""
    return _plot("Spend by day", top if calendar else f"{top}; idle days are left out", ends, *bars)


def context_over_time(one: Window, budget_tokens: int) -> Element:
    points = window.peaks(one.timeline, MOST_POINTS)
    ceiling, width = (max(*points, budget_tokens) or 1) * HEADROOM, 100 / len(points)
    outline = "".join(f"V{100 - point / ceiling * 100:.1f}H{(n + 1) * width:.2f}" for n, point in enumerate(points))
    shapes = [tag("path.context", d=f"M0 100{outline}V100Z")]
    for number in one.compacted_before:
        shapes.append(tag("path.compaction", d=f"M{(number - 1) / len(one.timeline) * 100:.2f} 0V100"))
    over: tuple[Element, ...] = ()
    if budget_tokens:
        level = f"bottom:{budget_tokens / ceiling:.1%}"
        over = (tag("div.budget", tag("span", f"budget {text.tokens(budget_tokens)}"), style=level),)
    compactions = f"; {text.plural(one.compactions, 'compaction')} (dotted)" if one.compacted_before else ""
    top, ends = f"peak {text.tokens(max(points))} tokens{compactions}", ("request 1", f"{len(one.timeline):,}")
    return _plot(f"Context by request: {top}", top, ends, *shapes, over=over)


def composition(one: Window) -> Element:
    """A stacked bar of the final context, with its parts named beneath."""
    sizes = dict.fromkeys(PARTS, 0) | {"fixed": one.fixed, "prompts and replies": one.base - one.fixed}
    for family, tokens in one.families.items():
        sizes[family if family in sizes else "MCP"] += tokens
    shown = [(colour, name, tokens) for colour, (name, tokens) in enumerate(sizes.items()) if tokens]
    bar = tag("div.stack", *(tag(f"i.c{colour}", style=f"flex:{tokens}", title=name) for colour, name, tokens in shown))
    keys = (tag("span", tag(f"i.c{colour}"), f"{name} {text.tokens(tokens)}") for colour, name, tokens in shown)
    caption = tag("div.axis", f"what filled the final {text.tokens(one.final_context)}", title=wording.accuracy(one))
    return tag("figure", caption, bar, tag("div.keys", *keys))
