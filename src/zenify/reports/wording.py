"""The words that several reports share: amounts, sessions, filters, and what a total leaves out."""

import math
from collections.abc import Iterable
from datetime import datetime, time, timedelta

from zenify.core import folders, text
from zenify.history import projects
from zenify.history.selection import Selection
from zenify.reports.page import ID_CHARS, Grid
from zenify.reports.sessions import SessionSummary
from zenify.reports.spend import Totals

TITLE_CHARS = 60


def usd(amount: float) -> str:
    return f"${amount:,.2f}"


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def price(totals: Totals, unrecorded_agents: int = 0) -> str:
    """A cost as text: the dollars that are known, and what they leave out."""
    counts = {"unpriced": totals.unpriced_requests, "unrecorded": unrecorded_agents}
    missing = [word for word, count in counts.items() if count]
    known = totals.usd or totals.unpriced_requests < totals.requests or not missing
    return " + ".join([usd(totals.usd), *missing] if known else missing)


def days(first: str | None, last: str | None) -> str:
    return f"{first}" if first == last else f"{first} to {last}"


def session(summary: SessionSummary) -> str:
    """`1284c080 "Fix the parser" · app (main) · 2026-03-02 to 2026-03-03 · $12.40`, on one printable line."""
    short_id, title, *facts = _facts(summary)
    return text.printable(" · ".join(filter(None, [f'{short_id} "{title}"' if title else short_id, *facts])))


def sessions(listed: Iterable[SessionSummary]) -> Grid:
    return Grid(("session", "title", "project", "days", ">cost"), list(map(_facts, listed)))


def _facts(summary: SessionSummary) -> tuple[str, ...]:
    about = text.shorten(summary.title, TITLE_CHARS), place(summary), days(summary.first_day, summary.last_day)
    return summary.id[:ID_CHARS], *about, price(summary.totals, summary.unrecorded_agents)


def place(summary: SessionSummary) -> str:
    return projects.name(summary.project) + (f" ({summary.branch})" if summary.branch else "")


def unpriced(models: list[str]) -> list[str]:
    remedy = f"Add [prices.MODEL] to {folders.config_file()}."
    return [f"Unpriced, so left out of the dollars: {', '.join(models)}. {remedy}"] if models else []


def damage(lines: int) -> list[str]:
    return [f"Skipped {text.plural(lines, 'damaged line')}."] if lines else []


def filters(selection: Selection) -> list[str]:
    """A phrase for each filter, such as `in project app` or `from 2026-03-02`. A whole history has none."""
    named = [f"in project {selection.project}"] if selection.project else []
    if math.isfinite(selection.since):
        named.append(f"from {_limit(selection.since, closing=False)}")
    if math.isfinite(selection.until):
        named.append(f"up to {_limit(selection.until, closing=True)}")
    return named


def _limit(seconds: float, closing: bool) -> str:
    """A limit on time, as the user gave it. A closing date is stored as the midnight after it."""
    try:
        moment = datetime.fromtimestamp(seconds)
        if moment.time() == time():
            return (moment - timedelta(days=closing)).date().isoformat()
    except (ValueError, OverflowError, OSError):  # an age of thousands of years
        return "the beginning"
    return moment.isoformat(" ", "minutes")
