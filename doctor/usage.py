"""What a token that every session loads costs this user, by their history."""

import math
from functools import cache
from itertools import starmap
from pathlib import Path

from zenify.core.config import Config
from zenify.core.prices import DEFAULT_MODEL, Prices
from zenify.history import loader, selection

DAY_SECONDS, MONTH_DAYS = 86_400, 30
LEAST_DAYS = 7  # a shorter history says nothing of a usual month


class PastUse:
    def __init__(self, config: Config) -> None:
        self.config, self.notes = config, list[str]()
        self.history = loader.history(config, warn=self.notes.append)
        self.price = cache(self._price)

    def _price(self, folder: Path | None) -> tuple[float, str, str]:
        """The dollars of a token that a folder's sessions load, or all sessions; for what period; and on what basis."""
        works = self.history.works
        last = max((work.thread.requests[-1].time for work in works), default=0)
        first = min((work.thread.requests[0].time for work in works), default=0)
        days = min(math.ceil((last - first + 1) / DAY_SECONDS), MONTH_DAYS)
        # Some subagents load no instructions.
        loading = (work for work in works if work.thread.instruction_files or not work.thread.subagent)
        here = (work for work in loading if not folder or Path(work.project).is_relative_to(folder))
        recent = (pair for work in here for pair in work.counted() if pair[0].time > last - MONTH_DAYS * DAY_SECONDS)
        usd = sum(starmap(selection.prefix_token_usd, recent))
        if not usd or days < LEAST_DAYS:
            usd = Prices(self.config).ratios(DEFAULT_MODEL).cache_read * selection.PER_MILLION * 1_000
            return usd, "per 1,000 requests", f"on {DEFAULT_MODEL} (too little history here to judge a month)"
        return usd * MONTH_DAYS / days, "a month", "at API prices"
