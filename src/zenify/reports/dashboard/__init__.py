"""One HTML page of the reports. It has no script and loads nothing."""

from pathlib import Path

from zenify.core.config import Config
from zenify.history.selection import History, Selection
from zenify.reports import cost, tune, wording
from zenify.reports.cost import view
from zenify.reports.dashboard import carried, markup, overview, recommendation, savings, session_cards
from zenify.reports.dashboard.markup import table, tag
from zenify.reports.tune.tuner import Tuner
from zenify.reports.unit import Unit


def page(history: History, config: Config) -> bytes:
    works, spent = history.works, cost.measure(history)
    cells, unit = spent.cells, Unit.of(spent.cells)
    # A setting outlasts the days and the project that a page may be narrowed to, so it is judged on all of them.
    tuner = Tuner(history.within(Selection()), config, Path.cwd())
    tuned = tune.report(tuner)
    is_cut = any(work.thread.requests[0].time < history.selection.since for work in works)
    sections = [  # each with its link and its heading
        ("When", "When it went", overview.over_time(works, cells, unit)),
        ("Projects", "Projects and models", overview.shares(cells, unit)),
        ("Sessions", "The heaviest sessions", session_cards.heaviest(history, cells, tuner, unit)),
        ("Context", "What filled the context", carried.by_part(spent, unit)),
        ("Tools", "The heaviest tool results", carried.by_result(spent, unit, is_cut)),
        ("Saved", "What zenify has saved", savings.so_far(history, config, unit)),
        ("Budgets", "What a budget would save", savings.replayed(tuner, tuned.recommendation.option)),
        ("Totals", "Totals", [tag("div.cards", table(unit.grid(view.kinds(spent))), table(view.habits(spent)))]),
    ]
    shown = [(link, title, children) for link, title, children in sections if children]
    sources = [view.price_list(spent)] if unit.in_dollars else []
    sources += [f"Read from {', '.join(spent.folders)}.", *wording.damage(spent.damaged_lines)]
    return markup.document(
        "zenify: where the context went",
        Path(__file__).with_name("dashboard.css").read_text(encoding="utf-8"),
        tag("header", tag("h1", "Where the context went"), *overview.covered(history, spent)),
        tag(
            "main",
            *overview.unpriced(cells, unit, config),
            overview.tiles(spent, unit),
            recommendation.panel(tuned, tuner.outlook),
            tag("nav", *(tag("a", link, href=f"#{link.lower()}") for link, _, _ in shown), aria_label="Sections"),
            *(tag("section", tag("h2", title), *children, id=link.lower()) for link, title, children in shown),
        ),
        tag("footer", *(tag("p", line) for line in sources)),
    )
