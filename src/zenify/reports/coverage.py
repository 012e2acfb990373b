"""What a report's filters let through, in words."""

import math
from datetime import datetime, time, timedelta

from zenify.history.selection import Selection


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
