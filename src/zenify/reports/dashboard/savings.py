"""What to do, what zenify has saved, and what each way of keeping a budget would save."""

from xml.etree.ElementTree import Element

from zenify.core import text
from zenify.core.config import Config
from zenify.history.selection import History
from zenify.reports import gain, replay
from zenify.reports.dashboard.markup import disclosure, pasteable, sentence, table, tag
from zenify.reports.dashboard.unit import Unit
from zenify.reports.gain import installation
from zenify.reports.gain import wording as gain_wording
from zenify.reports.replay import Option, Replay
from zenify.reports.replay import wording as replay_wording
from zenify.reports.simulation import wording as sweep_wording
from zenify.reports.wording import Grid

POLICIES = {replay.FOLD: "fold", replay.AUTO_COMPACT: "host's summary", replay.BUDGET: "question"}
MEANING = (
    "The net change in {}, had the context been restarted at each size: by a fold, by Claude Code's own summary, or by "
    "zenify's question and a /clear. Each is an estimate, and assumes that the work took the same steps."
)


def recommendation(report: Replay) -> Element:
    advice = report.recommendation
    return tag(
        "aside.advice",
        tag("h2", "Recommendation"),
        sentence(advice.text),
        *([pasteable(advice.command, "The recommended command")] if advice.command else []),
        sentence("`zenify tune` ranks every change that is open to you, applies it, and can undo it.", "p.quiet"),
    )


def so_far(history: History, config: Config, unit: Unit) -> list[Element]:
    """What zenify has saved. This is empty until it has restarted a context."""
    installed = installation.find(history.everything)
    if not installed.time:
        return []
    report = gain.report(installation.since(installed, history, config), installed)
    if not report.net.count:
        return []
    start = "In this period" if history.selection.since > installed.time else gain_wording.start(report)
    return [
        tag("p", f"{start}: {gain_wording.happened(report)}. ", tag("b", gain_wording.verdict(report))),
        table(unit.grid(gain_wording.totals(report))),
        sentence("* assumes the same steps. `zenify gain` lists each restart, and what is measured.", "p.quiet"),
    ]


def replayed(report: Replay, unit: Unit) -> list[Element]:
    assumptions = tag("ul.quiet", *(sentence(line, "li") for line in replay_wording.ASSUMPTIONS))
    caps = replay_wording.caps(report)
    restarting = [option for option in report.sweep if option.kind in POLICIES and option.size]
    if not any(option.restarts for option in restarting):
        smallest = text.tokens(min(option.size for option in restarting))
        shown = [tag("p", f"Nothing: no budget, down to {smallest}, would have restarted a context here.")]
    else:
        shown = [
            tag("p.quiet", MEANING.format("cost" if unit.in_dollars else "carried tokens")),
            _by_size(report, restarting, unit),
            sentence(replay_wording.FOLD_NOTE, "p.quiet"),
        ]
    if any(option.cuts for option in report.sweep if option.kind not in POLICIES):
        shown.append(disclosure("The host's output caps", table(unit.grid(caps))))
    return [*shown, disclosure("Assumptions", assumptions)]


def _is_row(option: Option | None, kind: str, size: int) -> bool:
    return bool(option and (option.kind, option.size) == (kind, size))


def _by_size(report: Replay, options: list[Option], unit: Unit) -> Element:
    """A table with a row for each size and a column for each policy. A cell has the change and its restarts."""
    found, sizes = (
        {(option.kind, option.size): option for option in options},
        sorted({option.size for option in options}),
    )
    drawn = table(Grid(("budget", *POLICIES.values()), [(text.tokens(size), "", "", "") for size in sizes]))
    figures = {key: option.usd if unit.in_dollars else option.carried_tokens for key, option in found.items()}
    most = max(abs(figure.saved_share) for figure in figures.values()) or 1
    for size, row in zip(sizes, drawn.iterfind("table/tbody/tr"), strict=True):
        for kind, cell in zip(POLICIES, row[1:], strict=True):
            option, share = found[kind, size], figures[kind, size].saved_share
            marks = {"yours": report.in_force, "advised": report.recommendation.option}
            cell.append(tag("b", sweep_wording.change(figures[kind, size])))
            cell.extend(tag("mark", word) for word, marked in marks.items() if _is_row(marked, kind, size))
            if share:
                cell.append(tag("i.rank.c1" if share > 0 else "i.rank.loss", style=f"width:{abs(share) / most:.1%}"))
                cell.append(tag("small.quiet", sweep_wording.happened(option)))
    drawn.set("class", "grid wide sweep")
    return drawn
