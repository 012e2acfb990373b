"""What the page covers, what it came to, and when and where that was spent."""

from collections.abc import Callable
from operator import attrgetter
from xml.etree.ElementTree import Element

import tomlkit

from zenify.core import folders, text
from zenify.core.config import Config
from zenify.core.config_keys import PRICE_FIELDS
from zenify.core.prices import DEFAULT_MODEL, Prices
from zenify.history import projects
from zenify.history.selection import CountedWork, History
from zenify.reports import spend, wording
from zenify.reports.cost import Cost
from zenify.reports.cost import view as cost_view
from zenify.reports.dashboard import charts, periods
from zenify.reports.dashboard.markup import disclosure, pasteable, table, tag
from zenify.reports.page import Grid
from zenify.reports.spend import Cell, Totals
from zenify.reports.unit import Unit, unpriced_tokens

RANKED_ROWS = 8


def covered(history: History, spent: Cost) -> list[Element]:
    filters = ", ".join(wording.filters(history.selection))
    exception = "The recommendation and the budgets are judged on your whole history."
    limited = [tag("p.filter", f"Only requests {filters}. {exception}")] if filters else []
    return [tag("p.quiet", " ".join([f"{cost_view.scope(spent)}.", *cost_view.missing(spent)])), *limited]


def unpriced(cells: list[Cell], unit: Unit, config: Config) -> list[Element]:
    if not (models := spend.unpriced_models(cells)):
        return []
    share = wording.share(unpriced_tokens(cells), spend.total(cells).tokens)
    effect = "The dollars leave that out." if unit.in_dollars else "The charts go by tokens instead."
    rates = dict(zip(PRICE_FIELDS, Prices(config).rates(DEFAULT_MODEL) or (), strict=True))
    how = (
        f"Add this to {folders.config_file()}. The rates are those of {DEFAULT_MODEL}, in dollars per million tokens: "
        "change them to yours."
    )
    entry = tag("p", how), pasteable(tomlkit.dumps({"prices": dict.fromkeys(models, rates)}).strip(), "Prices to paste")
    headline = tag("p", tag("b", f"No price is known for {', '.join(models)}"), f": {share} of the tokens. {effect}")
    remedy = [disclosure("Give it a price", *entry)] if unit.in_dollars else entry
    return [tag("aside.notice", headline, *remedy)]


def tiles(spent: Cost, unit: Unit) -> Element:
    whole, cells = spent.totals, spent.cells
    heading = "Total, at least" if cost_view.missing(spent) else "Total"
    if unit.in_dollars:
        most, beside = "Dearest", (f"{text.tokens(whole.tokens)} tokens", "at API list prices")
    else:
        most, beside = "Heaviest", (text.plural(whole.requests, "request"), "input, cache and output")
    shown = [_tile(heading, unit.label(whole), *beside)]
    for noun, key in (("day", attrgetter("day")), ("project", _project_names(cells)), ("model", attrgetter("model"))):
        name, totals = next(iter(unit.ranked(cells, key).items()))
        share = wording.share(unit.amount(totals), unit.amount(whole))
        shown.append(_tile(f"{most} {noun}", unit.label(totals), name, f"{share} of the total"))
    return tag("div.tiles", *shown)


def _tile(heading: str, figure: str, name: str, note: str) -> Element:
    known, plus, missing = figure.partition(" + ")
    amount = tag("b", known, *([tag("small.quiet", plus + missing)] if missing else []))
    return tag("div.tile", tag("span.quiet", heading), amount, tag("span", name), tag("small.quiet", note))


def _project_names(cells: list[Cell]) -> Callable[[Cell], str]:
    """A project goes by its folder's name, or by its path where another has that name too."""
    names = {folder: projects.name(folder) or "(no folder)" for folder in {cell.project for cell in cells}}
    taken = list(names.values())
    unique = {folder: name if taken.count(name) == 1 else folder for folder, name in names.items()}
    return lambda cell: unique[cell.project]


def over_time(works: list[CountedWork], cells: list[Cell], unit: Unit) -> list[Element]:
    shown = periods.of_history(works, cells)
    if shown.noun == "hour":
        noun, totals = "hour", {slot.name: slot.totals for slot in shown.slots if slot.totals}
    else:
        noun, totals = "day", dict(sorted(spend.grouped(cells, attrgetter("day")).items()))
    listed = table(unit.grid(_amounts(noun, totals, unit, spend.total(cells))))
    return [charts.columns(shown, unit), disclosure(f"Each {noun}, as a table", listed)]


def shares(cells: list[Cell], unit: Unit) -> list[Element]:
    def ranking(noun: str, key: Callable[[Cell], str]) -> Element:
        groups = unit.ranked(cells, key)
        if len(rest := list(groups)[RANKED_ROWS:]) > 1:
            others = spend.total(cell for cell in cells if key(cell) in rest)
            groups = {**dict(list(groups.items())[:RANKED_ROWS]), f"{len(rest)} other {noun}s": others}
        grid = unit.grid(_amounts(noun, groups, unit, spend.total(cells)))
        return charts.ranking(grid, [(unit.amount(totals), "c1") for totals in groups.values()])

    return [tag("div.cards", ranking("project", _project_names(cells)), ranking("model", attrgetter("model")))]


def _amounts(noun: str, groups: dict[str, Totals], unit: Unit, whole: Totals) -> Grid:
    def share(totals: Totals) -> str:
        return wording.share(unit.amount(totals), unit.amount(whole)) if unit.amount(totals) else "-"

    rows = [(name, text.tokens(totals.tokens), wording.price(totals), share(totals)) for name, totals in groups.items()]
    return Grid((noun, ">tokens", ">cost", f">share of {'cost' if unit.in_dollars else 'tokens'}"), list(rows))
