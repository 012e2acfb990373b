"""The tune report as a ranking, each change and the advice, and as JSON."""

from typing import Any

from msgspec import structs, to_builtins

from zenify.core import text
from zenify.reports import wording
from zenify.reports.page import Block, Grid, NextStep
from zenify.reports.simulation import wording as sweep_wording
from zenify.reports.simulation.scenarios import USD, Figures
from zenify.reports.tune import Tune
from zenify.reports.tune.proposal import Proposal

# Scripts may expect these keys in every change's JSON, though each belongs to one kind. A new kind adds none here.
KEYS_OF_EVERY_CHANGE: dict[str, object] = {
    "option": None,
    "keeps_summary": False,
    "image_tokens": 0,
    "unused": [],
    "first_request": None,
    "first_request_chars_saved": 0,
}


def as_json(tune: Tune) -> Any:
    def change(proposal: Proposal) -> dict[str, object]:
        words = {"change": proposal.change, "inconvenience": proposal.inconvenience, "command": proposal.command}
        common = {
            "name": proposal.name,
            **structs.asdict(proposal.figures),
            **words,
            "applicable": bool(proposal.apply),
        }
        return common | KEYS_OF_EVERY_CHANGE | proposal.facts

    return to_builtins(structs.asdict(tune) | {"changes": list(map(change, tune.changes))})


def headed(recommended: str) -> str:
    return f"Recommendation: {recommended[:1].lower()}{recommended[1:]}"


def page(report: Tune, details: bool) -> list[Block]:
    found = report.recommendation
    if not report.changes:
        return [headed(found.text), *(_more(report) if details else ())]
    scope = (
        f"What each change would have saved on your {text.plural(report.sessions, 'session')}, net of its costs, if "
        f"the work took the same steps. {report.price_list}"
    )
    if report.measure == USD:
        alone, now = wording.usd(report.baseline_usd), wording.usd(report.combined.usd.before)
        scope += f" At those, the sessions come to {alone} with Claude Code alone"
        scope += "." if now == alone else f", and {now} as you are set up."
    if details:
        footnotes = (proposal.footnote for proposal in report.changes)
        described = *map(describe, report.changes), *footnotes, *_more(report)
        return [scope, _ranking(report), *described, headed(found.text)]
    briefly = "\n".join(f"{item.name}: {item.change}. The catch: {item.inconvenience}." for item in report.changes)
    verdict = " ".join([f"{found.name}.", *found.caveats]) if found.name else found.text
    return [scope, _ranking(report), briefly, headed(verdict)]


def next_step(report: Tune, details: bool) -> NextStep:
    """Close a run that has changed nothing."""
    names, found = " ".join(proposal.name for proposal in report.changes), report.recommendation
    said = [f"Nothing was changed; `--apply {names} --yes` makes these changes."] if names else []
    if not details and (report.changes or report.advice or report.notes):
        said.append(f"`--details` says more{', and lists what only you can change' if report.advice else ''}.")
    if found.command:
        return NextStep(" ".join(said), found.command)
    if found.option:
        return NextStep(" ".join(said), "zenify gain", "to see what it has really saved")
    return NextStep(" ".join(said), "zenify cost", "to see where it went")


def _more(report: Tune) -> tuple[Grid | str, ...]:
    remedies = dict.fromkeys(f"- {advice.remedy}" for advice in report.advice)
    notes = (note for note in report.notes if note not in report.recommendation.text)
    return _advice(report), "\n".join(remedies), "\n".join(notes)


def _ranking(report: Tune) -> Grid:
    def row(name: str, figures: Figures) -> tuple[str, ...]:
        dollars = sweep_wording.change(figures.usd), wording.usd(figures.usd.before - figures.usd.after)
        return name, sweep_wording.change(figures.carried_tokens), *(dollars if report.measure == USD else ())

    rows = [row(proposal.name, proposal.figures) for proposal in report.changes]
    if len(rows) > 1:
        rows.append(row("together", report.combined))
    return Grid(("change", ">carried tokens", *((">cost", ">saved") if report.measure == USD else ())), rows)


def describe(proposal: Proposal) -> str:
    lines = [*proposal.details, f"The catch: {proposal.inconvenience}."]
    return "\n  ".join([f"{proposal.name}: {proposal.change}.", *lines])


def _advice(report: Tune) -> Grid:
    headings = ("what only you can change, and the most it saves", ">tokens", ">cost")
    rows = [(advice.subject, text.tokens(advice.tokens), wording.usd(advice.usd)) for advice in report.advice]
    columns = 3 if report.measure == USD else 2
    return Grid(headings[:columns], [row[:columns] for row in rows])
