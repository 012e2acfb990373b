"""What zenify has saved, and what each way of keeping a budget would save."""

from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.core.config import Config
from zenify.history.selection import History
from zenify.reports import gain
from zenify.reports.dashboard import restarts
from zenify.reports.dashboard.markup import disclosure, sentence, table, tag
from zenify.reports.dashboard.recommendation import passed_over
from zenify.reports.gain import installation
from zenify.reports.gain import view as gain_view
from zenify.reports.page import Grid
from zenify.reports.replay import view as replay_view
from zenify.reports.simulation import scenarios, sweep
from zenify.reports.simulation import wording as sweep_wording
from zenify.reports.simulation.sweep import Option
from zenify.reports.simulation.wording import POLICIES
from zenify.reports.tune.tuner import Tuner
from zenify.reports.unit import Unit

MEANING = (
    "The net change from what your whole history costs with Claude Code alone, had the context been restarted at each "
    "size: by a fold, by Claude Code's own summary, or by zenify's question and a /clear. By cost, each session and "
    "subagent has a size of its own. Each is an estimate, and assumes that the work took the same steps."
)


def so_far(history: History, config: Config, unit: Unit) -> list[Element]:
    """What zenify has saved. This is empty until it has restarted a context."""
    installed = installation.find(history.all_threads)
    if not installed.time:
        return []
    report = gain.report(installed.since(history), installed, config)
    if not report.net.count:
        return []
    start = "In this period" if history.selection.since > installed.time else gain_view.start(report)
    return [
        tag("p", f"{start}: {gain_view.happened(report)}. ", tag("b", gain_view.verdict(report))),
        table(unit.grid(gain_view.totals(report))),
        *restarts.listed(report, history.works),
        sentence(f"{gain_view.SAME_STEPS} `zenify gain --details` has the method.", "p.quiet"),
    ]


def replayed(tuner: Tuner, advised: Option | None) -> list[Element]:
    """The sweep that the recommendation was chosen from, so at the same prices and on the same history."""
    assumptions = tag("ul.quiet", *(sentence(line, "li") for line in replay_view.ASSUMPTIONS))
    by_policy = sweep.run(tuner.simulation, tuner.config, tuner.outlook.sizes)
    options = list(by_policy.values())
    sizes = sorted({option.size for option in options if option.kind in POLICIES} - {0})
    if not any(option.restarts for option in options):
        shown = [tag("p", f"Nothing: no budget, down to {text.tokens(sizes[0])}, would have restarted a context here.")]
    else:
        rows = [("by cost", [option for option in options if option.kind == scenarios.FOLD_BY_COST])]
        rows += [(text.tokens(size), [by_policy[kind, size] for kind in POLICIES]) for size in sizes]
        shown = [
            tag("p.quiet", f"{MEANING} {tuner.price_list}"),
            *map(sentence, passed_over([option for _, row in rows for option in row], advised, tuner.outlook)),
            _by_size(rows, {"yours": tuner.in_force, "advised": advised}),
            sentence(sweep_wording.FOLD_NOTE, "p.quiet"),
        ]
    if any(option.usd.saved_share for option in options if option.family not in POLICIES):
        shown.append(disclosure("The host's other settings", table(replay_view.host_settings(options))))
    return [*shown, disclosure("Assumptions", assumptions)]


def _by_size(rows: list[tuple[str, list[Option]]], marks: dict[str, Option | None]) -> Element:
    """A table with a row for each size and a column for each policy. A cell has the change and its restarts."""
    drawn = table(Grid(("budget", *POLICIES.values()), [(size, "", "", "") for size, _ in rows]))
    most = max(abs(option.usd.saved_share) for _, options in rows for option in options) or 1
    for (_, options), row in zip(rows, drawn.iterfind("table/tbody/tr"), strict=True):
        for option, cell in zip(options, row[1:], strict=False):  # only a fold goes by cost
            cell.append(tag("b", sweep_wording.change(option.usd)))
            cell.extend(tag("mark", word) for word, marked in marks.items() if marked == option)
            if share := option.usd.saved_share:
                cell.append(tag("i.rank.c1" if share > 0 else "i.rank.loss", style=f"width:{abs(share) / most:.1%}"))
                cell.append(tag("small.quiet", sweep_wording.happened(option)))
    drawn.set("class", "grid wide sweep")
    return drawn
