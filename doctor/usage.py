"""What the doctor takes from the user's history. No other part of it knows of `history` or `reports`."""

import math
from functools import cache
from pathlib import Path

from zenify.core.config import Config
from zenify.core.prices import DEFAULT_MODEL, Prices
from zenify.doctor.workspace import DAY_SECONDS
from zenify.history import loader, selection

MONTH_DAYS = 30
LEAST_DAYS = 7  # a shorter history says nothing of a usual month


class PastUse:
    def __init__(self, config: Config) -> None:
        self.config, self.notes = config, list[str]()
        self.history = loader.history(config, warn=self.notes.append)
        self.price = cache(self._price)

    def recommendation(self, folder: Path) -> tuple[str, str | None]:
        from zenify.reports import tune

        best = tune.recommend(self.history, self.config, folder)
        return best.text, best.command

    def _price(self, folder: Path | None) -> tuple[float, str, str]:
        """The dollars of a token that a folder's sessions load, or all sessions; for what period; and on what basis."""
        works = self.history.works
        last = max((work.thread.requests[-1].time for work in works), default=0)
        first = min((work.thread.requests[0].time for work in works), default=0)
        days, usd = min(math.ceil((last - first + 1) / DAY_SECONDS), MONTH_DAYS), 0.0
        # Some subagents load no instructions.
        loading = (work for work in works if work.thread.instruction_files or not work.thread.subagent)
        here = (work for work in loading if not folder or Path(work.project).is_relative_to(folder))
        for request, rates in (pair for work in here for pair in work.counted()):
            if request.time > last - MONTH_DAYS * DAY_SECONDS:
                uncached = selection.prompt_usd(request, rates) / (request.context or 1)
                usd += rates.cache_read * selection.PER_MILLION if request.cache_read else uncached
        if not usd or days < LEAST_DAYS:
            usd = Prices(self.config).ratios(DEFAULT_MODEL).cache_read * selection.PER_MILLION * 1_000
            return usd, "per 1,000 requests", f"on {DEFAULT_MODEL} (too little history here to judge a month)"
        return usd * MONTH_DAYS / days, "a month", "at API prices"
