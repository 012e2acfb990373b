"""What a report ranks and draws by: dollars, or tokens where most of the use has no price."""

from collections.abc import Callable
from typing import NamedTuple

from zenify.core import text
from zenify.reports import spend, wording
from zenify.reports.page import Grid
from zenify.reports.spend import Cell, Totals


class Unit(NamedTuple):
    in_dollars: bool

    @classmethod
    def of(cls, cells: list[Cell]) -> "Unit":
        whole = spend.total(cells)
        return cls(bool(whole.usd) and unpriced_tokens(cells) * 2 <= whole.tokens)

    def amount(self, totals: Totals) -> float:
        return totals.usd if self.in_dollars else totals.tokens

    def label(self, totals: Totals) -> str:
        return wording.price(totals) if self.in_dollars else f"{text.tokens(totals.tokens)} tokens"

    def tick(self, amount: float) -> str:
        if not self.in_dollars:
            return tokens_tick(amount)
        return f"${amount:,.0f}" if amount == round(amount) else wording.usd(amount)

    def ranked(self, cells: list[Cell], key: Callable[[Cell], str]) -> dict[str, Totals]:
        return dict(sorted(spend.grouped(cells, key).items(), key=lambda group: -self.amount(group[1])))

    def grid(self, grid: Grid) -> Grid:
        """A table without its cost columns if the page goes by tokens, since most of the cost would be missing."""
        place = next((place for place, words in enumerate(grid.headings) if words.startswith(">cost")), None)
        if self.in_dollars or place is None:
            return grid
        after = place + (2 if grid.headings[place + 1 : place + 2] == (">share",) else 1)
        return Grid(grid.headings[:place] + grid.headings[after:], [row[:place] + row[after:] for row in grid.rows])


def unpriced_tokens(cells: list[Cell]) -> int:
    return sum([cell.totals.tokens for cell in cells if cell.totals.unpriced_requests])


def tokens_tick(tokens: float) -> str:
    """An exact label for a tick, since `text.tokens` would round 1,500 to 2k."""
    scale, suffix = next(pair for pair in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if max(tokens, 1) >= pair[0])
    return f"{tokens / scale:g}{suffix}"
